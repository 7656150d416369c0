"""XLSX: a section for each sheet, and a paragraph for each row of its tables."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.number_formats import shown_cell
from hoptrace.ingest.formats.office_archive import open_archive
from hoptrace.ingest.formats.sheet_grid import SheetGrid, as_shown, in_look
from hoptrace.ingest.formats.workbook_parts import YES, SheetParts
from hoptrace.ingest.left_out import LeftOut
from hoptrace.ingest.limits import MAX_UNPACKED_BYTES
from hoptrace.ingest.marks import joined
from hoptrace.ingest.outline import Outline

Sheet = Any  # openpyxl has no types

MAX_COLUMNS = 16384  # Excel's own limit
HEADER_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|.)')


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's streaming sheet drops merged ranges, hidden rows and rich text, which its parser has."""

    def __init__(self, source: Any, sheet: Sheet) -> None:
        book = sheet.parent
        super().__init__(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats, True
        )
        self.unsaved: list[tuple[int, int]] = []  # the formulas with no saved value

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and element.get("t") != "str" and element.find(FORMULA_TAG) is not None:
            self.unsaved.append((cell["row"] - 1, cell["column"] - 1))
        return cell


def read(path: Path) -> Iterator[Document]:
    outline = Outline(path)
    with warnings.catch_warnings(), open_archive(path, MAX_UNPACKED_BYTES) as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would lose on saving
        with closing(
            openpyxl.load_workbook(file, read_only=True, data_only=True, rich_text=True)
        ) as workbook:
            for sheet in workbook.worksheets:
                if sheet.sheet_state != "visible":
                    outline.left_out.add("hidden sheets", sheet.title)
                    continue
                parts = SheetParts(workbook._archive, sheet._worksheet_path)
                grid = _read_sheet(path, sheet, parts, outline.left_out)
                grid.write(outline, parts.notes(grid, outline.left_out))
            for sheet in workbook.chartsheets:
                outline.left_out.add("charts", sheet.title)
            if "xl/vbaProject.bin" in workbook._archive.namelist():
                outline.left_out.add("macros")
    yield outline.document()


def _read_sheet(path: Path, sheet: Sheet, parts: SheetParts, left_out: LeftOut) -> SheetGrid:
    grid = SheetGrid(path, sheet.title)
    with sheet._get_source() as source:
        parser = _Parser(source, sheet)
        for number, found in parser.parse():
            cells = [ReadOnlyCell(sheet, **cell) for cell in found if cell["value"] is not None]
            grid.add_row(number - 1, {cell.column - 1: _shown(cell) for cell in cells})
            if cells and cells[-1].font.b:
                grid.bold_rows.add(number - 1)
            if any(cell.number_format == ";;;" for cell in cells):
                left_out.add("cells that their format hides", sheet.title)
    grid.merged = [_area(own.ref) for own in (parser.merged_cells.mergeCell if parser.merged_cells else ())]
    own_filter = getattr(parser, "auto_filter", None)
    filters = [
        *parts.filtered(),
        *([own_filter.ref] if own_filter is not None and own_filter.filterColumn else []),
    ]
    filtered = [_area(reference)[0] for reference in filters if reference]
    if not filtered and getattr(getattr(parser, "sheet_properties", None), "filterMode", False):
        filtered = [range(2**20)]  # an advanced filter, whose range the sheet does not state
    for number, row in parser.row_dimensions.items():
        if _is_hidden(row, "ht") and not any(int(number) - 1 in rows for rows in filtered):
            grid.hidden_rows.add(int(number) - 1)
    for column in parser.column_dimensions.values():
        if _is_hidden(column, "width"):
            grid.hidden_columns.update(range(int(column["min"]) - 1, min(int(column["max"]), MAX_COLUMNS)))
    for row, column in parser.unsaved:
        if grid.shows(row, column):
            left_out.add(
                "formulas with no saved value", f"{sheet.title}!{get_column_letter(column + 1)}{row + 1}"
            )
    if (margins := getattr(parser, "HeaderFooter", None)) is not None:
        printed = (HEADER_CODE.sub("", str(own or "")) for own in (margins.oddHeader, margins.oddFooter))
        if any(len(text.strip()) > len("Page  of") for text in printed):
            left_out.add("page headers and footers", sheet.title)
    return grid


def _is_hidden(dimension: dict[str, str], size: str) -> bool:
    return dimension.get("hidden") in YES or float(dimension.get(size, 1)) == 0


def _area(reference: str) -> tuple[range, range]:
    left, top, right, bottom = range_boundaries(reference)
    return range((top or 1) - 1, bottom or 2**20), range((left or 1) - 1, right or MAX_COLUMNS)


def _shown(cell: Any) -> Cell:
    font = cell.font
    if cell.number_format == ";;;":
        return Cell("")
    if not isinstance(cell.value, CellRichText):
        return in_look(shown_cell(cell.value, cell.number_format or ""), font.name, font.strike)
    return Cell(
        joined(
            as_shown(run, font.name, None, font.strike)
            if isinstance(run, str)
            else as_shown(run.text, run.font.rFont, run.font.vertAlign, run.font.strike)
            for run in cell.value
        )
    )
