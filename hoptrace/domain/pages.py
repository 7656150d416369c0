"""Pages, as people write them: 12, or 3-5, 9."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby

from hoptrace.domain.errors import UsageError

_RANGE = re.compile(r"\s*(\d{1,6})(?:\s*[-–]\s*(\d{1,6}))?\s*")


def page_spans(pages: str | int, starts: Sequence[int], length: int) -> list[tuple[int, int]]:
    """The offsets of each run of pages. `starts` has each page's offset in a text of that `length`."""
    if not starts:
        raise UsageError("This document has no pages. Read it whole, or by its sections.")
    spans = []
    for part in str(pages).split(","):
        if (found := _RANGE.fullmatch(part)) is None:
            raise UsageError(f"{str(pages)[:80]!r} names no pages. Write them as 12, or as 3-5,9.")
        first, last = int(found[1]), int(found[2] or found[1])
        if not 1 <= first <= last <= len(starts):
            raise UsageError(f"This document has pages 1 to {len(starts)}, and not {part.strip()}.")
        spans.append((starts[first - 1], [*starts, length][last]))
    return spans


def page_at(starts: Sequence[int], offset: int) -> int | None:
    return bisect_right(starts, offset) or None


def written(pages: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(set(pages))), lambda pair: pair[1] - pair[0])
    ends = ((run[0][1], run[-1][1]) for run in (list(run) for _, run in runs))
    return ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in ends)
