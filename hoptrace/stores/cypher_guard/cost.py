"""Limits on the size of a query, so that one which could only run out of time is refused at once."""

import re
from collections import Counter
from collections.abc import Sequence

from hoptrace.stores.cypher_guard.tokens import Token, refusal

MAX_CHARACTERS = 20_000
LIMITS = {
    "clauses": 100,
    "operators": 200,
    "nodes in patterns": 100,
    "levels of nesting": 16,
    # Planning time doubles with each of these.
    "levels of CASE": 6,
    "relationships in patterns": 16,
}
MAX_PATTERNS_AT_A_NODE = 9
MAX_RANGE_ITEMS = 10_000
# `WITH s + s AS s`, repeated, doubles each time.
MAX_EXPANDED_TOKENS = 20_000

# A whole number, or the size of a list or path that exists already, give or take a number.
BOUND = r"(?:(-?\d{1,18})|(?:size|length)\((?:[\w.]+|\w+\([\w.]+\))\)(?:[-+]\d{1,2})?)"
RANGE_ARGUMENTS = re.compile(rf"{BOUND},{BOUND}(?:,(-?[1-9]\d{{0,17}}))?", re.IGNORECASE)


class Cost:
    """What one query has used so far."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._patterns_at: Counter[str] = Counter()
        self._expanded: dict[str, int] = {}
        self._range_items = 1

    def count(self, what: str, change: int = 1) -> None:
        self._counts[what] += change
        if self._counts[what] > LIMITS[what]:
            raise refusal(f"it has over {LIMITS[what]} {what}. Simplify it, or pass values as a parameter.")

    def union(self) -> None:
        """Each part of a union is planned alone."""
        self._counts["relationships in patterns"] = 0
        self._patterns_at.clear()

    def pattern_variable(self, name: str) -> None:
        self._patterns_at[name.lower()] += 1
        if self._patterns_at[name.lower()] > MAX_PATTERNS_AT_A_NODE:
            raise refusal(f"{name} is in over {MAX_PATTERNS_AT_A_NODE} patterns. Simplify it.")

    def alias(self, name: str, expression: Sequence[Token]) -> None:
        size = sum(self._expanded.get(token.name.lower(), 1) for token in expression)
        if size > MAX_EXPANDED_TOKENS:
            raise refusal(f"{name} is built from too many copies of earlier values. Simplify it.")
        self._expanded[name.lower()] = size

    def range(self, arguments: Sequence[Token]) -> None:
        match = RANGE_ARGUMENTS.fullmatch("".join(token.text for token in arguments))
        if match is None:
            raise refusal("range() could be of any size. Give it whole numbers, or the size() of a list.")
        first, last, step = int(match[1] or 0), int(match[2] or 0), int(match[3] or 1)
        self._range_items *= abs(last - first) // abs(step) + 1
        if self._range_items > MAX_RANGE_ITEMS:
            raise refusal(f"its ranges make over {MAX_RANGE_ITEMS:,} items. Use smaller ones.")
