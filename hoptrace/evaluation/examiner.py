"""Runs each question through a system and scores the output. The system never sees the labels."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hoptrace.domain.answers import Answer
from hoptrace.domain.documents import Passage
from hoptrace.evaluation import metrics
from hoptrace.evaluation.datasets import Example
from hoptrace.models.budget import metered
from hoptrace.models.chat import BadReply, Chat
from hoptrace.models.prices import Price
from hoptrace.prompts import grader

OURS, CLOSED_BOOK = "hoptrace", "closed book"

Search = Callable[[str, int], Sequence[Passage]]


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
        ours = self.scores[OURS]
        if price is None or "tokens" not in ours:
            return self
        cost = price.of(int(ours["tokens"] - ours["output_tokens"]), int(ours["output_tokens"]))
        return replace(self, scores=self.scores | {OURS: ours | {"cost": cost}})


@dataclass(frozen=True)
class Evaluator:
    searches: Mapping[str, Search]
    ask: Callable[[str], Answer] | None
    text: Callable[[str], str]
    answers_are_sets: bool
    grader: Chat | None = None

    def score(self, example: Example) -> Scored:
        scores: dict[str, dict[str, float]] = {OURS: {}}
        retrieved = {}
        for name, search in self.searches.items() if example.supporting else ():
            retrieved[name], scores[name] = _searched(search, example)
        result = replace(Scored.of(example), scores=scores, retrieved=retrieved.get(OURS, []))
        if self.ask is None:
            return result
        answer, costs = _asked(self.ask, example.question)
        scores[OURS] |= costs | self._accuracy(example, answer) | self._proof(example, answer)
        if example.answers and self.grader:
            scores[OURS] |= _judged(self.grader, example, answer)
        return replace(result, short=answer.short, text=answer.text)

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


def _searched(search: Search, example: Example) -> tuple[list[str], dict[str, float]]:
    started = time.perf_counter()
    found = [passage.document_id for passage in search(example.question, 5)]
    return found, {
        "search_ms": 1000 * (time.perf_counter() - started),
        "recall_at_2": metrics.recall(found, example.supporting, 2),
        "recall_at_5": (recall := metrics.recall(found, example.supporting, 5)),
        "whole_chain": float(recall == 1),
    }


def _asked(ask: Callable[[str], Answer], question: str) -> tuple[Answer, dict[str, float]]:
    """A bad reply is scored as wrong. Raising would block every resumed run at the same question."""
    started, failed = time.perf_counter(), False
    with metered() as meter:
        try:
            answer = ask(question)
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
    prompt = grader.grade(example.question, example.answers, answer.text)
    try:
        return {"judged": float(not answer.abstained and chat.ask(prompt, grader.Grade).correct)}
    except BadReply:
        return {"judged": 0.0, "failed": 1.0}
