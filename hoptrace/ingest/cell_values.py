"""The numbers and dates that a table's cells show."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hoptrace.domain.tables import Cell, Value
from hoptrace.ingest.dates import YEAR_LAST, iso_date

CURRENCY = r"(?:[A-Z]{0,3}[$¢£¤¥\u20a0-\u20bf]|USD|EUR|GBP|JPY|CHF|CNY|RMB|INR|CAD|AUD)"
FIGURE = re.compile(
    rf"(?P<before>(?:[(\-−–+ ]|{CURRENCY})*)(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)"
    rf"(?P<exponent>[eE][-+][0-9]{{1,2}})?(?P<after>(?:[)% ]|{CURRENCY})*)(?P<minus>-?)"
    r"(?:[*†‡]+|⁽.{1,5}⁾| ?\[\w{1,3}\]| \(\w\))?"
)
# By decimal mark. Groups of two are those of lakhs and crores.
NUMBER = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:(?:,[0-9]{{2}})*(?=,))?(?:[{group}'’ ][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]+)?"
    )
    for mark, group in (".,", ",.")
}
MONTH = r"\b(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
DATE = re.compile(rf"\d{{4}}[-/.年]\d\d?[-/.月]\d.*|\d\d?[-/.]\d\d?[-/.]\d{{4}}.*|.*{MONTH}.*\d{{4}}")
# Full-width digits and signs. NFKC would also make a digit of a raised note mark.
NARROW = str.maketrans("０１２３４５６７８９．，％（）＋－＄￥", "0123456789.,%()+-$¥")
LONGEST_VALUE = 40
MOST_DIGITS = 18  # more is an identifier, and would not fit 64 bits


def figure(text: str) -> re.Match[str] | None:
    match = FIGURE.fullmatch(text.translate(NARROW)) if len(text) <= LONGEST_VALUE else None
    return match if match and _decimal_marks(match["digits"]) else None


def typed_columns(columns: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    """Gives each cell its value. `1.234` is read as its column, or else its table, writes numbers."""
    figures = [{text: match for text in _untyped(cells) if (match := figure(text))} for cells in columns]
    everywhere = [match["digits"] for found in figures for match in found.values()]
    usual = _stated_marks(everywhere)
    if not usual and any("," in digits for digits in everywhere):
        usual = {"."}  # three decimals after a comma in every figure are far rarer than thousands
    typed = []
    for cells, found in zip(columns, figures, strict=True):
        values = _dates(_untyped(cells) - found.keys()) | _numbers(found, usual)
        made = {text: Cell(text, value) for text, value in values.items()}
        typed.append([made.get(cell.text, cell) if cell.value is None else cell for cell in cells])
    return typed


def _untyped(cells: Iterable[Cell]) -> set[str]:
    return {cell.text for cell in cells if cell.value is None}


@lru_cache(maxsize=65536)
def _decimal_marks(digits: str) -> str:
    """Those with which it is a number."""
    return ".," if digits.isdigit() else "".join(mark for mark in ".," if NUMBER[mark].fullmatch(digits))


def _stated_marks(numbers: Iterable[str]) -> set[str]:
    return {marks for marks in map(_decimal_marks, numbers) if len(marks) == 1}


def _numbers(figures: dict[str, re.Match[str]], usual: set[str]) -> dict[str, Value]:
    written = [match["digits"] for match in figures.values()]
    if any(digits.isdigit() and digits[0] == "0" and len(digits) > 1 for digits in written):
        return {}  # a column of codes
    marks = _stated_marks(written) or usual
    return {text: _number(match, marks) for text, match in figures.items()}


def _number(match: re.Match[str], marks: set[str]) -> Value:
    digits = match["digits"]
    possible = set(_decimal_marks(digits))
    if len(possible) > 1 and ("." in digits or "," in digits):
        possible = marks
        if len(possible) != 1:
            return None
    whole, _, fraction = digits.partition(min(possible))
    whole = re.sub(r"\D", "", whole)
    if len(whole) > MOST_DIGITS or ("(" in match["before"]) != (")" in match["after"]):
        return None
    number = (
        float(f"{whole}.{fraction}{match['exponent'] or ''}") if fraction or match["exponent"] else int(whole)
    )
    return -number if match["minus"] or set(match["before"]) & set("(-−–") else number


def _dates(texts: Iterable[str]) -> dict[str, Value]:
    dates: dict[str, Value] = {
        text: iso_date(text) for text in texts if len(text) <= LONGEST_VALUE and DATE.fullmatch(text)
    }
    parts = {text: match.groups() for text in dates if (match := YEAR_LAST.fullmatch(text))}
    day_places = {place for found in parts.values() for place in (0, 1) if int(found[place]) > 12}
    if len(day_places) == 1:
        day = day_places.pop()
        dates |= {text: iso_date(f"{at[2]}-{at[1 - day]}-{at[day]}") for text, at in parts.items()}
    return dates
