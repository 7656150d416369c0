"""Finds indexed text among the letters of its page. In doubt it marks nothing.

Reading mends broken words, drops running heads and rewrites rows, so offsets do not carry over. Both
sides are compared by their letters and digits alone, and text that repeats is told apart by its neighbours.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from os.path import commonprefix

from hoptrace.ingest.pages.drawing import Box, Letter

CONTEXT = 400  # letters on each side that may tell repeats apart
SHORTEST_PART = 12  # letters; less of a quote could be anywhere
LEAD = 4  # letters; neighbours agree in fewer by chance
MOST_REPEATS = 200


class _Bare:
    """The letters and digits of a text, each with its place in that text."""

    def __init__(self, characters: Sequence[str]) -> None:
        kept = [(at, plain) for at, written in enumerate(characters) for plain in _plain(written)]
        self.places = [at for at, _ in kept]
        self.text = "".join(plain for _, plain in kept)

    def find(self, wanted: str, edges: tuple[bool, bool]) -> list[int]:
        """`edges` says at which of its ends a word must end too, so that 12 is not found in 3125."""
        starts = (match.start() for match in re.finditer(f"(?={re.escape(wanted)})", self.text))
        return [
            at
            for at in starts
            if (not edges[0] or self.is_edge(at)) and (not edges[1] or self.is_edge(at + len(wanted)))
        ]

    def is_edge(self, at: int) -> bool:
        if not 0 < at < len(self.text) or self.places[at] - self.places[at - 1] > 1:
            return True
        pair = self.text[at - 1 : at + 1]
        return not (pair.isascii() and (pair.isalpha() or pair.isdigit()))


class PageMarks:
    """`text` is what was indexed of the page, with each row of a table as its bare cells."""

    def __init__(self, text: str, letters: Sequence[Letter]) -> None:
        self._text, self._letters = text, letters
        self._read, self._shown = _Bare(text), _Bare([letter.text for letter in letters])

    def find(self, start: int, end: int) -> tuple[list[Box], bool]:
        """The boxes of `text[start:end]`, and whether all of it was found."""
        first, last = (bisect_left(self._read.places, at) for at in (start, end))
        if first == last:
            return [], True
        runs = self._runs(first, last, is_part=False)
        found = sum(stop - at for at, stop in runs)
        if found * 2 < last - first:
            return [], False
        before = self._text[start : self._read.places[first]]
        after = self._text[self._read.places[last - 1] + 1 : end]
        shown: list[int] = []
        for at, stop in runs:
            opening, closing = self._shown.places[at], self._shown.places[stop - 1]
            shown += range(self._over(opening, before[::-1], -1), self._over(closing, after, 1) + 1)
        boxes = [self._letters[at].box for at in shown if self._letters[at].text.strip()]
        uncropped = [box for box in boxes if min(box.right, box.bottom) > 0 and max(box.left, box.top) < 1]
        return _lines(uncropped), found == last - first and uncropped == boxes

    def _runs(self, first: int, last: int, is_part: bool = True) -> list[tuple[int, int]]:
        """The page may hold the text in parts, as around a footnote's mark or a label that wraps."""
        if (at := self._place(first, last, is_part)) is not None:
            return [(at, at + last - first)]
        cuts = [at for at in range(first + SHORTEST_PART, last - SHORTEST_PART + 1) if self._read.is_edge(at)]
        if not cuts:
            return []
        cut = min(cuts, key=lambda at: abs(2 * at - first - last))
        return self._runs(first, cut) + self._runs(cut, last)

    def _place(self, first: int, last: int, is_part: bool) -> int | None:
        read, shown = self._read, self._shown
        wanted, edges = read.text[first:last], (read.is_edge(first), read.is_edge(last))
        ours, theirs = read.find(wanted, edges), shown.find(wanted, edges)
        if not theirs or max(len(ours), len(theirs)) > MOST_REPEATS:
            return None

        def agreement(own: int, other: int) -> int:
            before = [
                side.text[max(0, at - CONTEXT) : at][::-1] for side, at in ((read, own), (shown, other))
            ]
            after = [side.text[at + len(wanted) :][:CONTEXT] for side, at in ((read, own), (shown, other))]
            return len(commonprefix(before)) + len(commonprefix(after))  # noqa: RUF071

        # Each must be the other's best match, with no tie. A part needs its neighbours even with no rival.
        best = max(theirs, key=lambda other: agreement(first, other))
        rivals = [agreement(first, other) for other in theirs if other != best]
        rivals += [agreement(own, best) for own in ours if own != first]
        agreed = agreement(first, best)
        is_sure = agreed >= max(rivals, default=0) + LEAD if rivals or is_part else True
        return best if is_sure and agreed + len(wanted) >= min(SHORTEST_PART, len(read.text)) else None

    def _over(self, at: int, signs: str, step: int) -> int:
        """Takes in the brackets and stops with which the text opens or closes."""
        for sign in "".join(signs.split()):
            near = range(at + step, at + 4 * step, step)
            inked = (n for n in near if 0 <= n < len(self._letters) and self._letters[n].text.strip())
            if (beside := next(inked, None)) is None or self._letters[beside].text != sign:
                break
            at = beside
        return at


def _plain(written: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", written).casefold()))


def _lines(boxes: Sequence[Box]) -> list[Box]:
    """One box for each run of letters on a line."""
    lines: list[Box] = []
    for box in boxes:
        if lines and _goes_on(last := lines[-1], box):
            lines[-1] = Box(*map(min, last[:2], box[:2]), *map(max, last[2:], box[2:]))
        else:
            lines.append(box)
    return lines


def _goes_on(line: Box, box: Box) -> bool:
    height, width = box.bottom - box.top, box.right - box.left
    shared_height = min(line.bottom, box.bottom) - max(line.top, box.top)
    shared_width = min(line.right, box.right) - max(line.left, box.left)
    is_beside = shared_height > height / 2 and line.bottom - line.top < height * 2
    # On a page that is turned, lines run up or down.
    is_below = line.right - line.left < width * 1.2 and shared_width > width * 0.9 and width > height
    return is_beside or (is_below and shared_height > -width)
