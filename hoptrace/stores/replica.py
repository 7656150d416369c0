"""Keeps one store in step with the ledger.

Neither embedded store may be read while another process writes it, so each has a reader-writer
lock. Beside it a stamp names the ledger revision that the store shows. The stamp is removed before a
write and set after it: a write that was cut short leaves none, and the store is then made anew.
The store holds a copy of the stamp, so one that was emptied, swapped or restored is made anew too.
"""

import logging
import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar
from uuid import uuid4

from filelock import ReadWriteLock

from hoptrace.domain.errors import DamagedStore, HoptraceError
from hoptrace.domain.hashing import content_id
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.stamped import Stamped

log = logging.getLogger(__name__)

Found = TypeVar("Found")

SHARED_TRIES = 3
_STAMP = re.compile(r"\S+ \d+ \S+", re.ASCII)


class Replica:
    def __init__(
        self,
        ledger: Ledger,
        path: Path,
        shape: Callable[[], object],
        write: Callable[[int | None], None],
        store: Stamped,
    ) -> None:
        self._ledger, self._path, self._shape, self._write, self._store = ledger, path, shape, write, store
        self._stamp_file = path.with_suffix(".stamp")
        self._opened_at: str | None = None
        self._idle_locks: list[ReadWriteLock] = []
        # Threads queue here. At the file's lock they would poll, and each would catch up in turn.
        self._turnstile = threading.RLock()

    def read(self, reader: Callable[[], Found]) -> Found:
        """Runs `reader` on a store at least as new as the ledger is now. A damaged one is made anew."""
        wanted, is_stale, is_mended = self._ledger.changes.revision(), False, False
        for _ in range(SHARED_TRIES):
            with self._turnstile:
                if self._revision_opened() < wanted or (is_stale and not self._is_current()):
                    self.catch_up()
            with self._locked("read"):
                if is_stale := not self._is_current():
                    continue
                try:
                    return reader()
                except DamagedStore as error:
                    if is_mended:
                        raise
                    damage, stamp = error, self._opened_at
            with self._turnstile:
                if self._stamp() == stamp:
                    _report(damage)
                    self.catch_up(anew=True)
            is_mended = True
        with self.synchronised():  # another process keeps getting in between
            return reader()

    def catch_up(self, anew: bool = False) -> int:
        """Synchronises the store, and returns the revision that it now has."""
        with self.synchronised(anew) as revision:
            return revision

    @contextmanager
    def synchronised(self, anew: bool = False) -> Iterator[int]:
        """Catches up, and then holds the store and this thread's view of the ledger at one revision."""
        with self._turnstile, self._locked("write"), self._ledger.read():
            # Any change to the shape, a new field too, should make the store anew.
            shape = content_id(self._ledger.recall("identity"), str(self._shape()))
            revision = self._ledger.changes.revision()
            stamp = self._stamp()
            if stamp != self._opened_at:
                self._store.close()
            shown_shape, shown, _ = (stamp or "none 0 none").split()
            if anew or (shown_shape, int(shown)) != (shape, revision):
                follows = shown_shape == shape and self._ledger.changes.has_changes_since(int(shown))
                # The random suffix distinguishes a rebuilt store from the one that a reader has open.
                stamp = f"{shape} {revision} {uuid4().hex}"
                self._rewrite(int(shown) if follows and not anew else None, stamp)
            self._opened_at = stamp
            yield revision

    def problem(self, probe: Callable[[], object]) -> HoptraceError | None:
        """Why the store does not open. One that is missing or behind has no problem."""
        try:
            with self._turnstile, self._locked("write"):
                if (stamp := self._stamp()) != self._opened_at:
                    self._store.close()
                if stamp:
                    probe()
        except HoptraceError as error:
            return error
        return None

    def close(self) -> None:
        while self._idle_locks:
            self._idle_locks.pop().close()

    def _rewrite(self, since: int | None, stamp: str) -> None:
        self._stamp_file.unlink(missing_ok=True)
        try:
            self._write(since)
        except DamagedStore as error:
            if since is None:
                raise
            _report(error)
            self._write(None)
        self._store.set_stamp(stamp)
        draft = self._stamp_file.with_suffix(".draft")
        draft.write_text(stamp)
        draft.replace(self._stamp_file)

    def _is_current(self) -> bool:
        return self._opened_at is not None and self._stamp() == self._opened_at

    def _revision_opened(self) -> int:
        return int(self._opened_at.split()[1]) if self._opened_at else -1

    def _stamp(self) -> str | None:
        try:
            stamp = self._stamp_file.read_text(errors="replace")
        except FileNotFoundError:
            return None
        return stamp if _STAMP.fullmatch(stamp) and stamp == self._store.stamp() else None

    @contextmanager
    def _locked(self, mode: Literal["read", "write"]) -> Iterator[None]:
        """Locks are pooled: threads exclude each other only with separate lock objects, and creating one
        costs as much as a query."""
        file = self._path.with_suffix(".lock")
        try:
            lock = self._idle_locks.pop()
        except IndexError:
            lock = ReadWriteLock(file, is_singleton=False)
        acquire = lock.acquire_read if mode == "read" else lock.acquire_write
        try:
            try:
                held = acquire()
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                    raise
                file.write_bytes(b"")  # it keeps nothing, and nobody can hold a lock on junk
                held = acquire()
            with held:
                yield
        finally:
            self._idle_locks.append(lock)


def _report(damage: DamagedStore) -> None:
    log.warning(f"{damage.cause} It is being made again from the ledger.")
