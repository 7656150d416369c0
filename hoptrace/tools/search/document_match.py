"""Which document a question means, and what is left of the question to find the place in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import terms, words
from hoptrace.tools.search.bm25 import K1, B, Bm25, Mask, Scores, rarity, top

OPENING = 60  # terms, within which a document says what it is and who its parties are
LONG = 3  # passages; in a shorter document there is no place to find
DOCUMENTS_COMPARED = 50
_CLAUSE_END = re.compile(r"(?<=[;,.?:])\s+|(?<=[，；：])")
_ASKS_FOR_NEWEST = frozenset(terms("latest newest recent current"))


@dataclass(frozen=True)
class DocumentMatch:
    """Each score is from 0 to 1."""

    text: Scores  # by document: BM25 of all its text
    label: Scores  # by document: the same, of its name, folders, title, date and metadata
    superseded: Scores  # by document: the question asks for the newest, and it is not
    local: Scores  # by passage: BM25 of the terms that tell it from the rest of its document
    best: list[int]  # the likeliest documents, the first of them first
    rest: str  # the question without the clauses that only name the likeliest document
    topic: str  # and without any word of that document's label or opening
    named: float  # how clearly those words pick the document out


def match_documents(
    question: str, wanted: Sequence[str], ledger: Ledger, bm25: Bm25, allowed: Mask
) -> DocumentMatch:
    sizes, lengths, document_of = bm25.document_sizes, bm25.document_lengths, bm25.document_of
    count, documents = int((sizes > 0).sum()), len(sizes)
    damping = K1 * (1 - B + B * lengths * count / max(1.0, lengths.sum()))
    text, label, local = np.zeros(documents), np.zeros(documents), np.zeros(len(document_of))
    labelled, rarities = {}, {}
    for term in wanted:
        postings, holders = bm25.postings(term), ledger.labels.holding(term)
        labelled[term] = holders = holders[holders < documents]
        label[holders] += rarity(len(holders), count)
        owners = document_of[postings.numbers]
        held, places, passages = np.unique(owners, return_inverse=True, return_counts=True)
        rarities[term] = float(rarity(len(holders) or len(held), count))
        counts = np.bincount(places, postings.counts)
        if term not in _ASKS_FOR_NEWEST:
            text[held] += rarity(len(held), count) * counts * (K1 + 1) / (counts + damping[held])
        within = rarity(passages, sizes[held]) / rarity(1, sizes[held])
        local[postings.numbers] += postings.scores * within[places]
    is_open = np.bincount(document_of[allowed], minlength=documents) > 0
    # A label counts in the unit of the text, so that one stray word in a name does not decide.
    unit = max(float((text * is_open).max()), float((label * is_open).max())) or 1.0
    text, label = scaled(text * is_open), label * is_open / unit
    likely = [int(at) for at in top(text + label, DOCUMENTS_COMPARED) if text[at] + label[at] > 0]
    superseded = np.zeros(documents)
    if not _ASKS_FOR_NEWEST.isdisjoint(wanted):
        superseded[_superseded(ledger, likely, label)] = 1
    best = sorted(likely, key=lambda at: superseded[at] - text[at] - label[at])
    rest, topic, named = question, question, 0.0
    if best and sizes[best[0]] >= LONG:
        in_label = {term for term, holders in labelled.items() if best[0] in holders}
        naming = in_label.union(ledger.words.opening(best[0]).split()[:OPENING])
        rest = _without_naming_clauses(question, naming)
        kept = " ".join(
            word for word in rest.split() if not terms(word) or not naming.issuperset(terms(word)[:1])
        )
        topic = kept if terms(kept) else rest
        named = min(1.0, sum(rarities.get(term, 0.0) for term in sorted(naming)) / float(rarity(1, count)))
    return DocumentMatch(text, label, superseded, scaled(local * allowed), best, rest, topic, named)


def scaled(scores: Scores) -> Scores:
    return scores / (scores.max(initial=0.0) or 1.0)


def _superseded(ledger: Ledger, likely: Sequence[int], label: Scores) -> list[int]:
    """Versions are documents whose names differ only in their numbers. Of each set, the one that the
    question's other words name best stays, else the one with the latest date, else the highest number."""
    versions: dict[tuple[str, ...], list[tuple[object, ...]]] = {}
    for number, (date, title, id) in ledger.documents.dates(likely).items():
        name = id if "/" in id or "\\" in id or not title else title
        kind = tuple(words(re.sub(r"\d+", " ", name)))
        figures = [int(figure[:18]) for figure in re.findall(r"\d+", name)]
        versions.setdefault(kind, []).append((round(label[number], 6), date, figures, number))
    return [int(str(older[-1])) for found in versions.values() for older in sorted(found)[:-1]]


def _without_naming_clauses(question: str, naming: set[str]) -> str:
    """As "In the depot lease," before "who repairs the roof?". Those words would only lead to its cover."""
    *leading, last = _CLAUSE_END.split(question.strip())
    own = [set(terms(clause)) for clause in leading]
    kept = [clause for clause, held in zip(leading, own, strict=True) if 2 * len(held & naming) < len(held)]
    return " ".join([*kept, last]) if len(kept) < len(leading) and terms(last) else question
