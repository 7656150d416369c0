"""Workers on an existing Ray cluster. Ray schedules the tasks and retries lost ones."""

import logging
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, ClassVar
from urllib.parse import urlsplit

import ray
from ray.exceptions import AuthenticationError, RayError, RayTaskError

from hoptrace.domain.errors import HoptraceError, UsageError
from hoptrace.ingest.workers import Item, Outcome, WorkerLost
from hoptrace.models.budget import raise_if_cancelled

CONNECT_SECONDS = 5
POLL_SECONDS = 0.2
# A task that waits on a chat model leaves its core nearly idle.
CPUS_WHILE_WAITING = 0.25

# Ray has one connection a process, so it is left open for other workspaces, and Ray ends it at exit.
_connecting = threading.Lock()


class RayWorkers:
    _joined: ClassVar[str | None] = None  # None where the caller connected Ray itself

    def __init__(self, address: str) -> None:
        self._address = address

    def width(self) -> int:
        self._connect()
        return max(1, int(ray.cluster_resources().get("CPU", 0)))

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        # Backpressure: bounds the tasks in flight, so that results do not pile up before the writer.
        submitted = (self._submit(task, item) for item in items)
        running = deque(islice(submitted, 2 * self.width()))
        try:
            while running:
                outcome = self._result(running.popleft())
                running.extend(islice(submitted, 1))
                yield outcome
        finally:
            for reference in running:
                ray.cancel(reference)

    def once(self, task: Callable[[], Outcome]) -> Outcome:
        self._connect()
        outcome: Outcome = self._result(self._submit(task, max_retries=0, num_cpus=CPUS_WHILE_WAITING))
        return outcome

    def _submit(self, task: Callable[..., object], *arguments: object, **options: Any) -> Any:
        name = f"hoptrace {getattr(task, 'func', task).__name__}"
        try:
            return _call.options(name=name, **options).remote(task, *arguments)
        except TypeError as error:
            raise UsageError(
                "A model or embedder object cannot be pickled, so it cannot go to Ray. Pass it by name."
            ) from error

    def _result(self, reference: Any) -> Any:
        try:
            while not ray.wait([reference], timeout=POLL_SECONDS)[0]:
                raise_if_cancelled()
            return ray.get(reference)
        except RayTaskError as error:
            if isinstance(error.cause, HoptraceError):
                raise error.cause from None
            raise HoptraceError(
                f"A Ray task failed: {error.cause!r}. Each node needs this hoptrace."
            ) from error
        except RayError as error:
            raise WorkerLost(
                f"Workers of the Ray cluster at {self._address} keep dying ({type(error).__name__}). "
                "What was done is kept: check the cluster, then run this again."
            ) from error
        except BaseException:
            ray.cancel(reference)
            raise

    def _connect(self) -> None:
        with _connecting:
            if ray.is_initialized():
                if self._address != "auto" and self._joined not in (None, "auto", self._address):
                    raise UsageError(
                        f"This process has joined the Ray cluster at {self._joined}, and can join only one.",
                        f"Index on {self._address} from another process.",
                        public="The Ray cluster cannot be used.",
                    )
                return
            try:
                if self._address != "auto":  # Ray would retry a wrong address for minutes
                    place = urlsplit(self._address if "://" in self._address else f"//{self._address}")
                    if not (place.hostname and place.port):
                        raise ValueError(self._address)
                    socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
                ray.init(self._address, log_to_driver=False, logging_level=logging.ERROR)
                RayWorkers._joined = self._address
            except AuthenticationError as error:
                raise HoptraceError(
                    f"The Ray cluster at {self._address} wants a token.", "Check RAY_AUTH_TOKEN."
                ) from error
            except ValueError as error:
                raise UsageError(
                    f"Cannot use the Ray address {self._address}.",
                    "Give HOST:PORT, or auto.",
                    public="The Ray cluster cannot be used.",
                ) from error
            except OSError as error:
                raise HoptraceError(
                    f"No Ray cluster answers at {self._address}.", "Check the address, and that it runs."
                ) from error


@ray.remote
def _call(task: Callable[..., object], *arguments: object) -> object:
    return task(*arguments)
