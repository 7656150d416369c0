"""Which document a question means, and what is left of the question to find the place in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import terms
from hoptrace.tools.search.bm25 import K1, B, Bm25, Mask, Scores, rarity, top_positive
from hoptrace.tools.search.label_match import labelled_by
from hoptrace.tools.search.versions import superseded_among, words_for_newest

OPENING = 60  # terms, within which a document says what it is and who its parties are
LONG = 3  # passages; in a shorter document there is no place to find
DOCUMENTS_COMPARED = 50
# A document is about a term that is in its label, or in most of its passages. That counts this many times
# as much as one mention. Of 0 to 3, this gave the fit its lowest loss.
ABOUT = 2
FEW = 5  # passages; to be in all of fewer says little
_CLAUSE_END = re.compile(r"(?<=[;,.?:])\s+|(?<=[，；：])")


@dataclass(frozen=True)
class DocumentMatch:
    """Each score is from 0 to 1."""

    scores: Scores  # by document: BM25 of all its text, and more for the terms that it is about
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
    scores, label, local = np.zeros(documents), np.zeros(documents), np.zeros(len(document_of))
    labelled, rarities = labelled_by(question, wanted, ledger.labels), {}
    for_newest = words_for_newest(question, ledger.words)
    for term in (term for term in wanted if term not in for_newest):
        postings, holders = bm25.postings(term), labelled[term][labelled[term] < documents]
        held, places, passages = np.unique(
            document_of[postings.numbers], return_inverse=True, return_counts=True
        )
        counts, shares = np.bincount(places, postings.counts), np.zeros(documents)
        shares[held], shares[holders] = passages / (sizes[held] + FEW), 1
        scores[held] += rarity(len(held), count) * counts * (K1 + 1) / (counts + damping[held])
        scores += ABOUT * shares * rarity(shares.sum(), count)
        label[holders] += rarity(len(holders), count)
        rarities[term] = float(rarity(len(holders) or len(held), count))
        within = rarity(passages, sizes[held]) / rarity(1, sizes[held])
        local[postings.numbers] += postings.scores * within[places]
    scores = scaled(scores * (np.bincount(document_of[allowed], minlength=documents) > 0))
    likely, superseded = top_positive(scores, DOCUMENTS_COMPARED), np.zeros(documents)
    if for_newest:
        superseded[superseded_among(likely, label, ledger)] = 1
    best = sorted(likely, key=lambda at: superseded[at] - scores[at])
    rest, topic, named = question, question, 0.0
    if best and sizes[best[0]] >= LONG:
        in_label = {term for term, holders in labelled.items() if best[0] in holders}
        naming = in_label.union(ledger.words.opening(best[0]).split()[:OPENING])
        rest = _without_naming_clauses(question, naming)
        kept = " ".join(word for word in rest.split() if not _only_names(terms(word), naming, in_label))
        topic = kept if terms(kept) else rest
        named = min(1.0, sum(rarities.get(term, 0.0) for term in sorted(naming)) / float(rarity(1, count)))
    return DocumentMatch(scores, superseded, scaled(local * allowed), best, rest, topic, named)


def scaled(scores: Scores) -> Scores:
    return scores / (scores.max(initial=0.0) or 1.0)


def _only_names(word: Sequence[str], naming: set[str], in_label: set[str]) -> bool:
    """Takes one word's terms. Those after the first are its parts, as 2019 is of FY2019."""
    return bool(word) and (word[0] in naming or (word[-1].isdecimal() and word[-1] in in_label))


def _without_naming_clauses(question: str, naming: set[str]) -> str:
    """As "In the depot lease," before "who repairs the roof?". Those words would only lead to its cover."""
    *leading, last = _CLAUSE_END.split(question.strip())
    own = [set(terms(clause)) for clause in leading]
    kept = [clause for clause, held in zip(leading, own, strict=True) if 2 * len(held & naming) < len(held)]
    return " ".join([*kept, last]) if len(kept) < len(leading) and terms(last) else question
