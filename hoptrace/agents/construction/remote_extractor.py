"""The chat extractor, run on workers.

The reply cache and the budget stay in the main process. A task is sent a share of the budget and the
cached replies that it may need, and returns new replies and its usage.
"""

from collections.abc import Callable, Iterator, Sequence
from contextvars import Context
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from hoptrace.agents.construction.extractor import ChatExtractor
from hoptrace.domain.columns import Column, Window
from hoptrace.domain.errors import HoptraceError
from hoptrace.domain.extraction import Excerpt, Extraction
from hoptrace.domain.schema import Schema
from hoptrace.domain.usage import Usage
from hoptrace.ingest.workers import PerWorker, WorkerLost, Workers
from hoptrace.models import budget
from hoptrace.models.budget import Budget, BudgetSpent
from hoptrace.models.chat import BadReply, ReplyCache
from hoptrace.prompts.cells import Entries

MAX_LOST_TASKS = 3
_Output = TypeVar("_Output")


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
    outputs: list[Any]
    replies: list[tuple[str, str, tuple[str, ...]]]
    usage: Usage
    charged: Usage
    error: HoptraceError | None


class RemoteExtractor:
    """`make` builds the extractor around a cache. It is sent to the workers."""

    def __init__(
        self, make: Callable[[ReplyCache], ChatExtractor], cache: ReplyCache, workers: Workers
    ) -> None:
        self._make, self._cache, self._workers = make, cache, workers
        self._local, self._on_worker = make(cache), PerWorker(partial(_with_empty_cache, make))

    def signature(self, seed: Schema) -> str | None:
        return self._local.signature(seed)

    def estimate(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return self._local.estimate(excerpts, seed)

    def estimate_cells(self, windows: Sequence[Window], columns: Sequence[Column]) -> Usage:
        return self._local.estimate_cells(windows, columns)

    def worst_case(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return self._local.worst_case(excerpts, seed)

    def extract(self, excerpts: Sequence[Excerpt], seed: Schema) -> Iterator[Extraction]:
        by_id, wanted = {excerpt.passage.id: excerpt for excerpt in excerpts}, self.worst_case(excerpts, seed)
        return self._run(
            ChatExtractor.extract,
            ChatExtractor.estimate,
            excerpts,
            seed,
            wanted,
            lambda own: by_id[own.passage_id],
        )

    def fill(
        self, windows: Sequence[Window], columns: Sequence[Column]
    ) -> Iterator[tuple[Window, Entries | BadReply]]:
        wanted = self._local.worst_case_of_cells(windows, columns)
        return self._run(
            ChatExtractor.fill, ChatExtractor.estimate_cells, windows, columns, wanted, lambda own: own[0]
        )

    def _run(
        self,
        work: Callable[..., Iterator[_Output]],
        estimate: Callable[..., Usage],
        items: Sequence[object],
        schema: object,
        wanted: Usage,
        item_of: Callable[[_Output], object],
    ) -> Iterator[_Output]:
        """A lost task is charged its whole allowance, so that starts small and grows only if it must."""
        losses = 0
        while items:
            # An estimate looks up the same replies as the work. An empty context keeps its hits unmetered.
            Context().run(estimate, self._make(cached := _TaskCache(self._cache)), items, schema)
            allowance = budget.allocate_budget(wanted)
            try:
                result = self._workers.once(
                    partial(extract, self._on_worker, cached.known, allowance, work, items, schema)
                )
            except WorkerLost:
                budget.record_unanswered_call(Usage(input_tokens=allowance.tokens or 0, cost=allowance.cost))
                if (losses := losses + 1) > MAX_LOST_TASKS:
                    raise
                continue
            budget.record_remote_usage(result.usage, result.charged)
            for reply in result.replies:
                self._cache.put(*reply)
            yield from result.outputs
            if result.error and not (isinstance(result.error, BudgetSpent) and allowance.covers(wanted)):
                raise result.error
            done = list(map(item_of, result.outputs))
            items, wanted = [item for item in items if item not in done], wanted + wanted


def _with_empty_cache(make: Callable[[ReplyCache], ChatExtractor]) -> tuple[ChatExtractor, _TaskCache]:
    task_cache = _TaskCache()
    return make(task_cache), task_cache


def extract(
    worker: PerWorker[tuple[ChatExtractor, _TaskCache]],
    known: dict[str, str],
    allowance: Budget,
    work: Callable[..., Iterator[object]],
    *arguments: object,
) -> _TaskResult:
    """The task. A worker runs one at a time."""
    extractor, task_cache = worker.get()
    task_cache.known, task_cache.written = known, []
    outputs, failure = [], None
    with budget.metered(allowance) as meter:
        try:
            for output in work(extractor, *arguments):
                outputs.append(output)
        except HoptraceError as error:  # the replies already paid for must still be returned
            failure = error
    return _TaskResult(outputs, task_cache.written, meter.usage, meter.charged, failure)
