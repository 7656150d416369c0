"""The columns of a PDF table, and which words of its header stand over each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from hoptrace.ingest.formats.pdf_lines import Line, Piece

NOTE = re.compile(r"\([^()]*[^\W\d_]{2}[^()]*\)")


class Extent(NamedTuple):
    left: float
    right: float


@dataclass(slots=True)
class _Heading:
    text: str
    extent: Extent
    bottom: float
    size: float


def overlap(one: Piece | Extent, other: Extent) -> float:
    """Negative for the gap between them."""
    right = one.right if one.right < other.right else other.right  # `min` and `max` take twice as long
    return right - (one.left if one.left > other.left else other.left)


def nearest(piece: Piece | Extent, columns: Sequence[Extent]) -> int:
    overlaps = [overlap(piece, column) for column in columns]
    return overlaps.index(max(overlaps))


def columns_of(pieces: Iterable[Piece | Extent]) -> list[Extent]:
    columns: list[Extent] = []
    for left, right in sorted((piece.left, piece.right) for piece in pieces):
        if columns and left < columns[-1].right:
            columns[-1] = Extent(columns[-1].left, max(right, columns[-1].right))
        else:
            columns.append(Extent(left, right))
    return columns


def column_headers(
    head: list[Line], columns: list[Extent], edge: float
) -> tuple[list[Extent], list[str], list[str]]:
    """The columns, with any that only the header shows, their headers, and notes on them all.

    Figures start at `edge`.
    """
    headings = _headings(head)
    notes = [heading for heading in headings if NOTE.fullmatch(heading.text)]
    if len({note.text for note in notes}) > len({round(note.bottom) for note in notes}):
        notes = []  # side by side, each is about its own columns
    headings = [heading for heading in headings if heading not in notes]
    lowest = [
        heading
        for heading in headings
        if not any(
            o.bottom < heading.bottom - o.size / 2 and overlap(o.extent, heading.extent) > 0 for o in headings
        )
    ]
    # A short heading may stand over the gap between the two below it.
    floor = min((heading.bottom for heading in lowest), default=0)
    claimed = {nearest(h.extent, columns) for h in lowest if h.bottom < floor + h.size / 2}
    lowest = [h for h in lowest if h.bottom < floor + h.size / 2 or nearest(h.extent, columns) not in claimed]
    names = dict.fromkeys(columns, "")
    for heading in sorted(lowest, key=lambda h: -overlap(h.extent, columns[nearest(h.extent, columns)])):
        under = [column for column in columns if overlap(heading.extent, column) > heading.size]
        under = under or [columns[nearest(heading.extent, columns)]]
        free = [column for column in under if not names[column]]
        if free or overlap(heading.extent, under[0]) > 0:
            names |= {column: f"{names[column]} {heading.text}".strip() for column in free or under[:1]}
        else:
            names[heading.extent] = heading.text
    columns = sorted(names)
    header = [names[column] for column in columns]
    upper = sorted((h for h in headings if h not in lowest), key=lambda heading: heading.bottom)
    first = next(index for index, column in enumerate(columns) if column.right > edge)
    places = [_widened(column, lowest) for column in columns]
    for _, tier in groupby(upper, lambda heading: round(heading.bottom / 2)):
        for text, span in _spans(sorted(tier, key=lambda heading: heading.extent), places, first):
            for index in span:
                header[index] = f"{text} {header[index]}".strip()
    return columns, header, list(dict.fromkeys(note.text for note in notes))


def _headings(head: list[Line]) -> list[_Heading]:
    """The header's cells. The lines of a wrapped cell follow each other in the file."""
    found: list[_Heading] = []
    for line in head:
        for piece in line.pieces:
            last = found[-1] if found else None
            text = piece.text + "-" * (line.is_broken and piece is line.pieces[-1])
            if last and 0 < last.bottom - line.baseline < 1.4 * line.size and _lines_up(piece, last):
                last.text += text if last.text.endswith("-") else f" {text}"
                last.extent, last.bottom = columns_of([piece, last.extent])[0], line.baseline
            else:
                found.append(_Heading(text, Extent(piece.left, piece.right), line.baseline, line.size))
    return found


def _lines_up(piece: Piece, heading: _Heading) -> bool:
    left, right = piece.left - heading.extent.left, piece.right - heading.extent.right
    return min(abs(left), abs(right), abs(left + right) / 2) < heading.size / 3


def _widened(column: Extent, lowest: list[_Heading]) -> Extent:
    """Figures are set to the right, and a header in the middle: together they show the column's width."""
    for heading in lowest:
        left, right = heading.extent
        if overlap(heading.extent, column) > -heading.size:
            return Extent(min(column.left, left - max(column.right - right, 0)), max(column.right, right))
    return column


def _spans(tier: list[_Heading], columns: list[Extent], first: int) -> Iterable[tuple[str, range]]:
    """Each heading covers the widest run of columns that it is centred on, or else that it starts."""
    free = 0
    for heading, following in zip(tier, [*tier[1:], None], strict=True):
        left, right = heading.extent
        own = nearest(heading.extent, columns)
        stop = max(nearest(following.extent, columns), own + 1) if following else len(columns)
        span = range(own, own + 1)
        if own >= first:
            runs = [range(a, b + 1) for a in range(max(free, first), own + 1) for b in range(own, stop)]
            errors = {
                run: abs(columns[run[0]].left + columns[run[-1]].right - left - right) / 2 for run in runs
            }
            centred = [run for run in runs if errors[run] < 1.6 * heading.size]
            if centred:
                span = max(centred, key=lambda run: (len(run), -errors[run]))
            elif abs(columns[own].left - left) < heading.size:
                span = range(own, stop)
            elif runs:
                span = min(runs, key=errors.__getitem__)
        free = span.stop
        yield heading.text, span
