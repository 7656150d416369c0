"""Finds the tables among a page's lines, from where their words stand."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from math import inf

from hoptrace.ingest.formats.pdf_columns import NOTE, Extent, column_headers, columns_of, nearest, overlap
from hoptrace.ingest.formats.pdf_lines import Line, Piece, RuledTable

FIGURE = re.compile(
    r"(?:[A-Z]{3} )?[$€£¥(\-−–+ ]*(?:\d(?:[\d.,']| \d{3})*|[—–-]+)[ )%$€£¥*]*(?:[A-Za-z]{1,3}\)?)?"
    r"(?: ?[⁰¹²³⁴-⁾]+)?(?: ?\([a-z]\))*|(?i:n/[am])"
)
YEAR = re.compile(r"(?:19|20)\d\d(?: ?[⁰¹²³⁴-⁾]+)?")
CLOSING_SIGN = re.compile(r"\)?%\)?|\)|pts?|bps|[⁰¹²³⁴-⁾]+")
LIST_MARK = re.compile(r"\W|\(?\w{1,3}[.)]|[\d.]+|[⁰¹²³⁴-⁾]+")
LEADER = re.compile(r"(?: ?[.…]){4,}$")
NOTE_MARK = re.compile(r"(?:\([a-z]\))+")
SENTENCE_END = re.compile(r"[a-z\d)]\.$")
MAX_LINES_BETWEEN_ROWS = 6
MAX_STUB = 150  # characters over the labels; more is text, not a header
MAX_ROW_GAP = 5  # in type sizes


@dataclass(frozen=True, slots=True)
class Grid:
    header: list[str]  # each column's whole header; empty if none stands over the figures
    rows: list[list[str]]
    notes: list[str]  # bracketed lines of the header, such as its units
    indents: Sequence[float] = ()  # of each row, in type sizes
    ruled: RuledTable | None = None  # in the place of all the rest


Parts = list[list[Line] | Grid]


def with_tables(pages: list[list[Line]]) -> list[Parts]:
    """Each page in its own order: runs of text, and tables."""
    found = [_parts(page) for page in pages]
    for index, (before, own) in enumerate(pairwise(found), 1):
        if before and isinstance(tail := before[-1], list) and _opening_header(own) == []:
            # A page break may part a header from its rows: try the two as one page.
            lift = pages[index][0].baseline + tail[-1].size * 1.5 - min(line.baseline for line in tail)
            joined = _parts([*(replace(line, baseline=line.baseline + lift) for line in tail), *pages[index]])
            kept = len(joined[0]) if isinstance(joined[0], list) else 0
            if kept < len(tail) and _opening_header(joined[bool(kept) :]):
                before[-1:] = [tail[:kept]] if kept else []
                own[:] = joined[bool(kept) :]
    return found


def _opening_header(parts: Parts) -> list[str] | None:
    """Of a table that opens the page, perhaps after the label of its first group."""
    has_label = parts and isinstance(parts[0], list) and len(parts[0]) == 1
    grids = (part for part in parts[: 2 if has_label else 1] if isinstance(part, Grid))
    return next((grid.header for grid in grids if not grid.ruled), None)


def _parts(page: list[Line]) -> Parts:
    parts: Parts = []
    for (is_ruled, is_sideways), group in groupby(page, lambda line: (bool(line.table), line.is_sideways)):
        run = list(group)
        if is_ruled:
            parts += [Grid([], [], [], ruled=line.table) for line in run]
        else:
            parts += [run] if is_sideways else _spaced_parts(run)
    return parts


def _spaced_parts(page: list[Line]) -> Parts:
    lines = [with_signs_attached(line) for line in page]
    parts: Parts = []
    done = at = 0
    while at < len(lines):
        if len(lines[at].pieces) > 1 and _figures(lines[at]):
            end, figures = _body_end(lines, at)
            start, body = _top(lines, done, at, figures)
            if grid := _grid(lines[start:body], lines[body:end], figures):
                parts += [*_with_word_tables(page[done:start]), grid]
                done = end
            at = end
        else:
            at += 1
    return [*parts, *_with_word_tables(page[done:])]


def with_signs_attached(line: Line) -> Line:
    if len(line.pieces) == 1:
        return line
    pieces: list[Piece] = []
    for piece in line.pieces:
        if pieces and (pieces[-1].text in "$€£¥" or _closes(pieces[-1], piece, line.size)):
            before = pieces.pop()
            piece = Piece(before.text + " " * piece.text.isalpha() + piece.text, before.left, piece.right)
        elif pieces and NOTE_MARK.fullmatch(piece.text) and FIGURE.fullmatch(pieces[-1].text):
            before = pieces.pop()
            piece = before._replace(text=f"{before.text} {piece.text}")
        pieces.append(piece)
    return line if len(pieces) == len(line.pieces) else replace(line, pieces=tuple(pieces))


def _closes(before: Piece, sign: Piece, size: float) -> bool:
    """A sign far from a word is the header of a column."""
    if not CLOSING_SIGN.fullmatch(sign.text):
        return False
    return sign.left - before.right < 2 * size or is_figure(before.text)


@lru_cache(maxsize=1024)  # a row is looked at several times
def is_figure(text: str) -> bool:
    return bool(FIGURE.fullmatch(text))


def _figures(line: Line) -> list[Piece]:
    """A number that opens a line of words is its label, and years head columns."""
    found = [piece for piece in line.pieces if is_figure(piece.text)]
    if len(found) < len(line.pieces):
        found = [piece for piece in found if piece is not line.pieces[0]]
    return [] if all(YEAR.fullmatch(piece.text) for piece in found) else found


def _body_end(lines: list[Line], first: int) -> tuple[int, list[Extent]]:
    """Where the rows end, and where their figures stand."""
    figures, end = columns_of(_figures(lines[first])), first + 1
    for at in range(first + 1, len(lines)):
        line, above = lines[at], lines[at - 1]
        drop = (above.baseline - line.baseline) / line.size
        if at - end > MAX_LINES_BETWEEN_ROWS or abs(drop) > MAX_ROW_GAP:
            break
        own, is_spaced = _figures(line), len(line.pieces) > 1
        is_over = not (own and is_spaced) and any(overlap(p, c) > 0 for p in line.pieces for c in figures)
        if own and (is_spaced or (is_over and drop < 2)):
            figures, end = columns_of([*figures, *own]), at + 1
        elif is_over:
            is_row = is_spaced and line.pieces[0].right < figures[0].left and not line.is_bold
            if not is_row or at > end or drop > 2:
                break
            end = at + 1
        elif at == end and drop < 1.35 and (line.text[0].islower() or drop < 0.8):
            end = at + 1  # the rest of a wrapped cell
    return end, figures


def _top(lines: list[Line], limit: int, first: int, figures: list[Extent]) -> tuple[int, int]:
    """Where the header starts, and where the body does."""
    edge, row = figures[0].left, lines[first]
    body = first
    while body > max(limit, first - MAX_LINES_BETWEEN_ROWS) and _is_label(lines[body - 1], lines[body], edge):
        body -= 1
    margin = min(line.left for line in lines[body : first + 1])
    start, top = body, max(line.baseline for line in lines[body : first + 1])
    for at in range(body - 1, limit - 1, -1):
        line = lines[at]
        heads_each_column = start == body and len(line.pieces) >= len(figures) > 2
        reach = MAX_ROW_GAP if heads_each_column else 3.5
        if line.baseline < row.baseline or line.baseline - top > reach * row.size:
            break
        is_apart = line.left < edge and line.baseline - top > 2.6 * row.size
        if start < body and (is_apart or line.size > 1.15 * max(row.size, lines[start].size)):
            break  # a title
        is_ruled_over_figures = any(
            (margin + edge) / 2 < a < line.right and b > edge for a, b in line.rules_under
        )
        if line.right < edge and not is_ruled_over_figures:
            if line.baseline > top + row.size * 1.3:
                break
            if line.baseline > top + row.size / 2:
                continue  # a header of the labels only if the header goes on above it
        elif len(line.pieces) == 1 and line.left < edge - min((edge - margin) / 4, 5 * row.size):
            is_cell = (
                line.right - line.left < (figures[-1].right - margin) / 4 and line.baseline < top + row.size
            )
            centre = (line.left + line.right) / 2
            is_over_figures = centre > max(edge - row.size, (margin + figures[-1].right) / 2 + 3 * row.size)
            if not is_cell and not (is_over_figures and line.left > (margin + edge) / 2):
                break  # prose or a title, which reaches over the labels too
        start, top = at, max(top, line.baseline)
    if (
        start == body or sum(len(line.text) for line in lines[start:body] if line.right < edge) > MAX_STUB
    ):  # with no header, what stands above is not known to be the table's
        while body < first and lines[body].baseline - row.baseline > row.size * 1.3:
            body += 1
        return body, body
    # A row in the type of the data, not of the header, is data even if it has no figure.
    while lines[start].is_bold != row.is_bold == lines[body - 1].is_bold and _is_word_row(
        lines[body - 1], edge
    ):
        body -= 1
    return start, body


def _is_word_row(line: Line, edge: float) -> bool:
    return (
        len(line.pieces) > 1
        and line.pieces[0].right < edge < line.right
        and not any(NOTE.fullmatch(p.text) or YEAR.search(p.text) for p in line.pieces[1:])
        and not NOTE.fullmatch(line.pieces[0].text)
    )


def _is_label(line: Line, below: Line, edge: float) -> bool:
    is_near = abs(line.baseline - below.baseline) < 3 * line.size
    return is_near and line.right < edge and not _figures(line) and not SENTENCE_END.search(line.text)


def _grid(head: list[Line], body: list[Line], figures: list[Extent]) -> Grid | None:
    # The last lines of a wrapped header may come after the rest, but stand no lower.
    floor = min((line.baseline for line in head), default=float("inf")) - body[0].size / 3
    head, body = [*head, *(b for b in body if b.baseline > floor)], [b for b in body if b.baseline <= floor]
    count = sum(bool(_figures(line)) for line in body)
    if count < (1 if head else 2):
        return None
    # A long label may reach under a column of figures, where its own row has none.
    words = [p for line in body if len(line.pieces) > 1 for p in line.pieces]
    margin = min(figures[0].left, words[0].left if words else figures[0].left)
    words += [line.pieces[0] for line in body if line.right < figures[0].left and line.left < margin]
    labels = [p for line in body for p in line.pieces if p.right < figures[0].left]
    apart = [p for p in words if all(overlap(p, column) <= 0 for column in figures)]
    text_columns = columns_of(apart)
    if labels and not any(column.right < figures[0].left for column in text_columns):
        text_columns += columns_of(labels)
    columns = sorted([*figures, *text_columns])
    if len(columns) < 2:
        return None
    columns, header, notes = column_headers(head, columns, figures[0].left)
    # Where the labels stand on the right, that of the first group is no header.
    named = [column for column, name in zip(columns, header, strict=False) if name]
    is_label = len(named) == 1 < len(figures) and named[0].left > figures[-1].right
    if is_label or (named and any(_shares_a_column(line, figures) for line in body)):
        header, notes = [], [" ".join(line.text for line in head)]
    while len(body) > 1 and NOTE.fullmatch(body[0].text):  # the units, under the header
        notes.append(body.pop(0).text)
    rows, indents = map(list, zip(*rows_of(body, columns, figures[0].left), strict=True))
    _tell_repeated_labels_apart(rows)
    return Grid(header if any(header) else [], rows, notes, indents)


def _shares_a_column(line: Line, figures: list[Extent]) -> bool:
    """Whether two of its figures fall in one column, which must then be two."""
    own = [bisect(figures, (p.right, inf)) for p in _figures(line) if p.text[-1] not in "—–-"]
    return len(set(own)) < len(own)


def rows_of(body: list[Line], columns: list[Extent], edge: float) -> list[tuple[list[str], float]]:
    """The cells of each row, and its indent in type sizes."""
    levels: list[list[Line]] = []
    for line in sorted(body, key=lambda line: -line.baseline):
        if levels and levels[-1][-1].baseline - line.baseline < line.size * 0.75:
            levels[-1].append(line)
        else:
            levels.append([line])
    rows: list[list[str]] = []
    indents: list[float] = []
    above: Line | None = None
    has_figures = False
    for level in levels:
        cells = [""] * len(columns)
        for line in level:
            for piece in line.pieces:
                column = 0 if piece.left < columns[0].right else nearest(piece, columns)
                cells[column] = joined(cells[column], LEADER.sub("", piece.text) + "-" * line.is_broken)
        own, opening = any(map(_figures, level)), min(level, key=lambda line: line.left)
        if above and not (own and has_figures) and _wraps(above, opening, cells, has_figures, edge):
            rows[-1] = [joined(*pair) for pair in zip(rows[-1], cells, strict=True)]
            has_figures |= own
        else:
            rows.append(cells)
            indents.append(opening.left / body[0].size)
            has_figures = own
        above = level[-1]
    return list(zip(rows, indents, strict=True))


def _tell_repeated_labels_apart(rows: list[list[str]]) -> None:
    """A row is read alone. So a ratio names the row above it, and a change the two dated rows around it."""
    labels = [row[0] for row in rows]
    counts = Counter(labels)
    dated = [at for at, row in enumerate(rows) if YEAR.search(row[0]) and any(row[1:])]
    for start, end in pairwise(dated):
        between = rows[start + 1 : end]
        is_one_series = labels[start].split()[0] == labels[end].split()[0]
        if (
            is_one_series
            and all(any(row[1:]) for row in between)
            and any(counts[row[0]] > 1 for row in between)
        ):
            for row in between:
                row[0] = f"{row[0]} ({labels[start]} → {labels[end]})"
    for above, row in pairwise(rows):
        if row[0] and counts[row[0]] > 1 and _is_ratio(row) and any(above[1:]) and not _is_ratio(above):
            row[0] = f"{above[0]} > {row[0]}"


def _is_ratio(row: list[str]) -> bool:
    return any(row[1:]) and all("%" in cell for cell in row[1:] if cell)


def _wraps(above: Line, below: Line, cells: list[str], has_figures: bool, edge: float) -> bool:
    if above.baseline - below.baseline > 1.45 * below.size or above.text.endswith(":"):
        return False
    if not cells[0] or (below.text[0].islower() and (not has_figures or below.text.split()[0].islower())):
        return True
    next_word = (len(below.text.split()[0]) * 0.6 + 3) * below.size
    return not has_figures and above.is_bold <= below.is_bold and edge - above.right < next_word


def joined(first: str, second: str) -> str:
    if not first:
        return second.strip()
    return first + second if re.search(r"\w-$", first) else f"{first} {second}".strip()


def _with_word_tables(lines: list[Line]) -> Iterator[list[Line] | Grid]:
    """Tables with no figures: three or more lines of short pieces, which line up."""
    text: list[Line] = []
    for is_spaced, group in groupby(lines, lambda line: len(line.pieces) > 1):
        run = list(group)
        pieces = [piece for line in run for piece in line.pieces] if is_spaced and len(run) > 2 else []
        columns = columns_of(pieces)
        is_list = len(columns) == 2 and all(LIST_MARK.fullmatch(line.pieces[0].text) for line in run)
        is_short = sum(len(piece.text) for piece in pieces) < 30 * len(pieces)
        if is_short and not is_list and len(columns) == max(len(line.pieces) for line in run):
            rows = [row for row, _ in rows_of(run, columns, float("inf"))]
            has_header = len(columns) > 2 or run[0].is_bold > run[1].is_bold
            yield from [text] if text else []
            yield Grid(rows.pop(0) if has_header and len(rows) > 1 else [], rows, [])
            text = []
        else:
            text += run
    yield from [text] if text else []
