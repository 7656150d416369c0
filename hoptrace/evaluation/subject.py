"""The system under test: a workspace that exposes the internals that evaluation needs."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hoptrace.api import Workspace
from hoptrace.domain.answers import Mode
from hoptrace.domain.documents import Passage
from hoptrace.domain.errors import HoptraceError, UsageError
from hoptrace.domain.hashing import content_id
from hoptrace.domain.reports import OnProgress
from hoptrace.domain.usage import Usage
from hoptrace.evaluation.baselines import Baselines, PlainRag
from hoptrace.evaluation.datasets import Dataset
from hoptrace.evaluation.examiner import OURS, Search
from hoptrace.evaluation.variants import Part
from hoptrace.models.budget import BudgetSpent
from hoptrace.models.chat import Chat
from hoptrace.settings import NO_MODEL, Settings
from hoptrace.tools.search.lexicon import Lexicon
from hoptrace.wiring import Parts, Supplied

# These change no result, so a run resumes after one of them has changed.
RESULT_NEUTRAL_SETTINGS = {
    "api_key",
    "timeout",
    "price",
    "max_tokens",
    "max_cost",
    "concurrency",
    "ray",
    "thread_store",
}
RESULT_NEUTRAL_SETTINGS |= {name for name in Settings.model_fields if name.startswith(("warn_", "neo4j_"))}
# These change answers, and not the index.
QUERY_TIME_SETTINGS = {
    "model",
    "instructions",
    "base_url",
    "reader",
    "reranker",
    "query_seconds",
    "query_rows",
    "query_result_mb",
    "query_memory_mb",
    "passes",
    "repairs",
}


def index_id(dataset: Dataset, settings: Settings) -> str:
    """A hash of all that affects the index. Runs with the same id share a workspace."""
    shaping = settings.model_dump(
        mode="json", exclude=RESULT_NEUTRAL_SETTINGS | QUERY_TIME_SETTINGS | {"index_model"}
    )
    extractor = settings.index_model or settings.model or NO_MODEL
    return content_id(dataset.corpus_id(), shaping, extractor)


def _bare(search: Callable[[str, int], Sequence[Passage]]) -> Search:
    return lambda question, count, _: search(question, count)


def _joined(search: Callable[[str, int], Sequence[Passage]]) -> Search:
    # The question goes first, since an embedder cuts a long text at its end.
    return lambda question, count, earlier: search("\n".join([question, *reversed(earlier)]), count)


class EvaluatedWorkspace(Workspace):
    def __init__(self, path: Path, without: Set[Part] = frozenset(), **settings: Any) -> None:
        self._without = without
        super().__init__(path, **settings)

    def _make_parts(self, settings: Settings, supplied: Supplied) -> Parts:
        if not self._without:
            return super()._make_parts(settings, supplied)
        from hoptrace.evaluation.ablations import AblatedParts

        return AblatedParts(self.path, settings, supplied, self._without)

    @property
    def chat(self) -> Chat | None:
        return self._parts.chat

    def loading_cost(self, dataset: Dataset) -> Usage:
        if self._parts.index_chat is None:
            return Usage()
        documents: Any = dataset.documents
        estimate = self.estimate(documents)
        cost = estimate.cost if estimate.calls else None
        return Usage(estimate.calls, estimate.input_tokens, estimate.output_tokens, cost=cost)

    def load(self, dataset: Dataset, show: OnProgress, note: Callable[[str], None]) -> None:
        if foreign := {held.id for held in self.documents()} - {item.id for item in dataset.documents}:
            raise UsageError(
                f"{self.path} holds {min(foreign)}, which is not in this corpus. Use an empty workspace."
            )
        documents: Any = dataset.documents
        if documents:
            report = self.index(documents, on_progress=show)
            if report.stopped_at_limit:
                raise BudgetSpent
            if report.failures:
                first = report.failures[0]
                problem = (
                    f"Indexing had {len(report.failures)} failures, such as {first.source}: {first.reason}"
                )
                if not report.facts:
                    raise HoptraceError(problem)
                note(problem)  # a passage whose extraction failed can still be searched
        if dataset.graph_files:
            self.import_graph(dataset.graph_files, on_progress=show)

    def searches(self, with_history: bool = False) -> Mapping[str, Search]:
        """`with_history` adds each baseline again, searching for the earlier turns and the question."""
        plain = self._baselines()
        baselines = {"bm25": plain.bm25, "vector": plain.vector, "hybrid": plain.hybrid}
        bare = {name: _bare(search) for name, search in baselines.items()}
        joined = {f"{name}+history": _joined(search) for name, search in baselines.items()}
        return {OURS: self._chain_search, **bare, **(joined if with_history else {})}

    def _chain_search(self, question: str, count: int, earlier: Sequence[str]) -> Sequence[Passage]:
        return self._parts.search.chains(question, count, earlier=earlier).passages

    def _baselines(self) -> Baselines:
        parts = self._parts
        return Baselines(parts.ledger, Lexicon(parts.ledger), parts.projections, parts.embedder)

    def plain_rag(self, chat: Chat, mode: Mode) -> PlainRag:
        return PlainRag(self._baselines(), {listing.id: listing for listing in self.documents()}, chat, mode)

    def forget_answers(self) -> None:
        """Clears cached answers, so that one variant's cache hits do not lower another's measured cost."""
        self._parts.ledger.replies.forget_answers()

    def conditions(self) -> str:
        """A hash of all that an answer depends on except the corpus: settings and workspace state."""
        settings, ledger = self._parts.settings, self._parts.ledger
        shaping = ledger.schemas.seed(), ledger.schemas.growth(), ledger.facts.filters()
        return content_id(
            version("hoptrace"),
            settings.model_dump(mode="json", exclude=RESULT_NEUTRAL_SETTINGS),
            sorted(self._without),
            ledger.recall("embedder"),
            ledger.recall("tree method"),
            ledger.extractions.produced_facts(),
            [part and asdict(part) for part in shaping],
        )
