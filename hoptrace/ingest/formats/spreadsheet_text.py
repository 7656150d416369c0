"""CSV and TSV."""

from collections.abc import Iterator
from pathlib import Path

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.delimited import read_rows
from hoptrace.ingest.limits import MAX_CELLS, UnreadableFile
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.sheet_tables import write_sheet
from hoptrace.ingest.table_layout import BLANK
from hoptrace.ingest.text_file import read_text


def read(path: Path) -> Iterator[Document]:
    rows: list[tuple[int, list[Cell]]] = []
    number, width, next_line = 0, 0, 1
    for line, texts in read_rows(path, read_text(path)):
        number += 1 + (line > next_line)  # an empty row may part two tables
        next_line = line + 1 + "".join(texts).count("\n")
        width = max(width, len(texts))
        if width * len(rows) > MAX_CELLS:
            raise UnreadableFile(path, f"over the limit of {MAX_CELLS:,} cells. Split it.")
        rows.append((number, [Cell(text) if text else BLANK for text in texts]))
    for _, row in rows:
        row += [BLANK] * (width - len(row))
    outline = Outline(path)
    write_sheet(rows, outline)
    yield outline.document()
