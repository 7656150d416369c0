"""A question, as the index sees it. Its case is never used, so lower case loses nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.names import NameUse
from hoptrace.text.names import LONGEST_NAME, is_proper
from hoptrace.text.words import STOP_WORDS, stem, terms, words
from hoptrace.tools.search.bm25 import Bm25
from hoptrace.tools.search.query_terms import query_terms

# A name in this many passages says nothing about which one comes next.
MAX_LINK_FANOUT = 200
SHORTEST_RESPELT_WORD = 5
ROOT_LETTERS = 5  # stemming keeps "director" and "directed" apart, and their first letters do not


@dataclass(frozen=True, slots=True)
class Anchor:
    """A name of the corpus that the question holds."""

    key: str
    use: NameUse
    specificity: float
    start: int  # in words
    end: int


@dataclass(frozen=True)
class Question:
    words: tuple[str, ...]
    terms: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]  # of terms that stand side by side
    vector: Vectors
    anchors: tuple[Anchor, ...]
    roots: dict[str, float]  # the weight of each word's first letters


def specificity(holders: int, passages: int) -> float:
    """1 for a name in one passage, and 0 for a name in all. A small corpus counts as a hundred
    passages, since being in three of ten says little about a name."""
    passages = max(passages, 100)
    return max(0.0, math.log(passages / max(holders, 1)) / math.log(passages))


def read_question(text: str, vector: Vectors, ledger: Ledger, bm25: Bm25) -> Question:
    typed = words(text)
    respelt = {word: near for word in typed if (near := respell(word, ledger, bm25))}
    read = [respelt.get(word, word) for word in typed]
    stems = {stem(word): stem(near) for word, near in respelt.items()}
    wanted = [stems.get(term, term) for term in query_terms(text, ledger)]
    anchors = find_anchors(read, ledger, bm25)
    subjects = {
        word
        for anchor in anchors
        if anchor.use.about and anchor.specificity > 0.5
        for word in anchor.key.split()
    }
    roots = {
        word[:ROOT_LETTERS]: min(bm25.postings(stem(word)).idf, 5.0) * (0.2 if word in subjects else 1.0)
        for word in read
        if word not in STOP_WORDS
    }
    distinct, pairs = dict.fromkeys(wanted), dict.fromkeys(pairwise(wanted))
    return Question(tuple(read), tuple(distinct), tuple(pairs), vector, anchors, roots)


def respell(word: str, ledger: Ledger, bm25: Bm25) -> str | None:
    """The word of a name that is one slip away, where the corpus lacks the word itself."""
    if len(word) < SHORTEST_RESPELT_WORD or not word.isalpha() or word in STOP_WORDS:
        return None
    if len(bm25.postings(stem(word)).numbers) or word >= "\u3040":
        return None
    near = process.extract(
        stem(word), ledger.words.starting_with(word[0]), scorer=OSA.distance, score_cutoff=2
    )
    for term, *_ in near:
        for number in (holders := bm25.postings(term).numbers)[:3]:
            about, mentioned = ledger.names.of_passage(int(number))
            # "Plant" is no slip for "Planet", which is a name here and a plain word there.
            uses = ledger.names.uses([key for key in (*about, *mentioned) if term in terms(key)], 0)
            if 2 * sum(use.passages for use in uses.values() if is_proper(use.name)) < len(holders):
                continue
            for spelling in (part for key in uses for part in key.split()):
                if stem(spelling) == term and OSA.distance(word, spelling) <= (1 if len(word) < 9 else 2):
                    return spelling
    return None


def phrases(read: Sequence[str]) -> set[str]:
    """Every run of words that could be a name."""
    return {" ".join(read[a:b]) for a, b in _ranges(read)}


def _ranges(read: Sequence[str]) -> list[tuple[int, int]]:
    return [(a, b) for a in range(len(read)) for b in range(a + 1, min(len(read), a + LONGEST_NAME) + 1)]


def find_anchors(read: Sequence[str], ledger: Ledger, bm25: Bm25) -> tuple[Anchor, ...]:
    uses = ledger.names.uses(phrases(read), MAX_LINK_FANOUT)
    anchors: list[Anchor] = []
    for start, end in sorted(_ranges(read), key=lambda span: (span[0] - span[1], span[0])):
        if (use := uses.get(key := " ".join(read[start:end]))) is None:
            continue
        around = [anchor for anchor in anchors if anchor.start <= start and end <= anchor.end]
        if any(anchor.use.about or not use.about for anchor in around):
            continue
        worth = specificity(use.passages, bm25.passages)
        if end - start == 1:  # "Film" may be a name somewhere, and a plain word everywhere else
            worth *= math.sqrt(use.passages / max(use.passages, len(bm25.postings(stem(key)).numbers)))
        anchors.append(Anchor(key, use, worth, start, end))
    return tuple(sorted(anchors, key=lambda anchor: anchor.start))
