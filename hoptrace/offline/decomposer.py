"""The decomposer with no chat model. It is the one place where rules read the question."""

import re
import statistics
from dataclasses import dataclass, replace
from itertools import combinations

from hoptrace.agents.retrieval.moves import MOST_MOVES, REFERENCE, needs_of
from hoptrace.domain.plans import Briefing, Decomposition, Intent, Move, Route
from hoptrace.offline.coreference import standing_alone, unresolved_pronoun
from hoptrace.offline.grammar import is_small_talk, names_asked, nesting_around, term_to_define, wanted_by
from hoptrace.offline.reader import Reader
from hoptrace.offline.two_options import two_options_in
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.similarity import Similarity, content_words
from hoptrace.tools.search.search import Search

# The embedder decides whether a question is like these.
OVERVIEWS = (
    "What is this about?",
    "What are these documents about?",
    "Summarise the corpus.",
    "Give me an overview of the collection.",
    "What are the main themes?",
    "Which topics do the files cover?",
    "Summarise this book.",
)
_OVERVIEW_IN_CHINESE = re.compile(
    r"^(?:这些?|本)?(?:本?书|文档|资料)?的?(?:主题|概述|总结|主要内容|讲的?是?什么)"
)
_CONNECTION = re.compile(
    r"\b(?:connect(?:ed|s|ion)|link(?:ed|s)?|relat(?:ed|ionship)|path|in common)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class LocalDecomposer:
    """Works from English grammar. With no reader, or with no text to read, the question stays whole."""

    ledger: Ledger
    search: Search
    similarity: Similarity
    reader: Reader | None

    def decompose(self, briefing: Briefing) -> Decomposition:
        question, history, filter = briefing.question.text, briefing.history, briefing.filter
        if is_small_talk(question):
            return Decomposition(question, ())
        question = standing_alone(question, history, self.reader)
        if filter is None:  # a spelling might come from outside it
            question = self.search.lexicon.respelt(question)
        if self._is_overview(question):
            intent = Intent("explanation", is_overview=True)
            return Decomposition(question, (Move(1, question, "community", intent=intent),), intent)
        intent = _intent(question)
        if not self.search.lexicon.anchor_keys(question):
            intent = replace(intent, unresolved=unresolved_pronoun(question))
        texts = self._split(question, intent) if self.reader and self.ledger.documents.any() else []
        parts = [
            Move(n, text, "entity", needs_of(n, text), _intent(text)) for n, text in enumerate(texts, start=1)
        ]
        whole = Move(1, question, _route(question), intent=intent)
        return Decomposition(question, tuple(parts or [whole]), intent)

    def _is_overview(self, question: str) -> bool:
        """The bar is how alike the examples are among themselves, so it suits any embedder."""
        if _OVERVIEW_IN_CHINESE.match(question):
            return True
        if names_asked(question):
            return False
        between = [self.similarity.of_texts(*pair) for pair in combinations(OVERVIEWS, 2)]
        nearest = max(self.similarity.of_texts(question, example) for example in OVERVIEWS)
        return nearest > statistics.quantiles(between, n=10)[-1]

    def _split(self, question: str, intent: Intent) -> list[str]:
        if (options := intent.options) and options.kind in ("date", "amount"):
            return [options.asked.format(name) for name in options.names]
        names = self.search.lexicon.names_in(question)
        texts: list[str] = []
        while len(texts) < MOST_MOVES - 1 and intent.wanted != "yes or no":
            nestings = (nesting_around(question, *name) for name in names)
            if (nesting := next(filter(None, nestings), None)) is None:
                break
            texts.append(nesting.inner)
            question = nesting.outer.format(f"#{len(texts)}")
            names = [found.span() for found in REFERENCE.finditer(question)]
        return [*texts, question] if texts else []


def _intent(question: str) -> Intent:
    return Intent(
        wanted_by(question),
        tuple(names_asked(question)),
        term=term_to_define(question),
        options=two_options_in(question),
    )


def _route(question: str) -> Route:
    if _CONNECTION.search(question):
        return "path"
    return "entity" if len(content_words(question)) <= 4 else "triple"
