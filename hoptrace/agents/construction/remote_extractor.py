"""The chat extractor, run on workers.

The reply cache and the budget stay in the main process. A task is sent a share of the budget and the
cached replies that it may need, and returns new replies and its usage.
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

MAX_LOST_TASKS = 3


@dataclass
class _TaskCache:
    """A reply cache in memory. With a `source`, it copies each reply that is looked up there."""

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
class _TaskResult:
    extractions: list[Extraction]
    replies: list[tuple[str, str, tuple[str, ...]]]
    usage: Usage
    charged: Usage
    error: HoptraceError | None


class RemoteExtractor:
    """`make` builds the extractor around a cache. It is sent to the workers."""

    def __init__(self, make: Callable[[ReplyCache], Extractor], cache: ReplyCache, workers: Workers) -> None:
        self._make, self._cache, self._workers = make, cache, workers
        self._local, self._on_worker = make(cache), PerWorker(partial(_with_empty_cache, make))

    def signature(self, seed: Schema) -> str | None:
        return self._local.signature(seed)

    def estimate(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return self._local.estimate(excerpts, seed)

    def worst_case(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return self._local.worst_case(excerpts, seed)

    def extract(self, excerpts: Sequence[Excerpt], seed: Schema) -> Iterator[Extraction]:
        # A lost task is charged its whole allowance, so that starts small and grows only if it must.
        wanted, losses = self.worst_case(excerpts, seed), 0
        while excerpts:
            allowance = budget.allocate_budget(wanted)
            task = partial(extract, self._on_worker, self._cached(excerpts, seed), allowance, excerpts, seed)
            try:
                result = self._workers.once(task)
            except WorkerLost:
                budget.record_unanswered_call(Usage(input_tokens=allowance.tokens or 0, cost=allowance.cost))
                if (losses := losses + 1) > MAX_LOST_TASKS:
                    raise
                continue
            budget.record_remote_usage(result.usage, result.charged)
            for reply in result.replies:
                self._cache.put(*reply)
            yield from result.extractions
            if result.error and not (isinstance(result.error, BudgetSpent) and allowance.covers(wanted)):
                raise result.error
            done = {extraction.passage_id for extraction in result.extractions}
            excerpts, wanted = [e for e in excerpts if e.passage.id not in done], wanted + wanted

    def _cached(self, excerpts: Sequence[Excerpt], seed: Schema) -> dict[str, str]:
        """An estimate looks up the same replies as extraction. An empty context keeps its hits unmetered."""
        task_cache = _TaskCache(self._cache)
        Context().run(self._make(task_cache).estimate, excerpts, seed)
        return task_cache.known


def _with_empty_cache(make: Callable[[ReplyCache], Extractor]) -> tuple[Extractor, _TaskCache]:
    task_cache = _TaskCache()
    return make(task_cache), task_cache


def extract(
    worker: PerWorker[tuple[Extractor, _TaskCache]],
    known: dict[str, str],
    allowance: Budget,
    excerpts: Sequence[Excerpt],
    seed: Schema,
) -> _TaskResult:
    """The task. A worker runs one at a time."""
    extractor, task_cache = worker.get()
    task_cache.known, task_cache.written = known, []
    extractions, failure = [], None
    with budget.metered(allowance) as meter:
        try:
            for extraction in extractor.extract(excerpts, seed):
                extractions.append(extraction)
        except HoptraceError as error:  # the replies already paid for must still be returned
            failure = error
    return _TaskResult(extractions, task_cache.written, meter.usage, meter.charged, failure)
