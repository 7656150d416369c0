"""XLSX: a section for each sheet, and a paragraph for each row of its tables."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.number_formats import shown_cell
from hoptrace.ingest.formats.office_archive import open_archive
from hoptrace.ingest.limits import MAX_CELLS, MAX_UNPACKED_BYTES, UnreadableFile
from hoptrace.ingest.notation import lowered, raised
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.sheet_tables import write_sheet
from hoptrace.ingest.table_layout import BLANK

Sheet = Any  # openpyxl has no types
Grid = dict[int, list[Cell]]  # by the number of the row

SHIFTS = {"superscript": raised, "subscript": lowered}


def read(path: Path) -> Iterator[Document]:
    outline = Outline(path)
    with warnings.catch_warnings(), open_archive(path, MAX_UNPACKED_BYTES) as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would lose on saving
        with closing(
            openpyxl.load_workbook(file, read_only=True, data_only=True, rich_text=True)
        ) as workbook:
            for sheet in workbook.worksheets:
                grid, bold_rows = _read_sheet(path, sheet)
                if grid:
                    outline.heading(sheet.title, 1)
                    write_sheet(sorted(grid.items()), outline, bold_rows)
    yield outline.document()


def _read_sheet(path: Path, sheet: Sheet) -> tuple[Grid, set[int]]:
    book, grid, bold_rows, width = sheet.parent, Grid(), set(), 0
    # openpyxl's streaming sheet drops merged ranges and rich text, which its parser has.
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats, True
        )
        for number, found in parser.parse():
            cells = [ReadOnlyCell(sheet, **cell) for cell in found if cell["value"] is not None]
            shown = {cell.column - 1: made for cell in cells if (made := _shown(cell)).text.strip()}
            if not shown:
                continue
            width = max(width, max(shown) + 1)
            if width * len(grid) > MAX_CELLS:
                raise UnreadableFile(path, f"a sheet is over the limit of {MAX_CELLS:,} cells. Split it.")
            grid[number] = [shown.get(at, BLANK) for at in range(max(shown) + 1)]
            if cells[-1].font.b:
                bold_rows.add(number)
    for row in grid.values():
        row += [BLANK] * (width - len(row))
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        _merge(grid, merged.ref, width)
    return grid, bold_rows


def _merge(grid: Grid, reference: str, width: int) -> None:
    left, top, right, bottom = range_boundaries(reference)
    if top in grid and left and left <= width:
        right = min(right, width)
        numbers = range(top, bottom + 1)
        for number in numbers if len(numbers) < len(grid) else list(grid):
            if number in grid and number in numbers:
                grid[number][left - 1 : right] = [grid[top][left - 1]] * (right - left + 1)


def _shown(cell: Any) -> Cell:
    if not isinstance(cell.value, CellRichText):
        return shown_cell(cell.value, cell.number_format or "")
    shifts = ("" if isinstance(run, str) else run.font.vertAlign for run in cell.value)
    return Cell(
        "".join(SHIFTS.get(shift, str)(str(run)) for shift, run in zip(shifts, cell.value, strict=True))
    )
