"""The tables of documents, as data: one query can filter, count or sum their rows, and cite them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hoptrace.domain.documents import Document, Span
from hoptrace.domain.hashing import content_id
from hoptrace.domain.key_text import key_text
from hoptrace.domain.tables import Cell, Table, TableRow
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

# `cells` is a JSON list, with a text, or a text and its value, for each column.
ROWS_SCHEMA = """
CREATE TABLE table_rows (
    table_id TEXT NOT NULL REFERENCES document_tables ON DELETE CASCADE, start INTEGER NOT NULL,
    stop INTEGER NOT NULL, number INTEGER NOT NULL, label TEXT NOT NULL, cells TEXT NOT NULL,
    PRIMARY KEY (table_id, start)
) WITHOUT ROWID;
"""
SCHEMA = f"""
CREATE TABLE document_tables (
    id TEXT PRIMARY KEY, document_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL, stop INTEGER NOT NULL, caption TEXT NOT NULL, columns TEXT NOT NULL,
    types TEXT NOT NULL, row_count INTEGER NOT NULL
);
CREATE INDEX tables_in_order ON document_tables (document_id, start);
{ROWS_SCHEMA}"""


@dataclass(frozen=True, slots=True)
class StoredTable:
    id: str
    document_id: str
    start: int
    end: int
    caption: str
    headers: list[str]
    types: list[str]  # number, date or text
    rows: int

    @property
    def shown_headers(self) -> tuple[str, ...]:
        """As the document has them, without the numbers that `_distinct` adds."""
        return tuple(name.removesuffix(f"(column {n})").strip() for n, name in enumerate(self.headers, 1))


@dataclass(frozen=True, slots=True)
class StoredRow:
    table_id: str
    number: int  # from 1
    start: int
    end: int
    label: str
    cells: tuple[str, ...]  # one for each column


@dataclass(frozen=True)
class Tables:
    database: Database

    def replace(self, document: Document) -> None:
        """A table that has not changed or moved is left as it is."""
        wanted = {content_id(document.id, key_text(t))[:12]: t for t in document.tables if t.rows}
        with self.database.write():
            self.database.run(
                f"DELETE FROM document_tables WHERE document_id = ? AND id NOT {IN_LIST}",
                *(document.id, as_list(wanted)),
            )
            kept = self.database.column("SELECT id FROM document_tables WHERE document_id = ?", document.id)
            for id in wanted.keys() - kept:
                self._add(id, document.id, wanted[id])

    def of_documents(self, document_ids: Iterable[str]) -> list[StoredTable]:
        sql = f"SELECT * FROM document_tables WHERE document_id {IN_LIST} ORDER BY document_id, start"
        return [
            StoredTable(id, document, start, stop, caption, json.loads(headers), json.loads(types), rows)
            for id, document, start, stop, caption, headers, types, rows in self.database.rows(
                sql, as_list(document_ids)
            )
        ]

    def rows_within(self, span: Span) -> list[StoredRow]:
        """Those that overlap it, in order."""
        sql = """SELECT t.id, r.number, r.start, r.stop, r.label, r.cells
            FROM document_tables t CROSS JOIN table_rows r ON r.table_id = t.id
            WHERE t.document_id = ?1 AND t.start < ?3 AND t.stop > ?2 AND r.start < ?3 AND r.stop > ?2
            AND r.start >= (SELECT coalesce(max(start), 0) FROM table_rows
                            WHERE table_id = t.id AND start <= ?2)
            ORDER BY r.start"""
        return [
            StoredRow(id, number, start, end, label, tuple(cell.text for cell in _cells(cells)))
            for id, number, start, end, label, cells in self.database.rows(
                sql, span.document_id, span.start, span.end
            )
        ]

    def rows(self, table_id: str, limit: int = -1) -> list[TableRow]:
        sql = "SELECT start, stop, cells, label FROM table_rows WHERE table_id = ? ORDER BY start LIMIT ?"
        found = self.database.rows(sql, table_id, limit)
        return [TableRow(start, end, _cells(cells), label) for start, end, cells, label in found]

    def add_rows(self, table_id: str, rows: Sequence[TableRow]) -> None:
        self.database.run_many(
            "INSERT INTO table_rows VALUES (?, ?, ?, ?, ?, ?)",
            ((table_id, r.start, r.end, n, r.label, _stored(r.cells)) for n, r in enumerate(rows, start=1)),
        )

    def last_row_label(self, table_id: str) -> str:
        sql = "SELECT label FROM table_rows WHERE table_id = ? ORDER BY start DESC LIMIT 1"
        return str(self.database.value(sql, table_id) or "")

    def documents(self) -> set[str]:
        """The ids of those that have a table."""
        return set(self.database.column("SELECT DISTINCT document_id FROM document_tables"))

    def has_row_at(self, span: Span) -> bool:
        sql = "SELECT 1 FROM document_tables WHERE document_id = ? AND start < ? AND stop > ?"
        return bool(self.database.value(sql, span.document_id, span.end, span.start))

    def _add(self, id: str, document_id: str, table: Table) -> None:
        headers = _distinct(table.columns)
        types = [_type_of(table, column) for column in range(len(headers))]
        self.database.run(
            "INSERT INTO document_tables VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(id, document_id, table.rows[0].start, table.rows[-1].end, table.caption),
            *(as_list(headers), as_list(types), len(table.rows)),
        )
        self.add_rows(id, table.rows)


def _stored(cells: Sequence[Cell]) -> str:
    plain = [cell.text if cell.value is None else [cell.text, cell.value] for cell in cells]
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":"))


def _cells(stored: str) -> tuple[Cell, ...]:
    return tuple(Cell(cell) if isinstance(cell, str) else Cell(*cell) for cell in json.loads(stored))


def _distinct(columns: tuple[str, ...]) -> list[str]:
    """A query names a column by its header, so an empty or repeated one gets its number."""
    return [
        name if name and columns.count(name) == 1 else f"{name} (column {n})".strip()
        for n, name in enumerate(columns, start=1)
    ]


def _type_of(table: Table, column: int) -> str:
    """That of most of its cells. A dash has no say, nor the text of a figure that was merged over several."""
    cells = [cell for row in table.rows for cell in row.cells[column : column + 1]]
    valued = {cell.text for cell in cells if cell.value is not None}
    values = [
        c.value
        for c in cells
        if c.value is not None or (c.text not in valued and any(map(str.isalnum, c.text)))
    ]
    kinds = ["text" if v is None else "date" if isinstance(v, str) else "number" for v in values]
    return max(("text", "number", "date"), key=kinds.count)
