"""XLS, the workbook of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.number_formats import shown_cell
from hoptrace.ingest.formats.office_archive import ENCRYPTED
from hoptrace.ingest.formats.sheet_grid import SheetGrid, as_shown, in_look
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.marks import comment, joined
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.text_file import read_bytes

Sheet = Any  # xlrd has no types

SHIFTS = {1: "superscript", 2: "subscript"}
DRAWING_GROUP = b"\x0f\x00\x00\xf0"  # opens the record that a workbook with any drawing has


def read(path: Path) -> Iterator[Document]:
    outline, data = Outline(path), read_bytes(path)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableFile(path, ENCRYPTED) from error
        raise
    for sheet in book.sheets():
        if sheet.visibility:
            outline.left_out.add("hidden sheets", sheet.name)
            continue
        grid = _grid(path, sheet)
        notes = (own for place, own in sorted(sheet.cell_note_map.items()) if grid.shows(*place))
        grid.write(
            outline, (comment(own.text, own.author, grid.text_at(own.rowx, own.colx)) for own in notes)
        )
    if DRAWING_GROUP in data:
        outline.left_out.add("any text boxes, charts and pictures")
    yield outline.document()


def _grid(path: Path, sheet: Sheet) -> SheetGrid:
    grid, book = SheetGrid(path, sheet.name), sheet.book
    for row in range(sheet.nrows):
        columns = [at for at, value in enumerate(sheet.row_values(row)) if value != ""]
        grid.add_row(row, {column: _shown(sheet, row, column) for column in columns})
        if columns and book.font_list[book.xf_list[sheet.cell_xf_index(row, columns[-1])].font_index].bold:
            grid.bold_rows.add(row)
    names = (own for own in book.name_map.get("_filterdatabase", []) if own.scope == sheet.number)
    filtered = [range(*own.area2d()[1:3]) for own in names if own.result and own.result.kind == xlrd.oREF]
    hidden = (row for row, own in sheet.rowinfo_map.items() if own.hidden)
    grid.hidden_rows = {row for row in hidden if not any(row in rows for rows in filtered)}
    grid.hidden_columns = {column for column, own in sheet.colinfo_map.items() if own.hidden}
    grid.merged = [
        (range(top, bottom), range(left, right)) for top, bottom, left, right in sheet.merged_cells
    ]
    return grid


def _shown(sheet: Sheet, row: int, column: int) -> Cell:
    book, cell = sheet.book, sheet.cell(row, column)
    look, value = book.xf_list[cell.xf_index], cell.value
    if runs := sheet.rich_text_runlist_map.get((row, column)):
        spans = pairwise([(0, look.font_index), *runs, (len(value), 0)])
        pieces = ((value[start:end], book.font_list[font]) for (start, font), (end, _) in spans)
        return Cell(
            joined(
                as_shown(text, own.name, SHIFTS.get(own.escapement), own.struck_out) for text, own in pieces
            )
        )
    code = getattr(book.format_map.get(look.format_key), "format_str", "") or ""
    if cell.ctype == xlrd.XL_CELL_DATE:
        value = from_excel(value, MAC_EPOCH if book.datemode else WINDOWS_EPOCH, is_timedelta_format(code))
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(value)
    font = book.font_list[look.font_index]
    return in_look(shown_cell(value, code), font.name, font.struck_out)
