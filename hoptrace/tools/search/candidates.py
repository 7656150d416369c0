"""The passages that one search has come across, as rows of tables that grow as links are followed."""

from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import pairwise

import numpy as np

from hoptrace.stores.ledger.words import Words
from hoptrace.text.words import whole_terms
from hoptrace.tools.search.bm25 import Bm25, Mask
from hoptrace.tools.search.question import Question

TOGETHER = 12  # terms; about a sentence
AROUND = 10  # terms to each side of a name
OPENING = 5  # terms before a name, at which it counts half as much as at the start

Places = list[tuple[int, int]]  # where a term of the question stands, and which it is


@lru_cache(maxsize=10_000)
def _as_terms(key: str) -> str:
    return f" {' '.join(whole_terms(key))} "


class Candidates:
    """`scores` and `together` have a column for each of the question's terms, and `pairs` for each pair."""

    def __init__(self, words: Words, bm25: Bm25, question: Question, allowed: Mask) -> None:
        self._words, self._bm25, self._question, self._allowed = words, bm25, question, allowed
        self._column = {term: column for column, term in enumerate(question.terms)}
        self._idf = [bm25.postings(term).idf for term in question.terms]
        self._pairs = {(self._column[a], self._column[b]): at for at, (a, b) in enumerate(question.pairs)}
        self._texts: list[str] = []
        self._places: list[Places] = []
        self.row: dict[int, int] = {}  # by passage number
        self.numbers: list[int] = []
        self.ids: list[str] = []
        self.vectors = np.zeros((0, len(question.vector)), np.float32)
        self.cosines = np.zeros(0)
        self.scores = np.zeros((0, len(question.terms)))  # BM25
        self.together = np.zeros((0, len(question.terms)))  # the rarity of each term in the best stretch
        self.pairs = np.zeros((0, len(self._pairs)))

    def admit(self, numbers: Iterable[int]) -> None:
        found = self._words.indexed(
            {n for n in numbers if self._allowed[n]} - self.row.keys(), self.vectors.shape[1]
        )
        if not found.numbers:
            return
        texts, column = [f" {text} " for text in found.terms], self._column
        places = [[(at, column[t]) for at, t in enumerate(text.split()) if t in column] for text in texts]
        self.row |= {number: len(self.ids) + at for at, number in enumerate(found.numbers)}
        self.numbers += found.numbers
        self.ids += found.ids
        self._texts += texts
        self._places += places
        self.vectors = np.vstack([self.vectors, found.vectors])
        self.cosines = np.append(self.cosines, found.vectors @ self._question.vector)
        self.scores = np.vstack([self.scores, self._bm25.by_term(self._question.terms, found.numbers)])
        self.together = np.vstack([self.together, [self._rarities(self._densest(p)) for p in places]])
        self.pairs = np.vstack([self.pairs, [self._side_by_side(p) for p in places]])

    def around(self, row: int, key: str | None) -> tuple[float, list[float]]:
        """From 0 to 1, how early the passage has this name; and the rarity of each term that is near it."""
        text, name = self._texts[row], _as_terms(key or "")
        near: set[int] = set()
        earliness, at = 0.0, text.find(name)
        while at >= 0:
            first = text.count(" ", 0, at)
            last = first + name.count(" ") - 2
            earliness = earliness or OPENING / (OPENING + first)
            near.update(
                column
                for place, column in self._places[row]
                if first - AROUND <= place < first or last < place <= last + AROUND
            )
            at = text.find(name, at + 1)
        return earliness, self._rarities(near)

    def _side_by_side(self, places: Places) -> list[float]:
        """For each pair of the question that is there, the rarity of its commoner term."""
        rarities = [0.0] * len(self._pairs)
        for (before, first), (after, second) in pairwise(places):
            if after == before + 1 and (first, second) in self._pairs:
                rarities[self._pairs[first, second]] = min(self._idf[first], self._idf[second])
        return rarities

    def _densest(self, places: Places) -> Set[int]:
        """The question's terms in the stretch that holds the most of it."""
        counts, start, worth, most, best = [0] * len(self._idf), 0, 0.0, 0.0, slice(0, 0)
        for end, (place, column) in enumerate(places, start=1):
            while places[start][0] <= place - TOGETHER:
                left = places[start][1]
                counts[left] -= 1
                worth -= 0 if counts[left] else self._idf[left]
                start += 1
            worth += 0 if counts[column] else self._idf[column]
            counts[column] += 1
            if worth > most + 1e-9:
                most, best = worth, slice(start, end)
        return {column for _, column in places[best]}

    def _rarities(self, columns: Set[int]) -> list[float]:
        rarities = [0.0] * len(self._idf)
        for column in columns:
            rarities[column] = self._idf[column]
        return rarities
