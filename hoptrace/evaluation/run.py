"""One evaluation run: index a data set, score each variant on its questions, and save the results."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hoptrace.domain.errors import InputError, UsageError
from hoptrace.domain.hashing import content_id
from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.domain.usage import Usage
from hoptrace.evaluation.chart import accuracy_against_cost
from hoptrace.evaluation.datasets import Dataset, Example, write_folder
from hoptrace.evaluation.examiner import CLOSED_BOOK, RAG, Evaluator, Scored, closed_book_result
from hoptrace.evaluation.experiments import is_langsmith_on, record_experiment
from hoptrace.evaluation.forecast import asking_cost, closed_book_cost, judging_cost, plain_rag_cost
from hoptrace.evaluation.metrics import CHARACTERS
from hoptrace.evaluation.results import Results
from hoptrace.evaluation.subject import EvaluatedWorkspace, index_id
from hoptrace.evaluation.summary import Summary, summarise
from hoptrace.evaluation.variants import FULL, NO_SCHEMA, OPEN_VOCABULARY, Variant
from hoptrace.models.budget import Budget, BudgetSpent, metered
from hoptrace.models.chat import Chat
from hoptrace.settings import NO_MODEL, Settings, load_settings
from hoptrace.stores.ledger import LEDGER_FILE
from hoptrace.stores.tenants import tenant_folder

Note = Callable[[str], None]


@dataclass(frozen=True)
class Run:
    dataset: Dataset
    settings: Mapping[str, object] = field(default_factory=dict)
    options: Mapping[str, object] = field(default_factory=dict)  # for `Workspace.ask`
    variants: Sequence[Variant] = (FULL,)
    search_only: bool = False
    judge: bool = False
    jobs: int = 1
    out: Path | None = None
    workspace: Path | None = None
    characters: int = CHARACTERS  # of passages, in which evidence counts as found
    plain_rag: bool = False

    def __post_init__(self) -> None:
        if self._loaded.model is None and (self.judge or any(v.needs_a_model for v in self.variants)):
            raise UsageError("--judge, --grid and these ablations need a chat model. Name one with --model.")
        if self.search_only and (self.judge or self.variants[1:]):
            raise UsageError("--judge, --grid and --ablate are about answers. Leave out --search-only.")
        if self.search_only and not any(example.supporting for example in self.dataset.examples):
            raise UsageError("--search-only needs questions with `supporting` passages, and these have none.")
        if self.plain_rag and (self._loaded.model is None or not self.dataset.documents):
            raise UsageError("--baseline rag needs documents, and a chat model. Name one with --model.")
        if self.plain_rag and (self.search_only or self.options.get("as_of")):
            raise UsageError("--baseline rag goes with neither --search-only nor --as-of.")
        if self.variants[1:] and self.options.get("effort") == "fast":
            raise UsageError("--effort fast already does without the parts that --ablate and --grid vary.")

    def estimate(self, indexing: bool = True) -> Usage:
        """The remaining cost, given the saved results and extractions. Makes no model call."""
        usage, guesses = Usage(), self._guesses()
        examples = self._not_answered_closed_book(guesses)
        if self._loaded.model is None and not self._extracts():
            return usage
        with TemporaryDirectory() as scratch:
            for variant in self.variants:
                with self._open(variant, Path(scratch), creating=False) as subject:
                    if self._indexes(variant) and (indexing or variant != FULL):
                        usage += subject.loading_cost(self.dataset)
                    if (chat := subject.chat) and self.dataset.hidden and variant == FULL:
                        usage += closed_book_cost(chat, guesses.lacking(examples))
                    if chat and not self.search_only:
                        left = self._results(subject, variant).lacking(examples)
                        usage += asking_cost(chat, len(left), self.options.get("effort") == "fast")
                        usage += judging_cost(chat, left if self.judge else ())
                    if chat and self.plain_rag and variant == FULL:
                        left = self._rag_results(subject).lacking(examples)
                        usage += plain_rag_cost(chat, len(left))
                        usage += judging_cost(chat, left if self.judge else ())
        return usage

    def execute(self, show: OnProgress, note: Note) -> list[Summary]:
        if self.out:
            self.out.mkdir(parents=True, exist_ok=True)
        dataset, summaries = self.dataset, []
        if gaps := dataset.with_gaps():
            note(f"Questions whose supporting passages are not all in the corpus: {len(gaps)}.")
        if lost := dataset.lost_phrases():
            note(f"Phrases not in their documents count as missed: {len(lost)}, such as {lost[0][:80]!r}.")
        with TemporaryDirectory() as scratch, within_limits(self._loaded):
            for variant in self.variants:
                with self._open(variant, Path(scratch), creating=True) as subject:
                    if self._indexes(variant):
                        subject.load(dataset, show, note)
                    if dataset.hidden and variant == FULL:
                        dataset = self._without_closed_book_answers(subject.chat, show, note)
                    summaries.append(self._evaluate(subject, dataset, variant, show, note))
        if self.out:
            (self.out / "summary.json").write_text(json.dumps(list(map(asdict, summaries)), indent=2))
            if chart := accuracy_against_cost(summaries):
                (self.out / "accuracy-cost.svg").write_text(chart, encoding="utf-8")
        return summaries

    def _evaluate(
        self, subject: EvaluatedWorkspace, dataset: Dataset, variant: Variant, show: OnProgress, note: Note
    ) -> Summary:
        subject.forget_answers()
        if dataset.documents:
            subject.search("warm up")
        options = self._options()
        evaluator = Evaluator(
            subject.searches(dataset.has_history()),
            None if self.search_only else lambda asked, turns: subject.ask(asked, history=turns, **options),
            subject.text,
            answers_are_sets=not dataset.documents,
            grader=subject.chat if self.judge else None,
            characters=self.characters,
        )
        results = self._results(subject, variant).complete(
            dataset.examples, evaluator.score, self.jobs, _counting(show, f"questions, {variant.name}")
        )
        if self.plain_rag and variant == FULL:
            pairs = zip(results, self._plain_rag(subject, dataset, evaluator, show), strict=True)
            results = [replace(ours, scores=ours.scores | theirs.scores) for ours, theirs in pairs]
        results = [result.priced(subject.chat.price if subject.chat else None) for result in results]
        if is_langsmith_on():
            note(f"LangSmith experiment: {record_experiment(dataset, variant.name, results)}")
        return summarise(dataset.name, variant.name, len(dataset.documents), results)

    def _plain_rag(
        self, subject: EvaluatedWorkspace, dataset: Dataset, evaluator: Evaluator, show: OnProgress
    ) -> list[Scored]:
        assert subject.chat is not None
        baseline = subject.plain_rag(subject.chat, self._options().get("mode", "reject"))
        score = replace(evaluator, searches={}, ask=baseline.ask, system=RAG).score
        on_progress = _counting(show, "questions, plain RAG")
        return self._rag_results(subject).complete(dataset.examples, score, self.jobs, on_progress)

    def _without_closed_book_answers(self, chat: Chat | None, show: OnProgress, note: Note) -> Dataset:
        """The anonymised data set, less each question that the model answers with no corpus."""
        dataset, examples = self.dataset, self.dataset.examples
        if chat is None:
            note("With no chat model, no question is tried without the corpus.")
        else:
            on_progress = _counting(show, "questions, without the corpus")
            guesses = self._guesses()
            guesses.complete(examples, partial(closed_book_result, chat), self.jobs, on_progress)
            kept = self._not_answered_closed_book(guesses)
            if not kept:
                raise InputError("The model answered every question without the corpus. Make more of them.")
            note(f"Dropped {len(examples) - len(kept)} that the model answered without the corpus.")
            dataset = replace(dataset, examples=tuple(kept))
        if self.out:
            write_folder(dataset, self.out / "data")
        return dataset

    def _not_answered_closed_book(self, guesses: Results) -> list[Example]:
        return [
            example
            for example in self.dataset.examples
            if not ((guess := guesses.get(example)) and guess.scores[CLOSED_BOOK]["correct"])
        ]

    def _results(self, subject: EvaluatedWorkspace, variant: Variant) -> Results:
        asked = None if self.search_only else (sorted(self._options().items()), self.judge)
        searched = self.characters, self.dataset.has_history()
        conditions = content_id(self.dataset.corpus_id(), subject.conditions(), asked, searched)
        return Results(self.out and self.out / f"{variant.name}.jsonl", conditions)

    def _rag_results(self, subject: EvaluatedWorkspace) -> Results:
        """In a file of their own, so that adding the baseline to a run asks hoptrace nothing again."""
        asked = self.options.get("mode"), self.judge
        conditions = content_id(self.dataset.corpus_id(), subject.conditions(), asked)
        return Results(self.out and self.out / f"{RAG}.jsonl", conditions)

    def _guesses(self) -> Results:
        settings = self._loaded
        return Results(
            self.out and self.out / "closed-book.jsonl", content_id(settings.model, settings.base_url)
        )

    def _options(self) -> dict[str, Any]:
        # At lower effort most questions never reach the chat agents, so ablating one would show nothing.
        compares_chat_agents = self.variants[1:] and self._loaded.model
        return {**self.options, **({"effort": "deep"} if compares_chat_agents else {})}

    def _extracts(self) -> bool:
        settings = self._loaded
        return (settings.index_model or settings.model) not in (None, NO_MODEL)

    def _indexes(self, variant: Variant) -> bool:
        return variant == FULL or (variant == NO_SCHEMA and self._extracts())

    @cached_property
    def _loaded(self) -> Settings:
        return load_settings(self._given())

    def _given(self) -> dict[str, Any]:
        given = dict(self.settings)
        if self.dataset.graph_files:  # it brings its own graph, so is not extracted again
            given["index_model"] = NO_MODEL
        if self.workspace is None:  # a temporary workspace must not use a server from the environment
            given |= {"graph_store": "embedded", "vector_store": "embedded"}
        return given

    def _open(self, variant: Variant, scratch: Path, creating: bool) -> EvaluatedWorkspace:
        """Never the default workspace: a data set must not mix with the user's own documents."""
        settings = self._loaded
        given: dict[str, Any] = self._given() | dict(variant.settings)
        if variant == NO_SCHEMA and self._extracts():  # its graph differs, so it gets its own tenant
            given |= OPEN_VOCABULARY | {"tenant": "-".join(filter(None, (settings.tenant, variant.name)))}
        folder = self.workspace or (self.out or scratch) / "workspaces" / index_id(self.dataset, settings)
        if not creating and not (tenant_folder(folder, load_settings(given).tenant) / LEDGER_FILE).exists():
            folder = scratch
        return EvaluatedWorkspace(folder, variant.without, **given)


@contextmanager
def within_limits(settings: Settings) -> Iterator[None]:
    """One limit on tokens and cost for all that the block does: indexing, asking and judging."""
    with metered(Budget(settings.max_tokens, settings.max_cost)):
        try:
            yield
        except BudgetSpent:
            raise BudgetSpent(
                "Stopped before a call that could pass the limit. "
                "What is in --out is kept: run it again to go on, or raise the limit."
            ) from None


def _counting(show: OnProgress, step: str) -> Callable[[int, int], None]:
    return lambda done, total: show(Progress(step, done, total))
