"""The kept worker processes, which all of this process's workspaces share.

Each runs one query at a time with a buffer pool to itself, so queries wait for memory and never take each
other's. The engine's own time limit misses planning and the building of values, and it has no limit on
memory outside its pool, so a watchdog kills the worker for either.
"""

import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

import psutil

from hoptrace.domain.errors import REBUILD, QueryError, WorkspaceError
from hoptrace.domain.graph import Json, Rows
from hoptrace.stores.graph.embedded import worker
from hoptrace.stores.graph.store import MEGABYTE, Limits

MOST_WORKERS = max(2, min(4, os.cpu_count() or 1))
WATCH_SECONDS = 0.02
GRACE_SECONDS = 0.3  # for the engine to stop by itself, which keeps the worker
# On Windows, a file that an idle worker held open would stop every other process from making it anew.
KEEPS_FILES_OPEN = sys.platform != "win32"
OPENING = Limits(seconds=120, memory_mb=float("inf"))


@dataclass(frozen=True, eq=False)
class OpenFile:
    """One opening of a graph's file. After a write there is another, which no worker has yet."""

    path: Path


class Worker:
    def __init__(self) -> None:
        self.file: OpenFile | None = None
        self._process = psutil.Popen(
            [sys.executable, "-P", worker.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is the caller's to handle
        )
        # In a Windows venv that is only a launcher, and the engine runs in its child.
        self._family: list[psutil.Process] | None = None
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._watched: tuple[float, Limits] | None = None  # a deadline, and the limits that it is from
        self._killed_for: str | None = None
        self._change = threading.Condition()
        threading.Thread(target=self._watch, name="hoptrace query watchdog", daemon=True).start()

    def is_alive(self) -> bool:
        return self._killed_for is None and self.memory_mb() > 0

    def query(self, file: OpenFile, cypher: str, parameters: Mapping[str, Json], limits: Limits) -> Rows:
        room = limits.result_mb * MEGABYTE
        try:
            request = pickle.dumps(
                (str(file.path), cypher, dict(parameters), limits.seconds, limits.rows, room)
            )
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
            raise QueryError(f"The engine cannot take one of the parameters: {error}") from error
        if self.file is not file:
            self.release()
        self.file = file
        try:
            with self._under(OPENING):
                problem = self._ask(request)
        except QueryError as error:
            problem = str(error)
        if problem:
            raise WorkspaceError(f"Cannot open {file.path}: {problem}", REBUILD)
        with self._under(limits):
            columns = reply = pickle.load(self._replies)
            rows = []
            while not isinstance(reply, str | bool):
                if isinstance(reply := pickle.load(self._replies), list):
                    rows.append(dict(zip(columns, reply, strict=True)))
        if isinstance(reply, str):
            raise QueryError(_explained(reply, limits))
        return Rows(rows, reply)

    def release(self) -> None:
        """Closes its file. If that fails the worker is dead, which closes it too."""
        if self.file:
            self.file = None
            with suppress(QueryError), self._under(OPENING):
                self._ask(pickle.dumps(None))

    def memory_mb(self) -> float:
        total = 0
        for process in self._family or [self._process]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / MEGABYTE

    def end(self) -> None:
        self._kill("")
        self._process.wait()
        for stream in (self._requests, self._replies):
            with suppress(BrokenPipeError):
                stream.close()

    def _ask(self, request: bytes) -> Any:
        self._requests.write(request)
        self._requests.flush()
        reply = pickle.load(self._replies)
        if self._family is None:  # once, when all have started: it reads the whole list of processes
            with suppress(psutil.NoSuchProcess):
                self._family = [*self._process.children(recursive=True), self._process]
        return reply

    @contextmanager
    def _under(self, limits: Limits) -> Iterator[None]:
        with self._change:
            self._watched = time.monotonic() + limits.seconds + GRACE_SECONDS, limits
            self._change.notify()
        try:
            yield
        except (EOFError, OSError, pickle.UnpicklingError):
            raise QueryError(self._killed_for or self._cause_of_death()) from None
        except BaseException:  # such as Ctrl-C: the rest of this reply would be read as the next
            self._kill("")
            raise
        finally:
            with self._change:
                self._watched = None

    def _cause_of_death(self) -> str:
        self._kill("")
        status = self._process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
        return f"The graph engine crashed ({cause}). A date outside the years 1 to 9999 can do that."

    def _kill(self, reason: str) -> None:
        with self._change:
            self._killed_for = self._killed_for or reason
            self._change.notify()
        for process in self._family or [self._process]:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _watch(self) -> None:
        while self._killed_for is None:
            time.sleep(WATCH_SECONDS)
            with self._change:
                if self._watched is None:
                    self._change.wait_for(lambda: self._watched or self._killed_for is not None)
                    continue
                deadline, limits = self._watched
                if time.monotonic() > deadline:
                    self._kill(limits.too_slow)
                elif self.memory_mb() > limits.memory_mb:
                    self._kill(f"The query needs more than its limit of {limits.memory_mb:g} MB of memory.")


class Workers:
    def __init__(self) -> None:
        self._idle: list[Worker] = []  # the last used last
        self._places = threading.Semaphore(MOST_WORKERS)
        self._busy = 0
        self._choosing = threading.Lock()

    def query(self, file: OpenFile, cypher: str, parameters: Mapping[str, Json], limits: Limits) -> Rows:
        with self._places:
            chosen = self._choose(file, limits)
            try:
                return chosen.query(file, cypher, parameters, limits)
            finally:
                if not KEEPS_FILES_OPEN:
                    chosen.release()
                with self._choosing:
                    self._busy -= 1
                    self._idle.append(chosen)

    def release(self, file: OpenFile) -> None:
        with self._choosing:
            for idle in self._idle:
                if idle.file is file:
                    idle.release()

    def _choose(self, file: OpenFile, limits: Limits) -> Worker:
        with self._choosing:
            # What earlier queries left in a worker would count against this one.
            for spent in [w for w in self._idle if not w.is_alive() or w.memory_mb() > limits.memory_mb / 2]:
                self._idle.remove(spent)
                spent.end()
            ready = [w for w in self._idle if w.file is None] + [w for w in self._idle if w.file is file]
            if ready or self._busy + len(self._idle) >= MOST_WORKERS:
                self._idle.remove(chosen := ready[-1] if ready else self._idle[0])
            else:
                chosen = Worker()
            self._busy += 1
            return chosen


def _explained(problem: str, limits: Limits) -> str:
    if problem == worker.TOO_BIG:
        return limits.too_big
    if problem.startswith("Interrupted"):
        return limits.too_slow
    return re.sub(r" expecting \{[^}]*\}", "", " ".join(problem.split()))


_of_process: dict[int, Workers] = {}


def workers() -> Workers:
    """By process id, since a fork must not talk to its parent's."""
    return _of_process.get(os.getpid()) or _of_process.setdefault(os.getpid(), Workers())
