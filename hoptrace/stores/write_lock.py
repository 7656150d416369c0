"""One writer at a time, across threads, tasks and processes."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock, Timeout

from hoptrace.domain.errors import WorkspaceError
from hoptrace.stores.private_copy import is_read_only

PATIENCE_SECONDS = 30.0
POLL_SECONDS = 0.02

# LangGraph copies the context into the threads that run nodes, so they share their run's turn.
_turns: ContextVar[tuple["Turn", ...]] = ContextVar("turns", default=())


class Turn:
    """One writer's time with the lock. It lasts until the last thread that shares it has left."""

    def __init__(self) -> None:
        self.holders = 0
        self.working = 0  # holders that are writing, where the others only keep the turn between steps
        self.last_active = time.monotonic()
        self.file_locks = ExitStack()

    @contextmanager
    def shared(self) -> Iterator[None]:
        """What runs in this block, or is started from it, enters the lock without waiting."""
        token = _turns.set((*_turns.get(), self))
        try:
            yield
        finally:
            _turns.reset(token)


class WriteLock:
    """Re-entrant within one turn. Released if the process dies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = FileLock(folder / "write.lock", thread_local=False)
        self._guard = threading.RLock()  # the garbage collector may close a stream at any point
        self._turn: Turn | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        if is_read_only(self._folder):
            raise WorkspaceError(
                f"{self._folder} is read-only. It can be asked, but not changed.",
                public="This workspace is read-only. It can be asked, but not changed.",
            )
        with self.reserved() as turn, turn.shared(), self._working(turn):
            try:
                locked = self._file.acquire(timeout=PATIENCE_SECONDS)
            except Timeout:
                raise WorkspaceError(
                    f"Another process is writing to {self._folder}. Try again when it ends.",
                    public="Another process is writing to this workspace. Try again when it ends.",
                ) from None
            turn.file_locks.push(locked)
            yield

    @contextmanager
    def reserved(self) -> Iterator[Turn]:
        """Keeps the turn between the steps of a run. Other processes are shut out from its first `held`."""
        while (turn := self._try_to_enter()) is None:
            time.sleep(POLL_SECONDS)
        try:
            yield turn
        finally:
            self._leave(turn)

    @asynccontextmanager
    async def areserved(self) -> AsyncIterator[Turn]:
        """Waits on no thread, since the run whose turn it is needs the event loop's few threads."""
        while (turn := self._try_to_enter()) is None:
            await asyncio.sleep(POLL_SECONDS)
        try:
            yield turn
        finally:
            self._leave(turn)

    def _try_to_enter(self) -> Turn | None:
        with self._guard:
            if self._turn is None:
                self._turn = Turn()
            elif self._turn not in _turns.get():
                if not self._turn.working and time.monotonic() - self._turn.last_active > PATIENCE_SECONDS:
                    raise WorkspaceError(
                        f"A run of the index graph on {self._folder} is open, and is not moving. "
                        "Read its stream to the end, or close it."
                    )
                return None
            self._turn.holders += 1
            return self._turn

    def _leave(self, turn: Turn) -> None:
        with self._guard:
            turn.holders -= 1
            if not turn.holders:
                self._turn = None
                turn.file_locks.close()

    @contextmanager
    def _working(self, turn: Turn) -> Iterator[None]:
        with self._guard:
            turn.working += 1
        try:
            yield
        finally:
            with self._guard:
                turn.working -= 1
                turn.last_active = time.monotonic()
