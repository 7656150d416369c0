"""Where the heavy steps of indexing run. Workers only compute: the calling process does all writing."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar, cast
from uuid import uuid4

from hoptrace.domain.errors import HoptraceError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MAX_CACHED = 4
_kept: OrderedDict[str, object] = OrderedDict()


class WorkerLost(HoptraceError):
    """A worker died before it gave its result."""


class Workers(Protocol):
    def width(self) -> int:
        """How many tasks can run at once."""

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """Yields results in input order. A task whose worker dies is retried."""

    def once(self, task: Callable[[], Outcome]) -> Outcome:
        """At-most-once execution, for paid tasks: raises `WorkerLost` instead of retrying."""


class LocalWorkers:
    def width(self) -> int:
        return 1

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        return map(task, items)

    def once(self, task: Callable[[], Outcome]) -> Outcome:
        return task()


@dataclass(frozen=True)
class PerWorker(Generic[Outcome]):
    """A picklable factory for a model or client, which is not picklable. Builds it once per worker."""

    make: Callable[[], Outcome]
    key: str = field(default_factory=lambda: uuid4().hex)

    def get(self) -> Outcome:
        if self.key not in _kept:
            _kept[self.key] = self.make()
            while len(_kept) > MAX_CACHED:  # a worker outlives the workspaces that it serves
                _kept.popitem(last=False)
        return cast(Outcome, _kept[self.key])
