"""A table as paragraphs: each row carries its headers, so that it can be read and cited alone."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from statistics import median_high

from hoptrace.ingest.outline import one_line

AMOUNT = re.compile(r"[(\-−+$€£¥ ]*\d[\d.,' ]*[)%€ ]*")
YEAR = re.compile(r"(?:19|20)\d\d")
LOOK_AHEAD = 50
MAX_HEADER_CELL = 100

Cells = Sequence[str]


def table_paragraphs(rows: Iterable[Cells], *, may_be_stacked: bool = False) -> Iterator[str]:
    """Titles above the header stay as they are. A worksheet may hold stacked tables, under titles."""
    filled = (cells for row in rows if any(cells := [one_line(cell) for cell in row]))
    top = list(islice(filled, LOOK_AHEAD))
    if not top:
        return
    width = median_high(map(_count, top))
    while len(top) > 1 and _is_title(top[0], width):
        yield _row(top.pop(0), ())
    header: Cells = ()
    if width > 1 and len(top) > 1 and _could_be_header(top[0]):
        header = top.pop(0)
        while len(top) > 1 and _continues(header, top[0]):
            header = _combined(header, top.pop(0))
    after_title = has_amounts = False
    for cells in chain(top, filled):
        if may_be_stacked and after_title and has_amounts and _count(cells) > 1 and _could_be_header(cells):
            header, has_amounts = cells, False
            yield _row(cells, ())
            continue
        after_title = _count(cells) == 1
        has_amounts = has_amounts or any(map(_is_amount, cells))
        yield _row(cells, () if after_title and may_be_stacked else header)


def _count(cells: Cells) -> int:
    return sum(map(bool, cells))


def _is_amount(cell: str) -> bool:
    return len(cell) < 40 and bool(AMOUNT.fullmatch(cell)) and not YEAR.fullmatch(cell)


def _is_title(cells: Cells, width: int) -> bool:
    count = _count(cells)
    is_note = cells[0].endswith(":") or cells[0].startswith("#") or count * 2 < width
    return count < width and (count == 1 or (bool(cells[0]) and is_note))


def _could_be_header(cells: Cells) -> bool:
    return not any(_is_amount(cell) or len(cell) > MAX_HEADER_CELL or cell.endswith(":") for cell in cells)


def _continues(header: Cells, cells: Cells) -> bool:
    """Under a header whose cells span columns comes a row that names each of those columns."""
    named = [cell for cell in header if cell]
    spans = len(set(named)) < len(named) or any(
        below and not above for above, below in zip_longest(header, cells)
    )
    first = next(column for column, cell in enumerate(cells) if cell)
    leaves_labels_blank = first > 0 or cells[0] == header[0]
    only_groups = len(named) * 2 <= _count(cells)
    return spans and (leaves_labels_blank or only_groups) and _count(cells) > 1 and _could_be_header(cells)


def _combined(upper: Cells, lower: Cells) -> Cells:
    combined, spanning = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        spanning = above or spanning
        combined.append(above if below in ("", above) else f"{spanning} {below}".strip())
    return combined


def _row(cells: Cells, header: Cells) -> str:
    pairs = zip_longest(header, cells, fillvalue="")
    parts = [f"{name}: {cell}" if name else cell for name, cell in pairs if cell]
    return "; ".join(part for index, part in enumerate(parts) if not index or part != parts[index - 1])
