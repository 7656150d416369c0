"""The sentences of a document that most likely answer a column: by its words, their headings and meaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.domain.columns import Column, Ranges
from hoptrace.domain.documents import Span
from hoptrace.models.tokens import estimate_tokens
from hoptrace.text.words import WORD, stem, whole_terms, words
from hoptrace.tools.evidence.evidence import Source
from hoptrace.tools.reviews.windows import Reader
from hoptrace.tools.search.search import Search

PASSAGES, SENTENCES = 10, 10  # of one document
LONG, HEAD, FOCUS = 520, 130, 340  # characters: of a longer sentence, its start and its best part are shown
SLACK = 3  # other words that may stand within a phrase
COMMON = 1.0  # the rarity of a stop word
# What adds to a sentence's score. `benchmarks/likely_passages.py` measures a change to them.
LOOSE, HEADING, CONTEXT, MEANING, OPENING = 0.25, 0.4, 0.3, 5.0, 2.0


@dataclass(frozen=True, slots=True)
class Likely:
    span: Span
    ranges: Ranges  # of it, to show
    score: float
    tokens: int


class Ranker:
    def __init__(self, column: Column, search: Search) -> None:
        self._column, self._search = column, search
        self._rarity = search.lexicon.rarity(whole_terms(" ".join([column.question, *column.words])))
        # Stop words count in a phrase: "without cause" is not "cause".
        self._phrases = {
            own: sum(self._rarity.get(term, COMMON) for term in own) ** 0.5
            for own in (tuple(dict.fromkeys(_stems(phrase))) for phrase in column.words)
            if own
        }
        self._topic = " ".join([column.question, *column.words[:6]])

    def best(self, reader: Reader) -> list[Likely]:
        """Best first. Scores compare across documents."""
        cosines = self._search.nearness(self._topic, list(reader.numbered))
        scored = []
        for passage, cosine in zip(reader.numbered.values(), cosines, strict=False):
            opening = OPENING / (1 + passage.start / 1500) if self._column.is_in_opening else 0
            around = MEANING * cosine + opening + HEADING * self._score(passage.heading.rpartition(" > ")[2])
            scored.append((around, self._score(passage.text), passage))
        scored = sorted(scored, key=lambda own: (-own[0] - own[1], own[2].start))[:PASSAGES]
        base = {passage.id: around + CONTEXT * own for around, own, passage in scored}
        found = [
            (base[source.passage.id] + self._score(source.text_of(span)) * _fullness(span), source, span)
            for source in reader.sources([passage for *_, passage in scored])
            for span in source.sentences
        ]
        best = sorted(found, key=lambda own: (-round(own[0], 5), own[2].start))[:SENTENCES]
        return [self._likely(source, span, score) for score, source, span in best]

    def _score(self, text: str) -> float:
        """Each further phrase counts for less, or the longest sentence would win."""
        held = set(found := _stems(text))
        weights = [w for own, w in self._phrases.items() if held.issuperset(own) and _is_near(own, found)]
        loose = sum(self._rarity[term] for term in sorted(held.intersection(self._rarity))) ** 0.5
        return float(math.hypot(*weights) + LOOSE * loose)

    def _likely(self, source: Source, span: Span, score: float) -> Likely:
        text, ranges = source.text_of(span), [(0, span.end - span.start)]
        if len(text) > LONG:
            starts = [word.start() for word in WORD.finditer(text)] or [0]

            def at_a_word(offset: int) -> int:
                return next((start for start in starts if start >= offset), len(text))

            pieces = [(at_a_word(at), at_a_word(at + FOCUS)) for at in range(0, len(text) - FOCUS + 80, 80)]
            scores = [round(self._score(text[start:end]), 5) for start, end in pieces]
            tied = [piece for piece, own in zip(pieces, scores, strict=True) if own == max(scores)]
            start, end = tied[len(tied) // 2]
            ranges = [(0, end)] if start < HEAD + 40 else [(0, at_a_word(HEAD)), (start, end)]
        tokens = estimate_tokens(source.place + "".join(text[start:end] for start, end in ranges)) + 3
        return Likely(
            span, tuple((span.start + start, span.start + end) for start, end in ranges), score, tokens
        )


def _stems(text: str) -> list[str]:
    return list(map(stem, words(text)))


def _fullness(span: Span) -> float:
    """A heading matches well, and settles nothing."""
    return min(1.0, (span.end - span.start) / 80)


def _is_near(phrase: Sequence[str], found: Sequence[str]) -> bool:
    width = len(phrase) + SLACK
    starts = (at for at, term in enumerate(found) if term in phrase)
    return any(set(found[at : at + width]).issuperset(phrase) for at in starts)
