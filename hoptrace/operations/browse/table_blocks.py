"""A stretch of a document as its text and its tables, in order."""

import re
from dataclasses import dataclass
from itertools import groupby

from hoptrace.domain.documents import Span
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.tables import StoredRow, StoredTable

_PIPE_HEADER = re.compile(r"(?:^.*\|.*\n)+[ \t>]*\Z", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class TextBlock:
    before: str
    quote: str
    after: str


@dataclass(frozen=True, slots=True)
class ShownRow:
    cells: tuple[str, ...]
    is_cited: bool = False
    is_label: bool = False  # one cell, across all columns: the name of a group of rows, or a note


@dataclass(frozen=True, slots=True)
class TableBlock:
    caption: str
    headers: tuple[str, ...]
    types: tuple[str, ...]  # of each column: number, date or text
    rows: tuple[ShownRow, ...]
    first: int  # the numbers of the first and last rows that are here, from 1
    last: int
    total: int


def blocks_of(ledger: Ledger, text: str, around: Span, cited: Span) -> tuple[TextBlock | TableBlock, ...]:
    """None at all where there is no table. A row that is partly in `around` is given whole."""
    rows = ledger.tables.rows_within(around)
    if not rows:
        return ()
    tables = {table.id: table for table in ledger.tables.of_documents([around.document_id])}
    blocks: list[TextBlock | TableBlock] = []
    at = around.start
    for id, group in groupby(rows, lambda row: row.table_id):
        own = list(group)
        end = own[0].start
        # Markdown keeps its header in the text, and the table is about to show it.
        header = (
            _PIPE_HEADER.search(text, max(at, end - 4000), end) if "|" in text[end : own[0].end] else None
        )
        if header and not _overlaps(cited, header.start(), end):
            end = header.start()
        blocks += [*_text(text, at, end, cited), _table(tables[id], own, text, cited)]
        at = own[-1].end
    return (*blocks, *_text(text, at, around.end, cited))


def _text(text: str, start: int, end: int, cited: Span) -> list[TextBlock]:
    if not text[start:end].strip():
        return []
    first, last = (min(max(at, start), end) for at in (cited.start, cited.end))
    if not text[first:last].strip():
        return [TextBlock(text[start:end].strip("\n"), "", "")]
    return [TextBlock(text[start:first].lstrip("\n"), text[first:last], text[last:end].rstrip("\n"))]


def _table(table: StoredTable, rows: list[StoredRow], text: str, cited: Span) -> TableBlock:
    shown: list[ShownRow] = []
    at, group = rows[0].start, ""
    for row in rows:
        own = row.label.removesuffix(row.cells[0]).removesuffix(" > ")
        if between := " ".join(text[at : row.start].replace("|", " ").strip("> \n").split()):
            shown.append(ShownRow((between,), _overlaps(cited, at, row.start), is_label=True))
        elif own and own != group:
            shown.append(ShownRow((own,), is_label=True))
        shown.append(ShownRow(row.cells, _overlaps(cited, row.start, row.end)))
        at, group = row.end, own
    numbers = rows[0].number, rows[-1].number, table.rows
    return TableBlock(table.caption, table.shown_headers, tuple(table.types), tuple(shown), *numbers)


def _overlaps(span: Span, start: int, end: int) -> bool:
    return max(span.start, start) < min(span.end, end)
