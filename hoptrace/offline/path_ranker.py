"""How well a path of relations says what a question asks, with no model but the embedder."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations

from hoptrace.domain.answers import as_text
from hoptrace.domain.graph import Json
from hoptrace.domain.plans import Link
from hoptrace.offline.grammar import Wanted
from hoptrace.text.words import words
from hoptrace.tools.cypher.similarity import Similarity, content_words, spoken

HOP_COST = 0.45
BACKGROUND = 0.12  # the similarity of unrelated words, where a graph has too few relations to measure it
GENERAL = 0.22  # a word that is this like the median relation names the subject of the whole graph
CLEAR = 0.55  # such a word points to a relation only from this similarity
# English words which say that a relation is followed there and back: "the same author".
SHARING = frozenset({"same", "share", "shares", "shared", "sharing", "also", "together", "co", "common"})
FILLER = frozenset({"name", "list", "tell", "show", "give", "find", "many", "number", "person", "people"})
_NUMBER = re.compile(r"[\d\s.,:/+-]+|.*\b\d{4}\b.{0,6}")
_PERSONAL_NAME = re.compile(
    r"(?!The |An? )(?:[^\W\d_a-z][\w.'’-]* ){1,2}(?:[a-z]{2,3} )?[^\W\d_a-z][\w.'’-]+"
)


@dataclass(frozen=True)
class Fit:
    score: float
    weakest: float  # the support of the hop that the question says least about
    is_plausible: bool  # its ends are not of the wrong kind


class PathFit:
    def __init__(
        self, similarity: Similarity, question: str, wanted: Wanted, phrase: str, relations: Sequence[str]
    ) -> None:
        self._likeness = similarity
        self._masked = question.replace(phrase, "it", 1)
        self._wanted = wanted
        self._shares = not SHARING.isdisjoint(words(self._masked))
        asked = [word for word in content_words(self._masked) if word not in SHARING | FILLER][:12]
        # A word for the subject of the whole graph is a little like every relation, and so points to none.
        self._background = {
            word: max(
                BACKGROUND, statistics.median([BACKGROUND, *(similarity.of_word(word, r) for r in relations)])
            )
            for word in asked
        }
        self._support = cache(self._support_of)
        self._mentions = self._grouped(asked, relations)
        before, _, behind = question.partition(phrase)
        around = [*content_words(before)[::-1][:2], *content_words(behind)[:2]]
        self._nearest = next(
            (w for w in around if w in asked and any(self._support(w, r) > 0.5 for r in relations)), None
        )
        # The word just after "which" or "what" says what kind of thing is wanted.
        after = re.search(r"\b(?:what|which|who|how many)\b(.*)", self._masked.lower())
        self._focus = next((word for word in content_words(after[1] if after else "") if word in asked), None)

    def of(self, links: Sequence[Link], examples: Sequence[Json], label: str = "", property: str = "") -> Fit:
        """`label` is that of the nodes which the links reach, and `property` is read from them."""
        relations = [link.relations for link in links] + ([(property,)] if property else [])
        table = [
            [max(self._support(word, r) for word in mention for r in group) for mention in self._mentions]
            for group in relations
        ]
        kind = self._kind_fit(examples)
        score, weakest = max(self._scored(links, table, chosen, kind) for chosen in _assignments(table))
        named = (
            self._likeness.of_words((self._focus and [self._focus]) or [], label)
            if label and not property
            else 0
        )
        whole = self._likeness.of_texts(self._masked, spoken(relations[-1][0]))
        return Fit(score + 0.5 * kind + 0.3 * named + 0.3 * whole, weakest, kind > -1)

    def _scored(
        self,
        links: Sequence[Link],
        table: Sequence[Sequence[float]],
        chosen: Sequence[int | None],
        kind: float,
    ) -> tuple[float, float]:
        support = [0.0 if at is None else row[at] for row, at in zip(table, chosen, strict=True)]
        for at in range(1, len(links)):
            if links[at].undoes(links[at - 1]) and not (at > 1 and links[at - 1].undoes(links[at - 2])):
                pair = sorted(support[at - 1 : at + 1])
                # "Books by the author of Emma" goes back along a relation without naming it twice.
                unsaid = pair[1] * (1.0 if self._shares else 0.5 if at + 1 < len(links) else 0.0)
                support[at - 1 : at + 1] = max(pair[0], unsaid), pair[1]
        if len(support) > len(links) or all(link.relations != links[-1].relations for link in links[:-1]):
            support[-1] = max(support[-1], kind)  # "when" alone can ask for a date
        ends_well = chosen[-1] is not None and self._focus in self._mentions[chosen[-1]]
        # The relation that is named nearest to the anchor is followed first.
        starts_well = chosen[0] is not None and self._nearest in self._mentions[chosen[0]]
        order = 0.25 * ends_well * support[-1] + 0.1 * starts_well
        return sum(support) - HOP_COST * len(support) + order, min(support)

    def _support_of(self, word: str, relation: str) -> float:
        similarity = self._likeness.of_word(word, relation)
        if similarity < CLEAR and self._background[word] > GENERAL:
            return 0.0
        return 1.0 if similarity == 1 else min(0.95, max(0.0, 2.2 * (similarity - self._background[word])))

    def _grouped(self, asked: Sequence[str], relations: Sequence[str]) -> list[list[str]]:
        """Different words of one relation's name, like "birth" and "year", are one mention of it."""
        mentions: list[list[str]] = []
        for word in asked:
            for mention in mentions:
                if any(self._are_two_parts(word, mention[0], relation) for relation in relations):
                    mention.append(word)
                    break
            else:
                mentions.append([word])
        return mentions

    def _are_two_parts(self, first: str, second: str, relation: str) -> bool:
        parts = content_words(spoken(relation))
        if len(parts) < 2 or min(self._support(first, relation), self._support(second, relation)) < 0.4:
            return False
        nearest = [
            max(parts, key=lambda part: self._likeness.of_word(word, part)) for word in (first, second)
        ]
        return nearest[0] != nearest[1]

    def _kind_fit(self, examples: Sequence[Json]) -> float:
        """Whether the values at the end are the kind of thing that is asked for; -1 if they cannot be."""
        texts = [as_text(example) for example in examples]
        numeric = all(_NUMBER.fullmatch(text) for text in texts)
        if self._wanted == "date":
            return 0.7 if numeric and all(re.search(r"\b[12]\d{3}\b", text) for text in texts) else -1.0
        if self._wanted == "person" and texts:
            return (
                -1.0
                if numeric
                else 0.6 * (statistics.fmean(bool(_PERSONAL_NAME.fullmatch(t)) for t in texts) - 1)
            )
        return 0.0


def _assignments(table: Sequence[Sequence[float]]) -> set[tuple[int | None, ...]]:
    """Each mention serves one hop at most. Hops choose their best free mention, in every order."""
    found = set()
    for order in permutations(range(len(table))):
        chosen: list[int | None] = [None] * len(table)
        for hop in order:
            free = [at for at, support in enumerate(table[hop]) if at not in chosen and support > 0]
            chosen[hop] = max(free, key=table[hop].__getitem__, default=None)
        found.add(tuple(chosen))
    return found
