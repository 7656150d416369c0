"""What code checks of a cell: that its sentences exist, and hold its value."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from hoptrace.domain.answers import as_text
from hoptrace.domain.columns import CellValue, Column, StoredCell, Window
from hoptrace.ingest.dates import iso_date
from hoptrace.prompts.cells import Entry
from hoptrace.text.words import padded, words
from hoptrace.tools.arithmetic import CalculationError, calculate, numbers_in, operands, rounds_to
from hoptrace.tools.evidence.claim_check import Support
from hoptrace.tools.resolution.keys import name_key

MOST_QUOTES = 5  # of a cell that is no list
SILENT = StoredCell("absent")
DIFFERING = "Its parts give different values"
_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}


def checked(column: Column, entry: Entry, window: Window) -> StoredCell:
    """What one window says. A value that fails a check is unsure, and is only named in the note."""
    places = [n - 1 for n in dict.fromkeys(entry.sentences) if 0 < n <= len(window.sentences)]
    spans = tuple(window.sentences[at] for at in places[: None if column.type == "list" else MOST_QUOTES])
    says_no = column.type == "boolean" and _YES_OR_NO.get(str(entry.value).casefold()) is False
    if not entry.unsure and (entry.value in (None, "", []) or (says_no and not entry.sentences)):
        return SILENT

    def unsure(why: str) -> StoredCell:
        guess = "" if entry.value is None else f" The model gave “{as_text(entry.value)[:200]}”."
        return StoredCell("unsure", None, spans, note=why + guess)

    if entry.unsure:
        return unsure("The text leaves it open.")
    if len(places) < len(set(entry.sentences)) or not places:
        return unsure("The reply cites no sentence, or one that is not there.")
    try:
        value = typed(column, entry.value)
    except ValueError as problem:
        return unsure(f"It must be {problem}.")
    quote = "\n".join(window.quotes[at] for at in places[: len(spans)])
    return (
        StoredCell("found", value, spans)
        if _is_in(column, value, entry, quote)
        else unsure("The value is not in its quote.")
    )


def typed(column: Column, given: object) -> CellValue:
    """Raises ValueError with what it must be."""
    text = " ".join(as_text(given).split())
    match column.type:
        case "boolean" if text.casefold() in _YES_OR_NO:
            return _YES_OR_NO[text.casefold()]
        case "boolean":
            raise ValueError("yes or no")
        case "number":
            return _number(text)
        case "date" if day := iso_date(text):
            return day
        case "date":
            raise ValueError("a date, such as 2024-06-30")
        case "choice" if same := [own for own in column.choices if own.casefold() == text.casefold()]:
            return same[0]
        case "choice":
            raise ValueError(f"one of {', '.join(column.choices)}")
        case "list":
            items = given if isinstance(given, list | tuple) else text.split(";")
            return list(dict.fromkeys(filter(None, (" ".join(str(item).split()) for item in items))))
    return text


def combined(column: Column, cells: Sequence[StoredCell]) -> StoredCell:
    """What a document's windows say together."""
    found = [cell for cell in cells if cell.status == "found"]
    doubts = [cell for cell in cells if cell.status == "unsure"]
    if yes := [cell for cell in found if cell.value is True]:  # one clause may allow what another rules out
        return _joined(yes)
    if column.type == "list" and found and not doubts:
        items = (item for cell in found if isinstance(cell.value, list) for item in cell.value)
        return StoredCell("found", list(dict.fromkeys(items)), tuple(s for cell in found for s in cell.spans))
    values = {
        padded(as_text(cell.value)) if isinstance(cell.value, str) else str(cell.value): cell
        for cell in found
    }
    if len(values) > 1 or (found and doubts):
        said = "; ".join(as_text(cell.value)[:100] for cell in values.values())
        spans = tuple(span for cell in (*found, *doubts) for span in cell.spans)
        return StoredCell("unsure", None, spans, note=f"{DIFFERING}, or leave it open: {said}.")
    return _joined(found or doubts) if found or doubts else SILENT


def entity_key(column: Column, value: CellValue, document_id: str) -> str | None:
    return (
        name_key(value, document_id) or None if column.type == "entity" and isinstance(value, str) else None
    )


def _joined(cells: Sequence[StoredCell]) -> StoredCell:
    return replace(cells[0], spans=tuple(span for cell in cells for span in cell.spans)[:MOST_QUOTES])


def _number(text: str) -> int | float:
    try:
        number = calculate(_bare(text))
    except CalculationError:
        number = None
    if not isinstance(number, Decimal):
        raise ValueError("a number, without its unit")
    return int(number) if number == int(number) and abs(number) < 2**63 else float(number)


def _bare(number: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}\b)", "", number)


def _is_in(column: Column, value: CellValue, entry: Entry, quote: str) -> bool:
    if column.type in ("boolean", "choice"):
        return True
    if column.type not in ("number", "date"):
        support = Support(quote, set(words(quote)), set().union(*numbers_in(quote)))
        items = value if isinstance(value, list) else [str(value)]
        is_name = column.type == "entity"
        return not any(
            any(support.lacks(item, {})) or (is_name and not support.words.issuperset(words(item)))
            for item in items
        )
    is_copied = bool(entry.written and words(entry.written) and padded(entry.written) in padded(quote))
    written = entry.written if is_copied and entry.written else quote
    if is_copied and not any(
        numbers_in(written)
    ):  # it is spelt out, which code cannot read in every language
        return True
    figures: set[Decimal] = set().union(*numbers_in(written))
    if column.type == "number":
        return any(rounds_to(own, figure) for own in operands(_bare(str(entry.value))) for figure in figures)
    if is_copied and (day := iso_date(written)):
        return day.startswith(str(value))
    year = int(str(value)[:4])
    return any(int(digits) in (year, year % 100) for digits in re.findall(r"\d{1,4}", quote))
