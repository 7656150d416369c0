"""Where the heavy steps of indexing run. Workers only compute: the calling process does all writing."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar, cast
from uuid import uuid4

from hoptrace.domain.errors import HoptraceError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_KEPT = 4
_kept: OrderedDict[str, object] = OrderedDict()


class WorkerLost(HoptraceError):
    """A worker died before it gave its result."""


class Workers(Protocol):
    def width(self) -> int:
        """How many tasks can run at once."""

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        """In order. A task whose worker dies is run again."""

    def once(self, task: Callable[[], Outcome]) -> Outcome:
        """For a task that spends money: raises `WorkerLost` rather than run it again."""


class ThisProcess:
    def width(self) -> int:
        return 1

    def map(self, task: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
        return map(task, items)

    def once(self, task: Callable[[], Outcome]) -> Outcome:
        return task()


@dataclass(frozen=True)
class PerWorker(Generic[Outcome]):
    """A model or client cannot be sent to a worker. This can, and makes it once in each."""

    make: Callable[[], Outcome]
    key: str = field(default_factory=lambda: uuid4().hex)

    def get(self) -> Outcome:
        if self.key not in _kept:
            _kept[self.key] = self.make()
            while len(_kept) > MOST_KEPT:  # a worker outlives the workspaces that it serves
                _kept.popitem(last=False)
        return cast(Outcome, _kept[self.key])
