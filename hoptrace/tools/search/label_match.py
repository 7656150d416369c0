"""Which documents are called by a word of the question. A file's name often runs its words together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from hoptrace.stores.ledger.labels import Labels
from hoptrace.stores.ledger.words import Numbers
from hoptrace.text.words import STOP_WORDS, stem, terms, words

MOST_JOINED = 4  # words


def labelled_by(question: str, wanted: Sequence[str], labels: Labels) -> dict[str, Numbers]:
    """For each of the `wanted` terms, the row numbers of the documents whose label has it."""
    spellings = defaultdict(set, {term: {term} for term in wanted})
    for joined, parts in _joined(words(question)):
        for term in terms(parts):
            spellings[term].add(stem(joined))
    for number in filter(str.isdecimal, wanted):
        for joined in labels.number_and_letters(number):  # as in 2023q2
            spellings[number].add(joined)
            spellings[joined.removeprefix(number)].add(joined)
    holders = labels.holding(set().union(*spellings.values()))
    nobody = np.zeros(0, np.int64)
    return {
        term: np.unique(np.concatenate([holders.get(spelling, nobody) for spelling in spellings[term]]))
        for term in wanted
    }


def _joined(read: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each way to write some neighbouring words as one, and those words: "best buy" as bestbuy."""
    for start in range(len(read)):
        for end in range(start + 2, min(len(read), start + MOST_JOINED) + 1):
            if STOP_WORDS.isdisjoint((read[start], read[end - 1])):  # "in form" is not "inform"
                yield "".join(read[start:end]), " ".join(read[start:end])
    for word, number in pairwise(read):
        if re.fullmatch(r"\d\d?", number) and word not in STOP_WORDS:  # "version 2" as v2
            yield word[0] + number, number
