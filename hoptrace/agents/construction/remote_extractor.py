"""The chat extractor, run on workers.

The reply cache and the budget stay with the one writer. A task takes along an allowance and the replies
that it may need, and brings back new replies and its bill.
"""

from collections.abc import Callable, Iterator, Sequence
from contextvars import Context
from dataclasses import dataclass, field
from functools import partial

from hoptrace.agents.construction.extractor import Extractor
from hoptrace.domain.errors import HoptraceError
from hoptrace.domain.extraction import Excerpt, Extraction
from hoptrace.domain.schema import Schema
from hoptrace.domain.usage import Usage
from hoptrace.ingest.workers import PerWorker, WorkerLost, Workers
from hoptrace.models import budget
from hoptrace.models.budget import Budget, BudgetSpent
from hoptrace.models.chat import ReplyCache

MOST_LOSSES = 3


@dataclass
class _Carried:
    """A reply cache in memory. With a `source`, it collects what is asked of that."""

    source: ReplyCache | None = None
    known: dict[str, str] = field(default_factory=dict)
    written: list[tuple[str, str, tuple[str, ...]]] = field(default_factory=list)

    def get(self, key: str, documents: tuple[str, ...]) -> str | None:
        if self.source and (reply := self.source.get(key, documents)) is not None:
            self.known[key] = reply
        return self.known.get(key)

    def put(self, key: str, reply: str, documents: tuple[str, ...]) -> None:
        self.known[key] = reply
        self.written.append((key, reply, documents))


@dataclass(frozen=True)
class _Returned:
    extractions: list[Extraction]
    replies: list[tuple[str, str, tuple[str, ...]]]
    usage: Usage
    charged: Usage
    error: HoptraceError | None


class RemoteExtractor:
    """`make` builds the extractor around a cache. It is sent to the workers."""

    def __init__(self, make: Callable[[ReplyCache], Extractor], cache: ReplyCache, workers: Workers) -> None:
        self._make, self._cache, self._workers = make, cache, workers
        self._here, self._there = make(cache), PerWorker(partial(_with_empty_cache, make))

    def signature(self, seed: Schema) -> str | None:
        return self._here.signature(seed)

    def estimate(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return self._here.estimate(excerpts, seed)

    def worst_case(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return self._here.worst_case(excerpts, seed)

    def extract(self, excerpts: Sequence[Excerpt], seed: Schema) -> Iterator[Extraction]:
        # A lost task is charged its whole allowance, so that starts small and grows only if it must.
        wanted, losses = self.worst_case(excerpts, seed), 0
        while excerpts:
            allowance = budget.room_for(wanted)
            task = partial(extract, self._there, self._cached(excerpts, seed), allowance, excerpts, seed)
            try:
                returned = self._workers.once(task)
            except WorkerLost:
                budget.record_lost(Usage(input_tokens=allowance.tokens or 0, cost=allowance.cost))
                if (losses := losses + 1) > MOST_LOSSES:
                    raise
                continue
            budget.record_elsewhere(returned.usage, returned.charged)
            for reply in returned.replies:
                self._cache.put(*reply)
            yield from returned.extractions
            if returned.error and not (isinstance(returned.error, BudgetSpent) and allowance.covers(wanted)):
                raise returned.error
            done = {extraction.passage_id for extraction in returned.extractions}
            excerpts, wanted = [e for e in excerpts if e.passage.id not in done], wanted + wanted

    def _cached(self, excerpts: Sequence[Excerpt], seed: Schema) -> dict[str, str]:
        """An estimate looks up the replies that extraction will. Outside the meters, no hit counts twice."""
        carried = _Carried(self._cache)
        Context().run(self._make(carried).estimate, excerpts, seed)
        return carried.known


def _with_empty_cache(make: Callable[[ReplyCache], Extractor]) -> tuple[Extractor, _Carried]:
    carried = _Carried()
    return make(carried), carried


def extract(
    worker: PerWorker[tuple[Extractor, _Carried]],
    known: dict[str, str],
    allowance: Budget,
    excerpts: Sequence[Excerpt],
    seed: Schema,
) -> _Returned:
    """The task. A worker runs one at a time."""
    extractor, carried = worker.get()
    carried.known, carried.written = known, []
    extractions, failure = [], None
    with budget.metered(allowance) as meter:
        try:
            for extraction in extractor.extract(excerpts, seed):
                extractions.append(extraction)
        except HoptraceError as error:  # what was paid for before it must still come home
            failure = error
    return _Returned(extractions, carried.written, meter.usage, meter.charged, failure)
