"""From a question's phrases to values in the graph: exact, folded, misspelt, then partial."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hoptrace.domain.graph import Shape
from hoptrace.domain.plans import Anchor
from hoptrace.stores.anchors import AnchorIndex, Entry
from hoptrace.text.names import find_names
from hoptrace.text.words import STOP_WORDS, WORD, fold
from hoptrace.tools.cypher.similarity import Similarity, content_words, same_root, spoken
from hoptrace.tools.cypher.source import GraphSource

MOST_ANCHORS = 6
LONGEST_PHRASE = 50  # words
NAMESAKES = 5
STRONG = 2.0  # the score of a name that the question surely means


@dataclass(frozen=True)
class _Match:
    entry: Entry
    start: int  # in words
    end: int
    score: float


def find_anchors(question: str, source: GraphSource, similarity: Similarity) -> list[Anchor]:
    """Best first. A phrase may give several: namesakes, or names that hold it."""
    index, shape = source.anchor_index(), source.shape()
    reading = _Reading(question, _vocabulary(shape))
    matches = list(reading.whole_names(index, reading.words))
    unexplained = [at for at in range(len(reading.words)) if not _covered(at, matches)]
    if respelt := reading.respelt(index, unexplained):
        matches += reading.whole_names(index, respelt)
    matches += reading.parts_of_names(index, matches, similarity)

    # A number is a condition, and no place to start from.
    numbers = {(n.name, p.name) for n in shape.labels for p in n.properties if p.type.startswith("INT64")}
    matches = [match for match in matches if match.entry[1:3] not in numbers]

    kept: dict[tuple[str, ...], _Match] = {}
    for match in sorted(matches, key=lambda m: (-m.score, m.entry.key is None, m.start, m.entry.value)):
        inside = any(
            o.start <= match.start and match.end <= o.end and o.end - o.start > match.end - match.start
            for o in kept.values()
        )
        if match.score > 0 and not inside:
            entry = match.entry
            is_shared = not entry.key or means_every_holder(shape, *entry[1:4], entry.title)
            kept.setdefault(entry[1:4] if is_shared else (entry.label, entry.key or ""), match)
    # Each phrase gets its best before any gets its second.
    found = list(kept.values())
    turns = [sum(other.start == m.start for other in found[:at]) for at, m in enumerate(found)]
    chosen = sorted(sorted(range(len(found)), key=turns.__getitem__)[:MOST_ANCHORS])
    bearers = Counter(entry[1:4] for entry in {match.entry for match in matches})
    return [
        Anchor(reading.phrase(m.start, m.end), *m.entry[1:], round(m.score, 2), bearers[m.entry[1:4]] > 1)
        for m in map(found.__getitem__, chosen)
    ]


def means_every_holder(shape: Shape, label: str, property: str, value: str, title: str) -> bool:
    """A value such as a surname or a colour picks out all its nodes. A title or an alias picks out one."""
    return value != title and any(
        p.name == property and p.type == "STRING" for p in shape.label(label).properties
    )


def _covered(at: int, matches: Sequence[_Match]) -> bool:
    return any(match.start <= at < match.end and match.end - match.start > 1 for match in matches)


def _vocabulary(shape: Shape) -> set[str]:
    names = [label.name for label in shape.labels]
    names += [name for signature in shape.signatures for name in signature.relations or [signature.type]]
    return {word for name in names for word in content_words(spoken(name))}


class _Reading:
    def __init__(self, question: str, vocabulary: set[str]) -> None:
        self._question, self._vocabulary = question, vocabulary
        self._tokens = list(WORD.finditer(question))
        self.words = [fold(token.group()) for token in self._tokens]

    def phrase(self, start: int, end: int) -> str:
        return self._question[self._tokens[start].start() : self._tokens[end - 1].end()]

    def whole_names(self, index: AnchorIndex, read: Sequence[str]) -> Iterator[_Match]:
        ranges = {
            " ".join(read[a:b]): (a, b)
            for a in range(len(read))
            for b in range(a + 1, min(len(read), a + LONGEST_PHRASE) + 1)
            if read is self.words or read[a:b] != self.words[a:b]
        }
        for entry in index.equal_to(ranges, NAMESAKES):
            start, end = ranges[entry.words]
            if start and read[start - 1] == "the" and fold(entry.value).startswith("the "):
                start -= 1
            if read is self.words:
                yield _Match(entry, start, end, self._score(start, end, entry.value))
            elif end - start > 1 or self._is_marked(start, end):
                yield _Match(entry, start, end, self._score(start, end, entry.value) - 0.3)

    def respelt(self, index: AnchorIndex, places: Sequence[int]) -> list[str] | None:
        read = list(self.words)
        for at in places:
            if len(word := read[at]) > 3 and word.isalpha() and word not in STOP_WORDS:
                known = index.words_starting_with(word[0])
                near = process.extractOne(
                    word, known, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2
                )
                read[at] = near[0] if near else word
        return read if read != self.words else None

    def parts_of_names(
        self, index: AnchorIndex, matches: Sequence[_Match], similarity: Similarity
    ) -> list[_Match]:
        """A surname alone, or one word of a title. Embeddings choose among the names that hold it."""
        found = []
        for name in find_names(self._question):
            places = [at for at, token in enumerate(self._tokens) if name.start <= token.start() < name.end]
            start, end = places[0], places[-1] + 1
            if not any(match.start <= start and end <= match.end for match in matches):
                holders = index.containing(name.key, 30)
                holders.sort(key=lambda entry: -similarity.of_texts(name.surface, entry.value))
                doubt = 0.5 if len(holders) == 1 else 1.5
                found += [
                    _Match(entry, start, end, self._score(start, end, "") - doubt) for entry in holders[:3]
                ]
        return found

    def _score(self, start: int, end: int, value: str) -> float:
        """Long, rare-looking phrases that are written as the graph writes them score best."""
        score = sum(map(self._worth, self.words[start:end]))
        marked = self._is_marked(start, end)
        as_stored = re.search(rf"(?<!\w){re.escape(value)}(?!\w)", self._question) if value else None
        if all(word in STOP_WORDS for word in self.words[start:end]) and not (marked and as_stored):
            return score - 1.0
        # A question tends to name its subject after the words that say what is asked.
        lateness = 0.2 * end / len(self.words)
        return score + lateness + 1.5 * marked + (0.5 + 0.01 * len(value) if as_stored else 0.0)

    def _worth(self, word: str) -> float:
        if word in STOP_WORDS:
            return 0.3
        return 0.2 if any(same_root(word, other) for other in self._vocabulary) else 0.9

    def _is_marked(self, start: int, end: int) -> bool:
        """By capitals or by quotation marks."""
        before = self._question[: self._tokens[start].start()]
        capitals = any(token.group()[0].isupper() for token in self._tokens[max(start, 1) : end])
        return capitals or before.endswith((" '", '"', "“", "‘", "《", "["))
