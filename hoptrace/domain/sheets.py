"""Writes a table as XLSX, CSV, TSV or JSON. No cell can run as a formula."""

import csv
import io
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any

from hoptrace.domain.errors import UsageError
from hoptrace.domain.formulas import escape_formula
from hoptrace.domain.graph import Json

FORMATS = ("xlsx", "csv", "tsv", "json")
LONGEST_CELL = 32_767  # characters; Excel's limit
MOST_DIGITS = 15  # that Excel keeps of a number
WIDEST = 60  # characters of a column
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Json]]
    dates: frozenset[int] = frozenset()  # the columns that hold them, as ISO text


def format_of(path: str | os.PathLike[str]) -> str:
    """Call it before the work, too: a wrong name should cost nothing."""
    file = Path(path).expanduser()
    if (format := file.suffix.lower()[1:]) not in FORMATS:
        raise UsageError(f"Cannot save a table as {file.name}. End the name in .{', .'.join(FORMATS)}.")
    if not file.parent.is_dir():
        raise UsageError(f"Cannot save {file.name}: there is no folder {file.parent}.")
    return format


def save(path: str | os.PathLike[str], content: Callable[[str], bytes]) -> None:
    Path(path).expanduser().write_bytes(content(format_of(path)))


def file_content(format: str, sheets: Sequence[Sheet], whole: Any) -> bytes:
    """CSV and TSV hold the first sheet, and JSON the dataclass `whole`."""
    if format == "json":
        return json.dumps(asdict(whole), ensure_ascii=False, indent=2).encode()
    if format == "xlsx":
        return _workbook(sheets)
    lines = ([escape_formula(_text(cell)) for cell in row] for row in (sheets[0].header, *sheets[0].rows))
    csv.writer(text := io.StringIO(), delimiter="," if format == "csv" else "\t").writerows(lines)
    return text.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after this mark


def _text(value: Json) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else "; ".join(map(_text, value)) if isinstance(value, list) else str(value)


def _workbook(sheets: Sequence[Sheet]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book, wrapped, bold = (
        Workbook(write_only=True),
        Alignment(wrap_text=True, vertical="top"),
        Font(bold=True),
    )
    for sheet in sheets:
        page = book.create_sheet(sheet.name)
        page.freeze_panes = "B2"
        page.auto_filter.ref = f"A1:{get_column_letter(len(sheet.header))}{len(sheet.rows) + 1}"
        for at, cells in enumerate(zip(sheet.header, *sheet.rows[:200], strict=True), start=1):
            width = min(WIDEST, 4 + max(len(_text(cell)) for cell in cells))
            page.column_dimensions[get_column_letter(at)].width = width
        for row in (sheet.header, *sheet.rows):
            is_header = row is sheet.header
            values = (_in_excel(value, at in sheet.dates and not is_header) for at, value in enumerate(row))
            made = [WriteOnlyCell(page, value) for value in values]
            for cell in made:
                cell.alignment = wrapped
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # openpyxl takes "=..." for a formula
                if is_header:
                    cell.font = bold
            page.append(made)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _in_excel(value: Json, is_date: bool) -> Json:
    if type(value) in (int, float) and abs(value) < 10**MOST_DIGITS:
        return value
    text, cut = _NOT_XML.sub("\ufffd", _text(value)), " … (cut to fit the cell)"
    if is_date and len(text) == len("2024-06-30") and text >= "1900":  # Excel has no earlier day
        return date.fromisoformat(text)
    return (text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - len(cut)] + cut) or None
