"""Whether a question asks for the newest version of a document, and which versions it then does not mean."""

import re
from collections.abc import Sequence
from itertools import pairwise

from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.words import Words
from hoptrace.text.words import terms, whole_terms, words
from hoptrace.tools.search.bm25 import Scores

_NEWEST = frozenset(terms("latest newest recent"))
_CURRENT = "current"


def words_for_newest(question: str, index: Words) -> set[str]:
    """The terms that ask for it. "Current" does not where the documents have it beside the same word, as in
    "current liabilities" or "rated current"."""
    read = whole_terms(question)
    asks = _CURRENT in read and not any(index.has_phrase(pair) for pair in pairwise(read) if _CURRENT in pair)
    return {term for term in read if term in _NEWEST or (asks and term == _CURRENT)}


def superseded_among(documents: Sequence[int], label: Scores, ledger: Ledger) -> list[int]:
    """Versions are documents whose names differ only in their numbers. Of each set, the one that the
    question's other words name best stays, else the one with the latest date, else the highest number."""
    versions: dict[tuple[str, ...], list[tuple[float, str, list[int], int]]] = {}
    for number, (date, title, id) in ledger.documents.dates(documents).items():
        name = id if "/" in id or "\\" in id or not title else title
        kind = tuple(words(re.sub(r"\d+", " ", name)))
        figures = [int(figure[:18]) for figure in re.findall(r"\d+", name)]
        versions.setdefault(kind, []).append((round(label[number], 6), date, figures, number))
    return [older[-1] for found in versions.values() for older in sorted(found)[:-1]]
