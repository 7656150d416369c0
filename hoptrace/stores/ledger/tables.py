"""The tables of documents, as data: one query can filter, count or sum their rows, and cite them."""

import json
import logging
from dataclasses import dataclass

from hoptrace.domain.documents import Document, Span
from hoptrace.domain.hashing import content_id
from hoptrace.domain.key_text import key_text
from hoptrace.domain.tables import Table
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable, log_changes
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

log = logging.getLogger(__name__)

MOST_CELLS = 500_000  # filled ones, in one table

SCHEMA = f"""
CREATE TABLE document_tables (
    id TEXT PRIMARY KEY, document_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL, stop INTEGER NOT NULL, caption TEXT NOT NULL, columns TEXT NOT NULL,
    types TEXT NOT NULL, row_count INTEGER NOT NULL
);
CREATE INDEX tables_in_order ON document_tables (document_id, start);
CREATE TABLE table_rows (
    id TEXT PRIMARY KEY, table_id TEXT NOT NULL REFERENCES document_tables ON DELETE CASCADE,
    start INTEGER NOT NULL, stop INTEGER NOT NULL, label TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX rows_in_order ON table_rows (table_id, start);
CREATE TABLE table_cells (
    id TEXT PRIMARY KEY, row_id TEXT NOT NULL REFERENCES table_rows ON DELETE CASCADE,
    header TEXT NOT NULL, text TEXT NOT NULL, number REAL, date TEXT
) WITHOUT ROWID;
CREATE INDEX cells_by_row ON table_cells (row_id);
{log_changes("document_tables", "DocumentTable", updates=False)}
{log_changes("table_rows", "TableRow", updates=False)}
{log_changes("table_cells", "TableCell", updates=False)}
"""

TABLES: list[NodeTable | EdgeTable] = [
    NodeTable(
        "DocumentTable",
        "SELECT id, document_id, caption, columns, types, row_count FROM document_tables",
        {
            "document_id": "STRING",
            "caption": "STRING",
            "headers": "STRING[]",
            "types": "STRING[]",
            "row_count": "INT64",
        },
    ),
    NodeTable(
        "TableRow",
        "SELECT r.id, r.table_id, t.document_id, r.start, r.stop, r.label"
        " FROM table_rows r JOIN document_tables t ON t.id = r.table_id",
        {"table_id": "STRING", "document_id": "STRING", "start": "INT64", "stop": "INT64", "name": "STRING"},
    ),
    NodeTable(
        "TableCell",
        "SELECT id, header, text, number, date FROM table_cells",
        {"header": "STRING", "text": "STRING", "number": "DOUBLE", "date": "STRING"},
    ),
    EdgeTable("HAS_TABLE_CELL", "TableRow", "TableCell", "SELECT row_id source, id target FROM table_cells"),
]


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

    def of_documents(self, document_ids: list[str]) -> list[StoredTable]:
        sql = f"SELECT * FROM document_tables WHERE document_id {IN_LIST} ORDER BY document_id, start"
        return [
            StoredTable(id, document, start, stop, caption, json.loads(headers), json.loads(types), rows)
            for id, document, start, stop, caption, headers, types, rows in self.database.rows(
                sql, as_list(document_ids)
            )
        ]

    def rows_within(self, span: Span) -> list[StoredRow]:
        """Those that overlap it, in order."""
        sql = (
            "SELECT r.id, r.start, r.stop, r.label, json_array_length(t.columns),"
            " (SELECT json_group_object(substr(c.id, length(r.id) + 2), c.text) FROM table_cells c"
            "  WHERE c.row_id = r.id)"
            " FROM document_tables t JOIN table_rows r ON r.table_id = t.id WHERE t.document_id = ?1"
            " AND t.start < ?3 AND t.stop > ?2 AND r.start < ?3 AND r.stop > ?2 ORDER BY r.start"
        )
        rows = []
        for id, *place, label, width, stored in self.database.rows(
            sql, span.document_id, span.start, span.end
        ):
            (table_id, number), filled = id.split("."), json.loads(stored)
            cells = tuple(filled.get(str(column), "") for column in range(width))
            rows.append(StoredRow(table_id, int(number) + 1, place[0], place[1], label, cells))
        return rows

    def values(self, table_id: str) -> list[tuple[str, str, int]]:
        """Each header with each text under it and the number of its rows, the commonest first."""
        sql = (
            "SELECT header, text, count(*) AS n FROM table_cells WHERE id > ?1 || '.' AND id < ?1 || '/'"
            " GROUP BY header, text ORDER BY n DESC, text"
        )
        return [(header, text, count) for header, text, count in self.database.rows(sql, table_id)]

    def last_row_label(self, table_id: str) -> str:
        sql = "SELECT label FROM table_rows WHERE table_id = ? ORDER BY start DESC LIMIT 1"
        return str(self.database.value(sql, table_id) or "")

    def documents(self) -> set[str]:
        """The ids of those that have a table."""
        return set(self.database.column("SELECT DISTINCT document_id FROM document_tables"))

    def has_row_at(self, span: Span) -> bool:
        sql = "SELECT 1 FROM document_tables WHERE document_id = ? AND start < ? AND stop > ?"
        return bool(self.database.value(sql, span.document_id, span.end, span.start))

    def any(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM document_tables LIMIT 1"))

    def _add(self, id: str, document_id: str, table: Table) -> None:
        if sum(bool(cell.text) for row in table.rows for cell in row.cells) > MOST_CELLS:
            log.warning(
                f"A table of {document_id} has over {MOST_CELLS:,} cells. Its rows can be searched, "
                "but not queried. Split it."
            )
            return
        headers = _distinct(table.columns)
        types = [_type_of(table, column) for column in range(len(headers))]
        self.database.run(
            "INSERT INTO document_tables VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(id, document_id, table.rows[0].start, table.rows[-1].end, table.caption),
            *(as_list(headers), as_list(types), len(table.rows)),
        )
        self.database.run_many(
            "INSERT INTO table_rows VALUES (?, ?, ?, ?, ?)",
            ((f"{id}.{n}", id, row.start, row.end, row.label) for n, row in enumerate(table.rows)),
        )
        self.database.run_many(
            "INSERT INTO table_cells VALUES (?, ?, ?, ?, ?, ?)",
            (
                (
                    *(f"{id}.{n}.{column}", f"{id}.{n}", header, cell.text),
                    float(cell.value) if isinstance(cell.value, int | float) else None,
                    cell.value if isinstance(cell.value, str) else None,
                )
                for n, row in enumerate(table.rows)
                for column, (header, cell) in enumerate(zip(headers, row.cells, strict=False))
                if cell.text
            ),
        )


def _distinct(columns: tuple[str, ...]) -> list[str]:
    """A query names a column by its header, so an empty or repeated one gets its number."""
    return [
        name if name and columns.count(name) == 1 else f"{name} (column {n})".strip()
        for n, name in enumerate(columns, start=1)
    ]


def _type_of(table: Table, column: int) -> str:
    """That of most of its filled cells."""
    values = [row.cells[column].value for row in table.rows if row.cells[column:] and row.cells[column].text]
    kinds = ["text" if v is None else "date" if isinstance(v, str) else "number" for v in values]
    return max(("text", "number", "date"), key=kinds.count)
