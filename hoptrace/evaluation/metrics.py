"""Scores, as the multi-hop benchmarks define them."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from hoptrace.domain.documents import Passage, Span
from hoptrace.evaluation.evidence import Evidence
from hoptrace.text.words import UNSPACED, padded

RESAMPLES = 1000
CHARACTERS = 6000
LONG_REFERENCE = 10  # tokens; more is a sentence, of which a short answer is only a part
NUMBER = re.compile(r"(?:(?<![\w%])[-−])?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
VERDICT = re.compile(r"\W*(yes|no)\s*(?:[,:;!]|\.(?!\s*\d)|$)", re.IGNORECASE)


def tokens(text: str) -> list[str]:
    """Lower case, with no punctuation or articles. In Chinese each character is a token."""
    kept = (
        c for c in text.lower() if c not in string.punctuation and not unicodedata.category(c).startswith("P")
    )
    spaced = re.sub(f"([{UNSPACED}])", r" \1 ", "".join(kept))
    return [token for token in spaced.split() if token not in ("a", "an", "the")]


def exact_match(given: str | None, references: Sequence[str]) -> float:
    return float(given is not None and any(tokens(given) == tokens(reference) for reference in references))


def f1(given: str | None, references: Sequence[str]) -> float:
    """The maximum token F1 over the references. Yes/no answers get no partial credit."""
    best, ours = 0.0, tokens(given or "")
    for theirs in map(tokens, references):
        shared = sum((Counter(ours) & Counter(theirs)).values())
        if shared and (ours == theirs or not {" ".join(ours), " ".join(theirs)} & {"yes", "no"}):
            best = max(best, 2 * shared / (len(ours) + len(theirs)))
    return best


def hits_at_1(given: str | None, answer_set: Sequence[str]) -> float:
    return exact_match(given and given.split("; ")[0], answer_set)


def set_f1(given: str | None, answer_set: Sequence[str]) -> float:
    ours, theirs = (
        {" ".join(tokens(item)) for item in items} for items in ((given or "").split("; "), answer_set)
    )
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def holds(text: str, references: Sequence[str]) -> float:
    """Whether `text` contains a reference, as whole words."""
    return float(any(padded(reference) in padded(text) for reference in references))


def is_right(short: str, references: Sequence[str]) -> bool:
    """Whether a short answer says what a reference says. With no reference, none does."""
    if tokens(short) in (["yes"], ["no"]):
        return tokens(short)[0] in map(verdict, references)
    return any(_agrees(short, reference) for reference in references)


def verdict(reference: str) -> str | None:
    """The yes or no that a reference is, or that it opens with before its reasons."""
    return match[1].lower() if (match := VERDICT.match(reference)) else None


def _agrees(short: str, reference: str) -> bool:
    ours, theirs = tokens(short), tokens(reference)
    if (ours == theirs or f1(short, [reference]) >= 0.5) and _numbers(short) == _numbers(reference):
        return True
    lies_within = bool(ours) and f" {' '.join(ours)} " in f" {' '.join(theirs)} "
    return len(theirs) > LONG_REFERENCE and lies_within and _numbers(short) <= _numbers(reference)


def _numbers(text: str) -> set[Decimal]:
    return {Decimal(number.replace(",", "").replace("−", "-")) for number in NUMBER.findall(text)}


def evidence_found(
    ranked: Sequence[Passage],
    evidence: Sequence[Evidence],
    supporting: Sequence[str],
    characters: int = CHARACTERS,
) -> float:
    """The share of the evidence, or else of the supporting documents, in the first passages that fit."""
    shown = []
    for passage in ranked:
        characters -= len(passage.text)
        if characters < 0:
            break
        shown.append(passage)
    if not evidence:
        return recall([passage.document_id for passage in shown], supporting, len(shown))
    return sum(
        any(_covered(span, shown) >= 0.5 for span in item.spans)
        or any(_covered(row, [passage]) == 1 for row in item.rows for passage in shown)
        or any((passage.document_id, passage.page) in item.pages for passage in shown)
        for item in evidence
    ) / len(evidence)


def _covered(span: Span, passages: Sequence[Passage]) -> float:
    """The share of the span that they show. What two of them show counts once."""
    covered, reached = 0, span.start
    for start, end in sorted((p.start, p.end) for p in passages if p.document_id == span.document_id):
        if (more := min(end, span.end) - max(start, reached)) > 0:
            covered, reached = covered + more, min(end, span.end)
    return covered / (span.end - span.start)


def recall(ranked: Sequence[str], supporting: Sequence[str], k: int) -> float:
    return len(set(ranked[:k]) & set(supporting)) / len(set(supporting))


def bootstrap_interval(values: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the mean, seeded."""
    samples = np.random.default_rng(0).choice(np.array(values), (RESAMPLES, len(values)))
    low, high = np.percentile(samples.mean(axis=1), [2.5, 97.5])
    return float(low), float(high)
