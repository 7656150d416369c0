"""Finds a table's title and header rows, and each column's whole header."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import median_high

from hoptrace.domain.tables import Cell
from hoptrace.ingest.cell_values import CURRENCY, figure

Row = list[Cell]  # a merged cell is the same object in each place that it covers

YEAR = re.compile(r"(?:19|20)\d\d(?:\W.{0,5})?")
NO_FIGURE = re.compile(rf"(?:\W|{CURRENCY})*|(?i:n\W?[am]\W?)")
UNIT = re.compile(rf"{CURRENCY}|[%(]|\d{{3}}")
THOUSANDS = re.compile(r"\D+000\)?")  # "$000" is a unit
VALUE = re.compile(r"\d\d|@|\w{4}\.$|(?: \S+){9}(?<![?:])$")  # a number, an address or a sentence
LOOK_AHEAD = 50
LONGEST_LABEL = 6  # words
MOST_HEADER_ROWS = 6


def filled(row: Row) -> list[int]:
    """The columns at which a cell with text starts."""
    return [at for at, cell in enumerate(row) if cell.text and not (at and cell is row[at - 1])]


@lru_cache(maxsize=1024)  # a cell is looked at several times
def is_amount(text: str) -> bool:
    return figure(text) is not None and not YEAR.fullmatch(text)


def is_bracketed(text: str) -> bool:
    return text[:1] in "([（" and text[-1:] in ")]）" and any(map(str.isalpha, text))


def figure_columns(rows: Sequence[Row]) -> set[int]:
    """Those after the first that mostly hold amounts."""
    found = set()
    for at, cells in enumerate(zip(*rows[:LOOK_AHEAD], strict=True)):
        texts = [cell.text for cell in cells if not NO_FIGURE.fullmatch(cell.text)]
        if at and texts and sum(map(is_amount, texts)) * 2 >= len(texts):
            found.add(at)
    return found


def count_titles(rows: Sequence[Row]) -> int:
    counts = [len(filled(row)) for row in rows[:LOOK_AHEAD]]
    wide = [count for count in counts if count > 1]
    width = median_high(wide if len(wide) > 1 else counts)
    for number, row in enumerate(rows[:-1]):
        places, first = filled(row), row[0].text
        is_note = first.endswith(":") or first.startswith("#")
        is_short = (
            len(places) * 2 < width and row[0] is not rows[number + 1][0] and bool(rows[number + 1][0].text)
        )
        is_field = len(places) == 2 and places[1] == 1 and (is_note or is_short)
        if not (first and len(places) < width and (len(places) == 1 or is_field or first.startswith("#"))):
            return number
    return len(rows) - 1


def count_header_rows(rows: Sequence[Row], known: int = 0) -> int:
    """`known` rows are marked as a header by the file."""
    if not known and (len(rows) < 2 or len(rows[0]) < 2 or not _opens_header(rows)):
        return 0
    count = known or 1
    while count < min(len(rows) - 1, MOST_HEADER_ROWS) and _continues(
        rows[:count], rows[count:][:LOOK_AHEAD]
    ):
        count += 1
    return count


def _opens_header(rows: Sequence[Row]) -> bool:
    top, body = [cell.text for cell in rows[0]], rows[1:LOOK_AHEAD]
    if top[0].endswith(":") and not top[-1].endswith(":") and body[0][0].text.endswith(":"):
        return False  # a form, with a name and a value in each row
    if len(body) == 1 and all(is_bracketed(cell.text) for cell in body[0] if cell.text):
        return False  # a form, with each name under its value
    if _are_pairs(rows):
        return False
    amounts = [at for at, text in enumerate(top) if is_amount(text)]
    if not amounts or not top[0]:
        return True
    if any(
        at not in amounts and not NO_FIGURE.fullmatch(top[at]) and not YEAR.fullmatch(top[at])
        for at in figure_columns(body)
    ):
        return True
    # Numbers that head columns are a scale, and look unlike the figures under them.
    steps = _steps([top[at] for at in amounts])
    if not steps or not (min(steps) > 0 or max(steps) < 0) or amounts[0] == 0:
        return False
    is_even = (
        len(steps) > 1 and len(set(steps)) == 1 and steps != _steps([body[0][at].text for at in amounts])
    )
    unlike = sum(_shape(top[at]) not in {_shape(row[at].text) for row in body} for at in amounts)
    return is_even or unlike * 2 > len(amounts)


def _are_pairs(rows: Sequence[Row]) -> bool:
    """Labels and their values: the first value reads as one, or the rest are not of one kind."""
    pairs = [row for row in rows[:LOOK_AHEAD] if len(filled(row)) == len(row) == 2]
    labels = [row[0].text for row in pairs]
    if len(pairs) < 2 or pairs[0] is not rows[0] or len(set(labels)) < len(labels):
        return False
    if not all(label[0].isalpha() and label.count(" ") < LONGEST_LABEL for label in labels):
        return False
    first, *values = [row[1].text for row in pairs]
    values = [value for value in values if not NO_FIGURE.fullmatch(value)]
    kinds = Counter("amount" if figure(v) is not None else any(map(str.isdigit, v)) for v in values)
    if not values or kinds["amount"] * 3 > len(values) * 2:
        return False
    is_name = _is_name(first) and not _is_name(labels[0]) and any(map(_is_name, values))
    is_value = is_name or bool(VALUE.search(first))
    return is_value or max(kinds.values()) * 3 <= len(values) * 2


def _is_name(text: str) -> bool:
    return " " in text and text.istitle()


def _steps(texts: Sequence[str]) -> list[float]:
    numbers = [re.fullmatch(r"(\d+(?:\.\d+)?) ?%?", text) for text in texts]
    return [float(b[1]) - float(a[1]) for a, b in pairwise(numbers) if a and b] if all(numbers) else []


def _shape(text: str) -> str:
    return re.sub(r"\d", "9", text)


def _continues(header: Sequence[Row], rest: Sequence[Row]) -> bool:
    row, above = rest[0], header[-1]
    places = [at for at in filled(row) if at]
    texts = [row[at].text for at in places]
    if not places or any(is_amount(text) and not THOUSANDS.fullmatch(text) for text in (row[0].text, *texts)):
        return False
    if any(cell.text and cell is over for cell, over in zip(row, above, strict=True)):
        return True
    has_no_label = not row[0].text or is_bracketed(row[0].text) or row[0].text == above[0].text
    names = [tuple(upper[at].text for upper in header) for at in places]
    is_unnamed = not all(map(any, names))
    is_shared = len(set(names)) < len(names)
    figures = figure_columns(rest[1:])
    worded = [
        at for at in places if at in figures and not re.fullmatch(r"[-–—]*|(?i:n\W?[am]\W?)", row[at].text)
    ]
    has_dash = any(text in "-–—" for text in texts)  # for a missing figure, so the row is data
    are_units = not (above[0].text or has_dash) and all(UNIT.search(row[at].text) for at in worded)
    if worded and (has_no_label or is_unnamed or is_shared or are_units):
        return True
    only_groups = len(filled(above)) * 2 <= len(filled(row)) and any(len(filled(r)) > 1 for r in rest[1:])
    return (is_unnamed or is_shared) and (has_no_label or only_groups)


def column_names(header: Sequence[Row], body: Sequence[Row]) -> list[str]:
    figures = figure_columns(body)
    levels = [[cell.text for cell in row] for row in header[-1:]]
    for row in reversed(header[:-1]):
        below = next((level for level in levels if len(set(level[1:]) - {""}) > 1), levels[0])
        levels.insert(0, _spread(row, below, figures))
    if (
        len(header) > 1
        and len(places := filled(header[-1])) == 1
        and is_bracketed(units := header[-1][places[0]].text)
    ):
        levels[-1] = [units if at in figures else "" for at in range(len(header[-1]))]
    if not levels:
        return [""] * len(body[0])
    return [
        " ".join(dict.fromkeys(filter(None, parts))).rstrip(":： ") for parts in zip(*levels, strict=True)
    ]


def _spread(row: Row, below: Sequence[str], figures: set[int]) -> list[str]:
    """Where merging is not recorded, a header that spans columns stands in only one of them."""
    texts = [cell.text for cell in row]
    if any(a.text and a is b for a, b in pairwise(row)):
        return texts
    places = [at for at in filled(row) if at]
    named = [at for at, text in enumerate(below) if at and text]
    if len(places) > 1 and len(named) > len(places) and len(named) % len(places) == 0:
        size = len(named) // len(places)
        runs = [named[at : at + size] for at in range(0, len(named), size)]
        if len({tuple(_shape(below[at]) for at in run) for run in runs}) == 1:
            spans = {at: texts[place] for place, run in zip(places, runs, strict=True) for at in run}
            return [spans.get(at, text) for at, text in enumerate(texts)]
    spanning = texts[0] if 1 not in figures and below[0] else ""
    for at in range(1, len(texts)):
        spanning = texts[at] or spanning
        texts[at] = spanning if below[at] else texts[at]
    if len(places) == 1:  # it may be centred, over the periods or over what is not one
        is_period = bool(YEAR.search(below[places[0]]))
        for at in named:
            if bool(YEAR.search(below[at])) and at != places[0]:
                texts[at] = texts[places[0]] if is_period or not below[places[0]] else ""
    return texts
