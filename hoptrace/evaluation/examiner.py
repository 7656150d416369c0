"""Runs each question through a system and scores the output. The system never sees the labels."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hoptrace.domain.answers import Answer
from hoptrace.domain.documents import Passage
from hoptrace.evaluation import metrics
from hoptrace.evaluation.datasets import Example, History
from hoptrace.models.budget import metered
from hoptrace.models.chat import BadReply, Chat
from hoptrace.models.prices import Price
from hoptrace.prompts import grader

OURS, RAG, CLOSED_BOOK = "hoptrace", "rag", "closed book"
# Up to this many, a search does the work of one for five passages, and gives the same first five.
FIRST_COUNT = 30
DEEPER_COUNT = 100

Search = Callable[[str, int, Sequence[str]], Sequence[Passage]]  # question, count, the user's earlier turns
Ask = Callable[[str, History], Answer]


@dataclass(frozen=True)
class Scored:
    """One question's results. Scores are by system, then by measure."""

    id: str
    question: str
    type: str
    references: list[str]
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    short: str | None = None
    text: str | None = None
    retrieved: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, example: Example) -> "Scored":
        return cls(example.id, example.question, example.type, list(example.answers))

    def priced(self, price: Price | None) -> "Scored":
        """Adds the cost. It is not stored with the result, so a price change needs no re-run."""
        if price is None:
            return self
        costs = {
            name: own
            | {"cost": price.of(int(own["tokens"] - own["output_tokens"]), int(own["output_tokens"]))}
            for name, own in self.scores.items()
            if "tokens" in own
        }
        return replace(self, scores=self.scores | costs)


@dataclass(frozen=True)
class Evaluator:
    searches: Mapping[str, Search]
    ask: Ask | None
    text: Callable[[str], str]
    answers_are_sets: bool
    grader: Chat | None = None
    characters: int = metrics.CHARACTERS
    system: str = OURS  # the one that `ask` is

    def score(self, example: Example) -> Scored:
        scores: dict[str, dict[str, float]] = {self.system: {}}
        retrieved = {}
        for name, search in self.searches.items() if example.supporting else ():
            retrieved[name], scores[name] = _searched(search, example, self.characters)
        result = replace(Scored.of(example), scores=scores, retrieved=retrieved.get(self.system, []))
        if self.ask is None:
            return result
        answer, own = _asked(self.ask, example)
        own |= self._accuracy(example, answer)
        if self.system == OURS:
            own |= self._proof(example, answer)
        if example.can_be_graded and self.grader:
            own |= {"judged": 0.0} if own["failed"] else _judged(self.grader, example, answer)
        if example.can_be_graded:
            own |= self._outcome(example, answer, own)
        scores[self.system] |= own
        return replace(result, short=answer.short, text=answer.text)

    def _outcome(self, example: Example, answer: Answer, scores: Mapping[str, float]) -> dict[str, float]:
        """Each question is one of right, wrong and abstained."""
        short, references = None if answer.abstained else answer.short, example.answers
        outcome = {"short_given": float(bool(short))}
        if short:
            is_whole_set = bool(references) and metrics.set_f1(short, references) == 1
            is_right = is_whole_set if self.answers_are_sets else metrics.is_right(short, references)
            outcome["short_precision"] = float(is_right)
        else:
            is_checkable = not self.answers_are_sets and not any(map(metrics.verdict, references))
            is_right = is_checkable and bool(metrics.holds(answer.text, references))
        is_right = not answer.abstained and bool(scores.get("judged", is_right))
        outcome |= {"right": float(is_right), "wrong": float(not is_right and not scores["abstained"])}
        if example.unanswerable:
            outcome["unanswerable_declined"] = 1 - outcome["wrong"]
        return outcome

    def _accuracy(self, example: Example, answer: Answer) -> dict[str, float]:
        short, references = answer.short, example.answers
        if not references:
            return {}
        if self.answers_are_sets:
            return {
                "hits_at_1": metrics.hits_at_1(short, references),
                "f1": metrics.set_f1(short, references),
            }
        return {"exact_match": metrics.exact_match(short, references), "f1": metrics.f1(short, references)}

    def _proof(self, example: Example, answer: Answer) -> dict[str, float]:
        scores = {}
        if answer.citations:
            exact = [self.text(c.document_id)[c.start : c.end] == c.quote for c in answer.citations]
            scores["valid_citations"] = sum(exact) / len(exact)
        is_yes_or_no = any(metrics.exact_match(word, example.answers) for word in ("yes", "no"))
        if example.answers and not self.answers_are_sets and not is_yes_or_no:
            quotes = "\n".join(citation.quote for citation in answer.citations)
            scores["answer_quoted"] = metrics.holds(quotes, example.answers)
        return scores


def closed_book_result(chat: Chat, example: Example) -> Scored:
    """The closed-book result: the model's answer without the corpus."""
    guess = chat.ask(grader.recall(example.question), grader.Guess).answer
    scores = {CLOSED_BOOK: {"correct": metrics.holds(guess, example.answers)}}
    return replace(Scored.of(example), scores=scores, short=guess)


def _searched(search: Search, example: Example, characters: int) -> tuple[list[str], dict[str, float]]:
    """Recall and time are those of the first search. Short passages take another to fill the budget."""
    started, count = time.perf_counter(), FIRST_COUNT
    passages = search(example.question, count, example.earlier)
    elapsed = time.perf_counter() - started
    found = [passage.document_id for passage in passages[:5]]
    while len(passages) == count and sum(len(passage.text) for passage in passages) < characters:
        count = max(DEEPER_COUNT, 2 * count)
        passages = search(example.question, count, example.earlier)
    return found, {
        "search_ms": 1000 * elapsed,
        "evidence_found": metrics.evidence_found(passages, example.evidence, example.supporting, characters),
        "documents_found": metrics.evidence_found(passages, (), example.supporting, characters),
        "recall_at_2": metrics.recall(found, example.supporting, 2),
        "recall_at_5": (recall := metrics.recall(found, example.supporting, 5)),
        "whole_chain": float(recall == 1),
    }


def _asked(ask: Ask, example: Example) -> tuple[Answer, dict[str, float]]:
    """A bad reply is scored as wrong. Raising would block every resumed run at the same question."""
    started, failed = time.perf_counter(), False
    with metered() as meter:
        try:
            answer = ask(example.question, example.history)
        except BadReply as problem:
            answer, failed = Answer(str(problem), abstained=True), True
    return answer, {
        "ask_ms": 1000 * (time.perf_counter() - started),
        "abstained": float(answer.abstained and not failed),
        "failed": float(failed),
        "calls": meter.usage.calls,
        "tokens": meter.usage.input_tokens + meter.usage.output_tokens,
        "output_tokens": meter.usage.output_tokens,
        "cache_hits": meter.usage.cache_hits,
    }


def _judged(chat: Chat, example: Example, answer: Answer) -> dict[str, float]:
    if answer.abstained:
        return {"judged": float(example.unanswerable)}
    prompt = grader.grade(example.question, example.answers, answer.text, example.earlier)
    try:
        return {"judged": float(chat.ask(prompt, grader.Grade).correct)}
    except BadReply:
        return {"judged": 0.0, "failed": 1.0}
