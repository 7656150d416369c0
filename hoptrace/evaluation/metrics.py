"""Scores, as the multi-hop benchmarks define them."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from hoptrace.text.words import UNSPACED, padded

RESAMPLES = 1000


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


def recall(ranked: Sequence[str], supporting: Sequence[str], k: int) -> float:
    return len(set(ranked[:k]) & set(supporting)) / len(set(supporting))


def bootstrap_interval(values: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the mean, seeded."""
    samples = np.random.default_rng(0).choice(np.array(values), (RESAMPLES, len(values)))
    low, high = np.percentile(samples.mean(axis=1), [2.5, 97.5])
    return float(low), float(high)
