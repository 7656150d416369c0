"""The decomposer: makes a question stand alone, and splits it into sub-questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from hoptrace.domain.graph import Shape
from hoptrace.domain.plans import Decomposition, Route, SubQuestion, Turn
from hoptrace.models.chat import Chat
from hoptrace.prompts import decomposer as prompts
from hoptrace.stores.ledger import Ledger
from hoptrace.text.choices import comparison_in
from hoptrace.text.follow_ups import standing_alone
from hoptrace.text.phrasing import nesting_around, wanted_by
from hoptrace.tools.cypher.interface import describe_shape
from hoptrace.tools.cypher.similarity import Similarity, content_words
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.search.search import Search

MOST_PARTS = 4
REFERENCE = re.compile(r"#(\d)\b")
_CONNECTION = re.compile(
    r"\b(?:connect(?:ed|s|ion)|link(?:ed|s)?|relat(?:ed|ionship)|path|in common)\b", re.IGNORECASE
)


class Decomposer(Protocol):
    def decompose(self, question: str, history: Sequence[Turn]) -> Decomposition: ...


@dataclass(frozen=True)
class LocalDecomposer:
    """Works from English grammar. With `splits` off, or with no text to read, the question stays whole."""

    ledger: Ledger
    search: Search
    splits: bool = True

    def decompose(self, question: str, history: Sequence[Turn]) -> Decomposition:
        question = self.search.lexicon.respelt(standing_alone(question, history))
        names = self.search.lexicon.names_in(question)
        texts = self._split(question, names) if self._may_split(question) else []
        whole = [SubQuestion(1, question, _route(question))]
        return Decomposition(question, tuple(_numbered([(text, "entity") for text in texts]) or whole))

    def _may_split(self, question: str) -> bool:
        """A part of a question about one report of a series would lose its period."""
        has_text = self.ledger.documents.any()
        return (
            self.splits and has_text and self.search.documents_meant(question, None, is_broad=False) is None
        )

    def _split(self, question: str, names: Sequence[tuple[int, int]]) -> list[str]:
        if comparison := comparison_in(question):
            if comparison.role is None:
                return [comparison.question.format(option) for option in comparison.options]
            roles = [f"Who is the {comparison.role} of {option}?" for option in comparison.options]
            return [*roles, comparison.question.format("#1"), comparison.question.format("#2")]
        texts: list[str] = []
        while len(texts) < MOST_PARTS - 1 and wanted_by(question) != "yes or no":
            if (
                nesting := next(filter(None, (nesting_around(question, *name) for name in names)), None)
            ) is None:
                break
            texts.append(nesting.inner)
            question = nesting.outer.format(f"#{len(texts)}")
            names = [found.span() for found in REFERENCE.finditer(question)]
        return [*texts, question] if texts else []


@dataclass(frozen=True)
class ChatDecomposer:
    chat: Chat
    ledger: Ledger
    graph: GraphSource
    similarity: Similarity
    reads_schema: bool = True

    def decompose(self, question: str, history: Sequence[Turn]) -> Decomposition:
        shape = self.graph.shape() if self.reads_schema else Shape()
        schema = describe_shape(shape, content_words(question), self.similarity)
        prompt = prompts.prompt(question, history, schema, self.ledger.documents.any())
        reply = self.chat.ask(prompt, prompts.Parts)
        whole = reply.question.strip() if history and reply.question.strip() else question
        parts = [(part.text, part.route) for part in reply.parts[:MOST_PARTS] if part.text.strip()]
        return Decomposition(whole, tuple(_numbered(parts or [(whole, "triple")])))


def _route(question: str) -> Route:
    if _CONNECTION.search(question):
        return "path"
    return "entity" if len(content_words(question)) <= 4 else "triple"


def _numbered(parts: Sequence[tuple[str, Route]]) -> list[SubQuestion]:
    """A part can need only earlier ones, so there is never a cycle."""
    return [
        SubQuestion(
            number,
            text,
            route,
            tuple(sorted({int(n) for n in REFERENCE.findall(text) if 0 < int(n) < number})),
        )
        for number, (text, route) in enumerate(parts, start=1)
    ]
