"""XLSX: a section for each sheet, and a paragraph for each row."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats.office_archive import check_archive
from hoptrace.ingest.limits import MAX_CELLS, MAX_UNPACKED_BYTES, UnreadableFile
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.tables import table_paragraphs

# openpyxl has no types.
Sheet = Any
Cell = Any


def read(path: Path) -> Iterator[Document]:
    check_archive(path, MAX_UNPACKED_BYTES)
    outline = Outline(path)
    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would lose on saving
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                paragraphs = table_paragraphs(_rows(path, sheet), may_be_stacked=True)
                if first := next(paragraphs, None):
                    outline.heading(sheet.title, 1)
                    outline.paragraph(first)
                    outline.paragraphs(paragraphs)
    yield outline.document()


def _rows(path: Path, sheet: Sheet) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some writers state a wrong size, which would cut the sheet
    cells = 0
    for row in sheet.iter_rows():
        cells += len(row) or 1
        if cells > MAX_CELLS:
            raise UnreadableFile(path, f"a sheet is over the limit of {MAX_CELLS:,} cells. Split it.")
        yield [_shown(cell) for cell in row]


def _shown(cell: Cell) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value * 100:.12g}%" if "%" in (cell.number_format or "") else f"{value:.15g}"
    return str(value)
