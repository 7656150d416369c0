"""Chain search."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from hoptrace.domain.chains import Chain
from hoptrace.domain.documents import Passage
from hoptrace.models.embedder import Embedder
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.projection import Projections
from hoptrace.text.words import terms
from hoptrace.tools.search.beam import Beam
from hoptrace.tools.search.lexicon import Lexicon
from hoptrace.tools.search.links import Linker
from hoptrace.tools.search.question import read_question
from hoptrace.tools.search.weights import Weights

SEEDS = 30


@dataclass(frozen=True)
class Found:
    chains: list[Chain]  # best first
    passages: list[Passage]  # ranked by the chains that hold them


class Search:
    def __init__(self, ledger: Ledger, projections: Projections, embedder: Embedder) -> None:
        self._ledger, self._projections, self._embedder = ledger, projections, embedder
        self.lexicon = Lexicon(ledger)
        self._query_vector = lru_cache(maxsize=4)(embedder.embed_query)
        self._weights = Weights()

    def chains(self, text: str, count: int, as_of: str | None = None) -> Found:
        """Leaves out documents dated after `as_of`."""
        vector, wanted = self._embedder.embed_query(text), max(SEEDS, count)
        near = self._projections.nearest(vector, wanted * (5 if as_of else 1))
        with self._ledger.read():
            passages, bm25 = self._ledger.passages, self.lexicon.bm25()
            barred, seeds = set(passages.dated_after(as_of) if as_of else ()), passages.numbers(near)
            question = read_question(text, vector, self._ledger, bm25)
            seeds += [number for number, _ in bm25.best(question.terms, wanted, barred)]
            chains = Beam(Linker(self._ledger, bm25, question, self._weights), seeds, barred).chains()
            return Found(chains, ranked(self._ledger, _shares(chains, self._weights.temperature), count))

    def best_among(self, text: str, numbers: Sequence[int], count: int) -> list[str]:
        """Ids of the best of some passages, by words and by meaning."""
        with self._ledger.read():
            found, wanted = self._ledger.words.indexed(numbers), list(dict.fromkeys(terms(text)))
            by_words = self.lexicon.bm25().by_term(wanted, found.numbers).sum(axis=1)
        if not found.ids:
            return []
        scores = by_words / (by_words.max() or 1) + 1.5 * (found.vectors @ self._query_vector(text))
        return [id for _, id in sorted(zip(-scores.round(5), found.ids, strict=True))[:count]]


def ranked(ledger: Ledger, scores: Mapping[str, float], count: int) -> list[Passage]:
    ids = sorted(scores, key=lambda id: (-scores[id], id))[:count]
    return [replace(passage, score=scores[passage.id]) for passage in ledger.passages.get(ids)]


def _shares(chains: Sequence[Chain], temperature: float) -> dict[str, float]:
    """For each passage, the share of all chains' weight that is in chains which hold it."""
    weights = [math.exp((chain.score - chains[0].score) / temperature) for chain in chains]
    total = sum(weights)
    shares: dict[str, float] = defaultdict(float)
    for chain, weight in zip(chains, weights, strict=True):
        for step in chain.steps:
            shares[step.passage_id] += weight / total
    # The last digits of a sum of products depend on the order of its rows.
    return {id: float(f"{share:.4g}") for id, share in shares.items()}
