"""BM25, a term at a time, so that a chain can be credited only with the terms that it still lacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoptrace.stores.ledger.words import Numbers, Words

K1, B = 1.2, 0.75
Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]  # by passage number


@dataclass(frozen=True, slots=True)
class Postings:
    numbers: Numbers  # ascending
    counts: Numbers
    scores: Scores
    idf: float


class Bm25:
    """For one revision of the ledger."""

    def __init__(self, words: Words) -> None:
        self._words = words
        numbers, lengths, documents = words.lengths()
        self.passages = len(numbers)
        self._damping = np.zeros(numbers.max(initial=0) + 1)
        self._damping[numbers] = K1 * (1 - B + B * lengths / max(1.0, lengths.sum() / max(1, len(numbers))))
        self.document_of = np.zeros(len(self._damping), np.int64)  # 0 where no passage has the number
        self.document_of[numbers] = documents
        self.document_lengths = np.bincount(documents, lengths, minlength=1)
        self.document_sizes = np.bincount(documents, minlength=1)  # in passages
        self.postings = lru_cache(maxsize=4096)(self._postings)
        self.idf = lru_cache(maxsize=65536)(lambda term: float(rarity(words.count(term), self.passages)))

    def by_term(self, terms: Sequence[str], numbers: Sequence[int] | Numbers) -> Scores:
        """A row for each passage, and a column for each term."""
        table = np.zeros((len(numbers), len(terms)))
        wanted = np.asarray(numbers, dtype=np.int64)
        for column, term in enumerate(terms):
            postings = self.postings(term)
            if len(postings.numbers):
                at = np.minimum(postings.numbers.searchsorted(wanted), len(postings.numbers) - 1)
                table[:, column] = postings.scores[at] * (postings.numbers[at] == wanted)
        return table

    def totals(self, terms: Sequence[str]) -> Scores:
        """Every passage's score, by number."""
        totals = np.zeros(len(self._damping))
        for postings in map(self.postings, terms):
            totals[postings.numbers] += postings.scores
        return totals

    def best(self, terms: Sequence[str], count: int) -> list[tuple[int, float]]:
        totals = self.totals(terms)
        return [(number, float(totals[number])) for number in top_positive(totals, count)]

    def _postings(self, term: str) -> Postings:
        numbers, counts = self._words.postings(term)
        idf = float(rarity(len(numbers), self.passages))
        return Postings(numbers, counts, idf * counts * (K1 + 1) / (counts + self._damping[numbers]), idf)


def rarity(holders: ArrayLike, total: ArrayLike) -> Scores:
    """Inverse document frequency."""
    found: Scores = np.log(np.add(total, 1) / np.add(holders, 0.5))
    return found


def top(scores: Scores, count: int) -> Numbers:
    """Places of the highest scores, best first. Ties at the cut stay in, so that the order in which
    passages were indexed does not decide between them."""
    places = np.arange(len(scores))
    if len(scores) > count:
        places = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return places[np.argsort(-scores[places], kind="stable")][: 2 * count]


def top_positive(scores: Scores, count: int) -> list[int]:
    places = np.flatnonzero(scores > 0)
    return [int(at) for at in places[top(scores[places], count)]]
