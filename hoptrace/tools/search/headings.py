"""How fully a question names the section that a passage stands in, as "the balance sheet" does."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hoptrace.text.words import terms, whole_terms
from hoptrace.tools.search.bm25 import Bm25, Scores

# The rarity of an ordinary word. It is added to each heading's own, so that one common word is no full match.
ORDINARY = 3.0


def headings_named(question: str, paths: Sequence[str], bm25: Bm25) -> Scores:
    """For each path of headings, from 0 to 1: the largest share of one heading that the question holds."""
    asked = set(terms(question))

    @cache
    def share(heading: str) -> float:
        if asked.isdisjoint(own := dict.fromkeys(whole_terms(heading))):
            return 0.0
        rarities = {term: bm25.idf(term) for term in own}
        return sum(rarities[term] for term in own if term in asked) / (sum(rarities.values()) + ORDINARY)

    return np.array([max(map(share, path.split(" > "))) for path in paths])
