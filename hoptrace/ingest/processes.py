"""Runs tasks on this machine's other cores.

Not by `multiprocessing`: that imports the caller's script again, which would index again if it has no guard.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from io import BufferedReader, FileIO
from queue import SimpleQueue
from typing import cast

from hoptrace.ingest.workers import Item, LocalWorkers, Outcome, WorkerLost, Workers

MOST_PROCESSES = 8


def on_all_cores(workers: Workers, tasks: int, size: int, worth_it: int) -> AbstractContextManager[Workers]:
    """A process takes about a second to start, so small jobs stay in this one."""
    cores = min(tasks, os.cpu_count() or 1, MOST_PROCESSES)
    is_own = isinstance(workers, LocalWorkers) and cores > 1 and size >= worth_it
    return closing(Processes(cores)) if is_own else nullcontext(workers)


class Processes(LocalWorkers):
    """Each ends with its standard input, so none outlives a caller that was killed."""

    def __init__(self, count: int) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._all = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            for _ in range(count)
        ]
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        for process in self._all:
            self._idle.put(process)
        self._threads = ThreadPoolExecutor(count)

    def width(self) -> int:
        return len(self._all)

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """It runs only a little ahead of its caller, so that results do not pile up."""
        ahead: deque[Future[Outcome]] = deque()
        for item in items:
            ahead.append(self._threads.submit(self._run, task, item))
            if len(ahead) > 2 * self.width():
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._all:
            process.kill()
        self._threads.shutdown()
        for process in self._all:
            process.communicate()

    def _run(self, task: Callable[[Item], Outcome], item: Item) -> Outcome:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps((task, item)))
            process.stdin.flush()
            outcome, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as lost:
            raise WorkerLost(
                "A process that was reading died. Was it out of memory? What was done is kept."
            ) from lost
        finally:
            self._idle.put(process)
        if error:
            raise error
        return cast(Outcome, outcome)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller handles Ctrl-C
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a library prints is taken for a result
    tasks = BufferedReader(FileIO(0))
    while tasks.peek(1):
        task, item = pickle.load(tasks)
        outcome: tuple[object, Exception | None]
        try:
            outcome = task(item), None
        except Exception as error:
            outcome = None, error
        results.write(pickle.dumps(outcome))
        results.flush()


if __name__ == "__main__":
    _serve()
