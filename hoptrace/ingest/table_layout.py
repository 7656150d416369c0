"""A grid of cells as tables whose rows can each be read and cited alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from hoptrace.domain.tables import Cell
from hoptrace.ingest.cell_values import CURRENCY, figure, typed_columns
from hoptrace.ingest.table_headers import (
    NO_FIGURE,
    YEAR,
    Row,
    column_names,
    count_header_rows,
    count_titles,
    figure_columns,
    filled,
    is_amount,
    is_bracketed,
)
from hoptrace.ingest.text_file import one_line

INDENT = 0.3  # type sizes
BLANK = Cell("")
OPENING_SIGN = re.compile(rf"{CURRENCY} ?\(?|\(")
CLOSING_SIGN = re.compile(rf"[)%]{{1,2}}|{CURRENCY}")
REFERENCE = re.compile(r" \([^()]+ \d+\)$")
TOTAL = re.compile(r"(?:sub-?|grand )?total\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Line:
    number: int  # of its row in the grid
    text: str
    cells: tuple[Cell, ...] = ()  # none in a note, or in a group's label that has no rows under it
    label: str = ""


@dataclass(frozen=True, slots=True)
class Layout:
    start: int  # the row of the grid at which it starts
    header_rows: tuple[int, ...]
    titles: tuple[str, ...]
    columns: tuple[str, ...]
    lines: tuple[Line, ...]


def lay_out(
    grid: Iterable[Sequence[Cell]],
    header_rows: int | None = None,
    *,
    is_exact: bool = False,
    indents: Sequence[float] = (),
) -> Iterator[Layout]:
    """One table, or more where a new header stands among the rows.

    `header_rows` is the least there are or, if `is_exact`, all that the first table has.
    `indents` gives where each row starts, in type sizes.
    """
    numbers, rows = _tidy(grid)
    if not rows:
        return
    marked = sum(number < (header_rows or 0) for number in numbers)
    start = 0
    while start < len(rows):
        top = rows[start : start + 100]
        is_given = is_exact and start == 0
        titles = 0 if is_given and marked else count_titles(top)
        known = min(max(marked - start - titles, 0), len(top) - titles - 1)
        depth = known if is_given or header_rows == 0 else count_header_rows(top[titles:], known)
        first = start + titles + depth
        header = rows[start + titles : first]
        end = _next_header(rows, first, header)
        repeats = [[cell.text for cell in row] for row in header]
        kept = [at for at in range(first, end) if [cell.text for cell in rows[at]] not in repeats] or [first]
        body = [rows[at] for at in kept]
        names = column_names(header, body)
        groups = _group_rows(body, names)
        names, body = _joined_columns(names, body, groups)
        lines = _lines([numbers[at] for at in kept], names, body, groups, indents)
        said = tuple(" ".join(row[at].text for at in filled(row)) for row in top[:titles])
        yield Layout(numbers[start], tuple(numbers[start + titles : first]), said, tuple(names), tuple(lines))
        start = end


def _tidy(grid: Iterable[Sequence[Cell]]) -> tuple[list[int], list[Row]]:
    """The rows and columns that hold anything, with each cell on one line, and the rows' numbers."""
    changed: dict[int, tuple[Cell, Cell]] = {}  # by identity, so that a merged cell stays one

    def tidy(cell: Cell) -> Cell:
        if (text := one_line(cell.text)) == cell.text:
            return cell
        return changed.setdefault(id(cell), (cell, Cell(text, cell.value)))[1]

    rows = {number: row for number, cells in enumerate(grid) if filled(row := list(map(tidy, cells)))}
    used = sorted({at for row in rows.values() for at in filled(row)})
    return list(rows), [[row[at] if at < len(row) else BLANK for at in used] for row in rows.values()]


def _next_header(rows: Sequence[Row], first: int, header: Sequence[Row]) -> int:
    """A row of words or years over the figures, with no label of its own, heads another table."""
    figures = figure_columns(rows[first : first + 100]) if header else set()
    if len(figures) < 2:
        return len(rows)
    seen = [[cell.text for cell in row] for row in header]
    corner = header[-1][0].text
    for at in range(first + 1, len(rows) - 1):
        row = rows[at]
        if (row[0].text in ("", corner) or is_bracketed(row[0].text)) and len(figures & {*filled(row)}) > 1:
            texts = [cell.text for cell in row]
            worded = sum(not NO_FIGURE.fullmatch(texts[column]) for column in figures)
            if worded > 1 and texts not in seen and not any(map(is_amount, texts)):
                return at
    return len(rows)


def _group_rows(body: Sequence[Row], names: Sequence[str]) -> dict[int, str]:
    """Rows that are a label for those under them, as against records whose other cells are empty."""
    if len(names) < 2:
        return {}
    lone = {number: places[0] for number, row in enumerate(body) if len(places := filled(row)) == 1}
    if not lone:
        return {}
    figures = figure_columns(body)
    is_statement = bool(figures) and (
        not names[0]
        or is_bracketed(names[0])
        or all(YEAR.search(names[at]) for at in figures)
        or (0 in lone and (len(lone) > 1 or any(TOTAL.match(row[0].text) for row in body)))
    )
    # Where many figures are missing, one row with none is a record too.
    blanks = sum(not row[at].text for row in body for at in figures)
    is_statement &= len(lone) > 1 or 0 in lone or blanks - len(figures) < len(body) * len(figures) / 5
    groups = {}
    for number, at in lone.items():
        cell = body[number][at]
        is_merged = at + 1 < len(names) and body[number][at + 1] is cell
        is_carried = number > 0 and body[number - 1][at] is cell
        stands_apart = at in figures if at else is_statement or cell.text.endswith(":")
        if (is_merged or stands_apart) and not (
            is_carried or is_amount(cell.text) or NO_FIGURE.fullmatch(cell.text)
        ):
            groups[number] = cell.text
    return groups


def _joined_columns(
    names: list[str], body: Sequence[Row], groups: dict[int, str]
) -> tuple[list[str], list[Row]]:
    """Financial tables give a currency sign, a bracket or a per cent sign a column of its own."""
    columns = [
        [BLANK if number in groups else cell for number, cell in enumerate(column)]
        for column in zip(*body, strict=True)
    ]
    kept_names, kept = names[:1], columns[:1]
    for name, column in zip(names[1:], columns[1:], strict=True):
        before = kept_names[-1]
        may_join = name == before or not name or (not before and len(kept) > 1)
        joined = _joined(kept[-1], column, is_one=bool(name) and name == before) if may_join else None
        if joined is None:
            kept_names.append(name)
            kept.append(column)
        else:
            kept_names[-1], kept[-1] = before or name, joined
    return kept_names, [list(row) for row in zip(*_typed(kept), strict=True)]


def _joined(left: Sequence[Cell], right: Sequence[Cell], *, is_one: bool) -> list[Cell] | None:
    """None if they are two columns."""
    cells = []
    is_one = is_one or not any(cell.text for cell in left) or not any(cell.text for cell in right)
    for a, b in zip(left, right, strict=True):
        if a is b or not a.text or not b.text:
            is_one = is_one or bool(a.text and a is b)
            cells.append(a if a.text else b)
        elif OPENING_SIGN.fullmatch(a.text) and (figure(b.text) or NO_FIGURE.fullmatch(b.text)):
            is_one = True
            cells.append(Cell(a.text + " " * a.text[-1].isalpha() + b.text, b.value))
        elif CLOSING_SIGN.fullmatch(b.text) and (figure(a.text) or NO_FIGURE.fullmatch(a.text)):
            is_one = True
            cells.append(Cell(a.text + " " * b.text[0].isalpha() + b.text, a.value))
        else:
            return None
    return cells if is_one else None


def _typed(columns: list[list[Cell]]) -> list[list[Cell]]:
    typed = typed_columns(columns)
    for (left, right), made in zip(pairwise(columns), typed[1:], strict=True):
        for number, (a, b) in enumerate(zip(left, right, strict=True)):
            is_merged = a is b or (number and b is right[number - 1] and is_amount(b.text))
            if is_merged and made[number].value is not None:  # a sum must count a merged figure once
                made[number] = Cell(b.text)
    return typed


def _unbounded(body: Sequence[Row], groups: dict[int, str], indents: Sequence[float]) -> Iterator[int]:
    """Of three or more labels in a stack, the inner ones whose end no indent and no total shows."""
    for end in (at + 1 for at in groups if at + 1 not in groups and at + 1 < len(body)):
        first = end
        while first - 1 in groups and abs(indents[first - 1] - indents[end]) < INDENT:
            first -= 1
        if end - first > 2:
            totals = " ".join(row[0].text for row in body[end:] if TOTAL.match(row[0].text)).casefold()
            yield from (at for at in range(first + 1, end) if groups[at].rstrip(":").casefold() not in totals)


def _lines(
    numbers: Sequence[int],
    names: Sequence[str],
    body: Sequence[Row],
    groups: dict[int, str],
    indents: Sequence[float],
) -> Iterator[Line]:
    path: list[str] = []
    ends: list[float] = []  # for each group of the path, the indent short of which a row is not in it
    is_open = False  # the innermost group has had no total yet
    unbounded = set(_unbounded(body, groups, [indents[number] for number in numbers])) if indents else ()
    for at, (number, row) in enumerate(zip(numbers, body, strict=True)):
        indent = indents[number] if indents else 0.0
        if indents and (at in groups or row[0].text) and not TOTAL.match(row[0].text):
            while path and indent < max(ends[: len(path)]):
                path.pop()
                is_open = False
        if at in groups:
            is_inner = bool(path) and indent > ends[len(path) - 1] > 0
            below = indents[numbers[at + 1]] if indents and at + 1 < len(body) else indent
            if at - 1 not in groups and not is_inner:
                path = [] if at + 1 in groups else path[: len(path) - is_open]
            is_level = below < indent + INDENT and not groups[at].endswith(":")
            is_empty = at + 1 in groups or (at + 1 < len(body) and TOTAL.match(body[at + 1][0].text))
            if at in unbounded or (is_level and (is_inner or (is_empty and REFERENCE.search(groups[at])))):
                yield Line(number, groups[at])  # a row with no figures, or one that only points to a note
                continue
            ends[len(path) :] = [indent + INDENT if below > indent + INDENT else 0.0]
            path.append(groups[at].rstrip(":： "))
            is_open = True
            if all(later in groups for later in range(at + 1, len(body))):
                yield Line(number, groups[at])
            continue
        own = row[0].text
        label = " > ".join(filter(None, (*path, own))) if path else own
        texts = [label, *(cell.text for cell in row[1:])]
        parts = [f"{name}: {text}" if name else text for name, text in zip(names, texts, strict=True) if text]
        yield Line(number, _sentence(parts), tuple(row), label)
        if path and (TOTAL.match(own) or not (own or any(map(str.isalpha, "".join(texts[1:]))))):
            path.pop()
            is_open = False


def _sentence(parts: Sequence[str]) -> str:
    return "".join(f"{part} " if part.endswith(":") else f"{part}; " for part in parts[:-1]) + "".join(
        parts[-1:]
    )
