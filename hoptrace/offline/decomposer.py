"""The decomposer with no chat model."""

import re
import statistics
from dataclasses import dataclass
from itertools import combinations

from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.agents.retrieval.decomposer import Decomposition, whole_question
from hoptrace.agents.retrieval.moves import REFERENCE, needs_of
from hoptrace.domain.moves import Move
from hoptrace.domain.plans import Route
from hoptrace.offline.coreference import standing_alone
from hoptrace.offline.grammar import is_small_talk, names_asked, nesting_around
from hoptrace.offline.intent import Intent
from hoptrace.offline.lookup import Lookup
from hoptrace.offline.places import read_of_a_place
from hoptrace.offline.reader import Reader
from hoptrace.tools.cypher.similarity import Similarity, content_words
from hoptrace.tools.library import Library
from hoptrace.tools.query import QueryTool
from hoptrace.tools.survey import SurveyTool

MOST_STEPS = 4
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

    similarity: Similarity
    reader: Reader | None

    def decompose(self, briefing: Briefing) -> Decomposition:
        question, library = briefing.question, briefing.library
        if is_small_talk(question):
            return Decomposition(question, ())
        question = standing_alone(question, briefing.history, self.reader)
        if library.filter is None:  # a spelling might come from outside it
            question = library.search.lexicon.respelt(question)
        if place := read_of_a_place(question, library):
            return Decomposition(question, [place])
        if any(isinstance(tool, SurveyTool) for tool in briefing.tools) and self._is_overview(question):
            return Decomposition(question, [SurveyTool.move()])
        if library.wants_communities:
            return Decomposition(question, [whole_question(question, library)])
        if not library.ledger.documents.any():
            return Decomposition(question, [QueryTool.move(text=question, route=_route(question))])
        texts = self._split(question, library) if self.reader else []
        steps = [
            Move(Lookup.name, {"text": text, "_route": "entity"}, needs_of(n, text))
            for n, text in enumerate(texts, 1)
        ]
        # Its steps may lose a link that a search for all of it finds.
        return Decomposition(
            question, [*steps, Lookup.move(text=question, _route=None if steps else _route(question))]
        )

    def _is_overview(self, question: str) -> bool:
        """The bar is how alike the examples are among themselves, so it suits any embedder."""
        if _OVERVIEW_IN_CHINESE.match(question):
            return True
        if names_asked(question):
            return False
        between = [self.similarity.of_texts(*pair) for pair in combinations(OVERVIEWS, 2)]
        nearest = max(self.similarity.of_texts(question, example) for example in OVERVIEWS)
        return nearest > statistics.quantiles(between, n=10)[-1]

    def _split(self, question: str, library: Library) -> list[str]:
        if (intent := Intent.of(question)).options and intent.compares:
            return [intent.options.asked.format(name) for name in intent.options.names]
        names = library.search.lexicon.names_in(question)
        texts: list[str] = []
        while len(texts) < MOST_STEPS - 1 and intent.wanted != "yes or no":
            nestings = (nesting_around(question, *name) for name in names)
            if (nesting := next(filter(None, nestings), None)) is None:
                break
            texts.append(nesting.inner)
            question = nesting.outer.format(f"#{len(texts)}")
            names = [found.span() for found in REFERENCE.finditer(question)]
        return [*texts, question] if texts else []


def _route(question: str) -> Route:
    if _CONNECTION.search(question):
        return "path"
    return "entity" if len(content_words(question)) <= 4 else "triple"
