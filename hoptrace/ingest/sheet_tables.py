"""Tells apart the tables of one sheet, stacked or side by side, from the gaps within a table."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from hoptrace.ingest.cell_values import DATE, figure
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.table_headers import LOOK_AHEAD, NO_FIGURE, Row, count_header_rows, filled, is_amount

Rows = Sequence[tuple[int, Row]]  # those that hold anything, each with its number


def write_sheet(rows: Rows, outline: Outline, bold_rows: Collection[int] = ()) -> None:
    for band in _stacked(rows, bold_rows):
        sides = list(_side_by_side(band))
        for block in (
            sides if len(sides) < 2 else (part for side in sides for part in _stacked(side, bold_rows))
        ):
            end = _notes_start(block)
            outline.table(row for _, row in block[:end])
            outline.paragraphs(row[filled(row)[0]].text for _, row in block[end:])


def _notes_start(rows: Rows) -> int:
    """Notes are lone cells after a gap, under the last full row."""
    start = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        if len(places := filled(rows[at][1])) > 1:
            return start
        if rows[at][0] > rows[at - 1][0] + 1 and not is_amount(rows[at][1][places[0]].text):
            start = at
    return start if rows and len(filled(rows[0][1])) > 1 else 0


def _stacked(rows: Rows, bold_rows: Collection[int]) -> Iterator[Rows]:
    start = 0
    full: list[int] = []  # the rows of this table that have several cells
    for at, (number, row) in enumerate(rows):
        if len(filled(row)) < 2:
            continue
        if len(full) > 1 and number > rows[full[-1]][0] + 1 and at + 1 < len(rows):
            is_bold = number in bold_rows and rows[full[-1]][0] not in bold_rows
            has_gap = number - rows[full[-1]][0] > at - full[-1]
            below = [row for _, row in rows[at : at + LOOK_AHEAD]]
            is_marked = has_gap and (is_bold or at > full[-1] + 1)
            if _is_header(below, rows[full[0]][1], [rows[above][1] for above in full[-6:][1:]], is_marked):
                gaps = [cut for cut in range(full[-1] + 1, at + 1) if rows[cut][0] > rows[cut - 1][0] + 1]
                titled = [cut for cut in gaps if cut < at]
                cut = (titled or gaps or [full[-1] + 1])[-1]
                yield rows[start:cut]
                start, full = cut, []
        full.append(at)
    yield rows[start:]


def _is_value(text: str) -> bool:
    return bool(figure(text) or (len(text) < 30 and DATE.fullmatch(text)))


def _is_header(rows: Sequence[Row], last_header: Row, above: Sequence[Row], is_marked: bool) -> bool:
    row, places = rows[0], filled(rows[0])
    if any(is_amount(cell.text) for cell in row):
        return is_marked and len(places) > 2 and bool(count_header_rows(rows))
    worded = [at for at in places if not NO_FIGURE.fullmatch(row[at].text)]
    if not is_marked and _looks_like_data(row, worded, last_header, [*above, *rows[1:]]):
        return False
    for at in worded:
        is_word = not _is_value(row[at].text)
        for side in (above, rows[1:4]):
            texts = [other[at].text for other in side if other[at].text]
            if texts and all(map(_is_value if is_word else is_amount, texts)) and (at or is_word):
                return True
    repeats_header = any(row[at].text == last_header[at].text for at in worded)
    is_wider = not set(places) <= {at for other in (last_header, *above) for at in filled(other)}
    return (is_marked or repeats_header or is_wider) and not any(_is_value(cell.text) for cell in row)


def _looks_like_data(row: Row, places: Sequence[int], last_header: Row, others: Sequence[Row]) -> bool:
    """A header names each column once, in words that its cells do not use, and is spelled like the last."""
    texts = [row[at].text for at in places]
    recurs = any(other[at].text == row[at].text for other in others for at in places[1:])
    is_lower = any(text.islower() for text in texts) and not any(cell.text.islower() for cell in last_header)
    is_same_width = filled(row) == filled(last_header)
    return (
        is_same_width
        and texts[:1] != [last_header[0].text]
        and (recurs or is_lower or len(set(texts)) < len(texts))
    )


def _side_by_side(rows: Rows) -> Iterator[Rows]:
    """After an empty column, another table starts if it has labels of its own."""
    used = sorted({at for _, row in rows for at in filled(row)})
    runs = [[at for _, at in run] for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0])]
    cuts = [0]
    last_full = [row for _, row in rows if len(filled(row)) > 1][-1:]  # a lone cell at the foot is a note
    for left, right in pairwise(runs):
        texts = [row[right[0]].text for _, row in rows[:LOOK_AHEAD] if row[right[0]].text]
        heads = [row[left[0]].text for _, row in rows[:LOOK_AHEAD] if row[left[0]].text]
        has_labels = sum(
            not is_amount(text) and not NO_FIGURE.fullmatch(text) for text in texts[1:]
        ) * 2 >= len(texts)
        differs = any(
            any(row[at].text for at in right) and not any(row[at].text for at in left) for row in last_full
        )
        is_twin = not cuts[1:] and left is runs[0] and heads[:1] == texts[:1]
        if len(right) > 1 and left[-1] > max(cuts[-1], used[0]) and (has_labels or differs or is_twin):
            cuts.append(right[0])
    if len(cuts) == 1:
        yield rows
        return
    for start, end in pairwise([*cuts, None]):
        yield [(number, part) for number, row in rows if filled(part := row[start:end])]
