"""The columns of a PDF table, and which words of its header stand over each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from hoptrace.ingest.formats.pdf_lines import Line, Piece

NOTE = re.compile(r"\([^()]*[^\W\d_]{2}[^()]*\)")
NO_HEADER = re.compile(
    r"\b(?:19|20)\d\d(?:–\d\d)? (?:\d\d?/\d\d?/)?(?:19|20)\d\d\b"  # periods that have run together
    r"|^(?!19|20)[$(]*\d[\d,.]{2,}\)?$|\d,\d{3} \$?\d+,\d{3}"  # the figures of a row
    r"|.{40}[a-z]{3}\.(?: [A-Z]|$)"  # sentences
)


class Extent(NamedTuple):
    left: float
    right: float


@dataclass(slots=True)
class _Heading:
    text: str
    extent: Extent
    bottom: float
    size: float
    rule: Extent | None  # the line under it


def overlap(one: Piece | Extent, other: Extent) -> float:
    """Negative for the gap between them."""
    right = one.right if one.right < other.right else other.right  # `min` and `max` take twice as long
    return right - (one.left if one.left > other.left else other.left)


def nearest(piece: Piece | Extent, columns: Sequence[Extent]) -> int:
    left, right = piece.left, piece.right
    overlaps = [
        (right if right < b else b) - (left if left > a else a) for a, b in columns
    ]  # as `overlap`, inline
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

    Figures start at `edge`. If the headers do not fit the columns, there are none, and they become notes.
    """
    headings = _headings(head)
    notes = [heading for heading in headings if NOTE.fullmatch(heading.text)]
    beside = {round(h.bottom) for h in headings if h not in notes and h.extent.right > edge}
    notes = [note for note in notes if note.extent.left < edge or round(note.bottom) not in beside]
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
    names, given = dict.fromkeys(columns, ""), columns
    in_order = _in_order(lowest, columns, edge)
    names |= {column: heading.text for column, heading in in_order.items()}
    rest = [heading for heading in lowest if heading not in in_order.values()]
    for heading in sorted(rest, key=lambda h: -overlap(h.extent, columns[nearest(h.extent, columns)])):
        under = [column for column in columns if overlap(heading.extent, column) > heading.size]
        under = under or [columns[nearest(heading.extent, columns)]]
        free = [column for column in under if not names[column]]
        if free or overlap(heading.extent, under[0]) > 0:
            names |= {column: f"{names[column]} {heading.text}".strip() for column in free or under[:1]}
        else:
            names[heading.extent] = heading.text
    is_shifted = _is_shifted(names, given, edge)
    columns = sorted(names)
    header = [names[column] for column in columns]
    bottom_row = list(header)
    upper = sorted((h for h in headings if h not in lowest), key=lambda heading: heading.bottom)
    first = next(index for index, column in enumerate(columns) if column.right > edge)
    places = [_widened(column, lowest) for column in columns]
    for tier in _tiers(upper):
        row = sorted(tier, key=lambda heading: heading.extent)
        ruled = _ruled_spans(row, columns, first) or _repeated_spans(row, columns, first, bottom_row)
        for text, span in ruled or _spans(row, places, first):
            for index in span:
                header[index] = f"{text} {header[index]}".strip()
    if is_shifted or any(map(NO_HEADER.search, header[first:])):
        return given, [], [" ".join(line.text for line in head)]
    return columns, header, list(dict.fromkeys(note.text for note in notes))


def _tiers(upper: list[_Heading]) -> list[list[_Heading]]:
    """From the lowest. A heading of one line may stand half a line over a wrapped one beside it."""
    tiers: list[list[_Heading]] = []
    for _, group in groupby(upper, lambda heading: round(heading.bottom / 2)):
        level = list(group)
        is_near = tiers and level[0].bottom - tiers[-1][0].bottom < 0.8 * level[0].size
        if is_near and all(overlap(a.extent, b.extent) < 0 for a in level for b in tiers[-1]):
            tiers[-1] += level
        else:
            tiers.append(level)
    return tiers


def _in_order(lowest: list[_Heading], columns: list[Extent], edge: float) -> dict[Extent, _Heading]:
    """A header set to the left may be nearer to the figures before it than to its own."""
    first = next(index for index, column in enumerate(columns) if column.right > edge)
    own = sorted(lowest, key=lambda heading: heading.extent)[first - len(columns) :]
    before = [Extent(-inf, -inf), *columns][first:]
    fits = len(own) == len(columns) - first and all(
        last.right - heading.size / 2 < heading.extent.left < column.right
        for heading, last, column in zip(own, before, columns[first:], strict=False)
    )
    return dict(zip(columns[first:], own, strict=True)) if fits and len(own) > 1 else {}


def _is_shifted(names: dict[Extent, str], filled: list[Extent], edge: float) -> bool:
    """A header has no figures while the figures beside it have no header."""
    columns = sorted(names)
    for one, other in pairwise(columns):
        for empty, full in ((one, other), (other, one)):
            if empty not in filled and full.right > edge and not names[full] and empty.right > edge:
                return True
    return False


def _ruled_spans(tier: list[_Heading], columns: list[Extent], first: int) -> list[tuple[str, range]]:
    """Where each heading over the figures has a line of its own under it, that line shows its columns."""
    spans = []
    for heading in tier:
        span = [own] if (own := nearest(heading.extent, columns)) < first else []
        if not span:
            rule = heading.rule
            if not rule or sum(overlap(other.extent, rule) > 0 for other in tier) > 1:
                return []
            before, after = heading.extent.left - rule.left, rule.right - heading.extent.right
            if min(before, after, abs(before - after) / 2) > heading.size:
                return []  # neither centred on the line nor at its end
            span = [at for at, c in enumerate(columns) if overlap(c, rule) > (c.right - c.left) / 2]
            if len(span) < 2 or span[0] < first:
                return []
        spans.append((heading.text, range(span[0], span[-1] + 1)))
    return spans


def _repeated_spans(
    tier: list[_Heading], columns: list[Extent], first: int, below: list[str]
) -> list[tuple[str, range]]:
    """Where the headers below repeat once under each heading, as years do under each region."""
    labels = [heading for heading in tier if nearest(heading.extent, columns) < first]
    over = tier[len(labels) :]
    for width in range((len(columns) - first) // len(over), 1, -1) if len(over) > 1 else ():
        runs = [range(at, at + width) for at in range(len(columns) - width * len(over), len(columns), width)]
        are_alike = len({tuple(below[at] for at in run) for run in runs}) == 1
        if are_alike and all(nearest(h.extent, columns) in run for h, run in zip(over, runs, strict=True)):
            alone = [range(at, at + 1) for at in (nearest(heading.extent, columns) for heading in labels)]
            return [(heading.text, span) for heading, span in zip(tier, alone + runs, strict=True)]
    return []


def _headings(head: list[Line]) -> list[_Heading]:
    """The header's cells. The lines of a wrapped cell follow each other in the file."""
    found: list[_Heading] = []
    for above, line in zip([None, *head], head, strict=False):
        reach = 1.6 if above and len(above.pieces) == len(line.pieces) == 1 else 1.4
        for piece in line.pieces:
            last = found[-1] if found else None
            text = piece.text + "-" * (line.is_broken and piece is line.pieces[-1])
            rule = _rule_under(piece, line)
            is_next = last and 0 < last.bottom - line.baseline < reach * line.size
            if last and is_next and _lines_up(piece, last) and not _is_ruled_off(last):
                last.text += text if last.text.endswith("-") else f" {text}"
                last.extent, last.bottom = columns_of([piece, last.extent])[0], line.baseline
                last.rule = rule
            else:
                found.append(_Heading(text, Extent(piece.left, piece.right), line.baseline, line.size, rule))
    return found


def _rule_under(piece: Piece, line: Line) -> Extent | None:
    """It may be drawn a column at a time: a heading alone on its line is centred on all the parts."""
    rules = [Extent(*rule) for rule in line.rules_under]
    own = [rule for rule in rules if overlap(piece, rule) > 0]
    if not own:
        return None
    whole = Extent(min(r.left for r in rules), max(r.right for r in rules))
    if len(line.pieces) == 1 and abs(sum(whole) - piece.left - piece.right) < line.size:
        return whole
    return Extent(min(r.left for r in own), max(r.right for r in own))


def _is_ruled_off(heading: _Heading) -> bool:
    """By a line that is no mere underlining."""
    return bool(heading.rule and heading.extent.left - heading.rule.left > heading.size)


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
