"""The cells of reviews: what each document says to each column, with its spans."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hoptrace.domain.columns import CellValue, Column, StoredCell
from hoptrace.domain.documents import Span
from hoptrace.domain.hashing import content_id
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

OUTDATED = "It was corrected before the document last changed."
_NODE_ID = "k.name || ' ' || c.document_id"


def _log(condition: str) -> str:
    """SQL that adds these cells' nodes, and their entities' own, to the change log."""
    return f"""
    INSERT INTO changes (label, id)
        SELECT 'ReviewCell', {_NODE_ID} FROM cells c JOIN columns k USING (key) WHERE {condition};
    INSERT INTO changes (label, id)
        SELECT 'Entity', entity FROM cells c JOIN columns k USING (key)
        WHERE {condition} AND entity NOT NULL;"""


def _triggers(table: str, condition: str) -> str:
    moments = (
        ("AFTER INSERT", "new"),
        ("BEFORE UPDATE", "old"),
        ("AFTER UPDATE", "new"),
        ("BEFORE DELETE", "old"),
    )
    return "".join(
        f"CREATE TRIGGER log_{table}_{moment.replace(' ', '_')} {moment} ON {table} BEGIN"
        f" {_log(condition.format(row))} END;"
        for moment, row in moments
    )


# `document_id` is no foreign key: a file that moved takes its cells along before it is admitted again.
# `text_key` names the text that the spans are in. An entity in a cell is the extracted one whose key is
# `name_key`, if there is just one. Else it is `entity`: the id that an import would give its name.
SCHEMA = f"""
CREATE TABLE columns (name TEXT PRIMARY KEY COLLATE NOCASE, key TEXT NOT NULL, definition TEXT NOT NULL);
CREATE INDEX columns_by_key ON columns (key);
CREATE TABLE cells (
    key TEXT NOT NULL, document_id TEXT NOT NULL, text_key TEXT NOT NULL, status TEXT NOT NULL,
    value TEXT NOT NULL, spans TEXT NOT NULL, reading TEXT NOT NULL, note TEXT NOT NULL, stated TEXT NOT NULL,
    reconciled TEXT NOT NULL, name_key TEXT, entity TEXT, PRIMARY KEY (key, document_id)
) WITHOUT ROWID;
CREATE INDEX cells_by_document ON cells (document_id);
CREATE INDEX cells_by_name ON cells (name_key) WHERE name_key NOT NULL;
CREATE VIEW cell_entities AS
    SELECT c.key, c.document_id, json_extract(c.value, '$') name, coalesce((
        SELECT iif(count(DISTINCT s.entity) = 1, min(s.entity), NULL) FROM senses s WHERE s.key = c.name_key
    ), c.entity) entity FROM cells c JOIN documents d ON d.id = c.document_id WHERE c.name_key NOT NULL;
{_triggers("cells", "c.key = {0}.key AND c.document_id = {0}.document_id")}
{_triggers("columns", "k.name = {}.name")}
CREATE TRIGGER cells_arrive AFTER INSERT ON documents BEGIN {_log("c.document_id = new.id")} END;
CREATE TRIGGER cell_entity_moves AFTER UPDATE OF entity ON senses BEGIN {_log("c.name_key = new.key")} END;
CREATE TRIGGER cell_entity_leaves AFTER DELETE ON senses BEGIN {_log("c.name_key = old.key")} END;
"""

_NODES = "FROM cells c JOIN columns k USING (key) JOIN documents d ON d.id = c.document_id"
_START, _STOP = "json_extract(c.spans, '$[0][0]')", "json_extract(c.spans, '$[0][1]')"
TABLES: list[NodeTable | EdgeTable] = [
    NodeTable(
        "ReviewCell",
        f"""SELECT {_NODE_ID} id, c.document_id, k.name, c.status, CASE json_type(c.value)
            WHEN 'text' THEN json_extract(c.value, '$') WHEN 'null' THEN NULL
            WHEN 'array' THEN (SELECT group_concat(e.value, '; ') FROM json_each(c.value) e) ELSE c.value END,
        iif(json_type(c.value) IN ('integer', 'real'), json_extract(c.value, '$'), NULL),
        substr(d.text, {_START} + 1, {_STOP} - {_START}), {_START}, {_STOP} {_NODES}""",
        {
            "document_id": "STRING",
            "name": "STRING",
            "status": "STRING",
            "value": "STRING",
            "number": "DOUBLE",
            "quote": "STRING",
            "start": "INT64",
            "stop": "INT64",
        },
    ),
    EdgeTable("HAS_REVIEW_CELL", "Document", "ReviewCell", f"SELECT d.id source, {_NODE_ID} target {_NODES}"),
    EdgeTable(
        "NAMES_ENTITY",
        "ReviewCell",
        "Entity",
        f"SELECT {_NODE_ID} source, c.entity target FROM cell_entities c JOIN columns k USING (key)"
        " WHERE c.entity NOT IN (SELECT id FROM entities) OR c.entity IN (SELECT id FROM shown_entities)",
    ),
]

_RANK = "instr('in part, whole, corrected', {})"
_FIELDS = "text_key, status, value, spans, reading, note, stated, reconciled, name_key, entity"


@dataclass(frozen=True)
class Cells:
    database: Database

    def of(self, column: Column, document_ids: Iterable[str]) -> dict[str, StoredCell]:
        """Those that were read, by document."""
        rows = self.database.rows(
            "SELECT document_id, status, value, spans, reading, note, stated, reconciled FROM cells"
            f" WHERE key = ? AND document_id {IN_LIST}",
            *(column.key, as_list(document_ids)),
        )
        return {row[0]: _cell(*row) for row in rows}

    def tally(
        self, column: Column, document_ids: Iterable[str]
    ) -> tuple[Counter[str], list[tuple[CellValue, int]]]:
        """How many cells have each status, and each value, the commonest first."""
        rows = self.database.rows(
            f"SELECT status, value, count(*) FROM cells WHERE key = ? AND document_id {IN_LIST}"
            " GROUP BY 1, 2 ORDER BY 3 DESC, 2",
            *(column.key, as_list(document_ids)),
        )
        statuses: Counter[str] = Counter()
        for status, _, count in rows:
            statuses[status] += count
        return statuses, [(json.loads(value), count) for status, value, count in rows if status == "found"]

    def store(
        self, document_id: str, text_key: str, cells: Sequence[tuple[Column, StoredCell, str | None]]
    ) -> None:
        """Each with the key of the name that it holds, if it is an entity's.

        It keeps a cell that was read better, and stores nothing if the text has changed or gone meanwhile.
        """
        with self.database.write():
            text = self.database.value("SELECT text FROM documents WHERE id = ?", document_id)
            if text is None or content_id(text) != text_key:
                return
            self.database.run_many(
                "INSERT INTO cells SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12"
                " WHERE EXISTS (SELECT 1 FROM columns WHERE key = ?1)"
                f" ON CONFLICT DO UPDATE SET ({_FIELDS}) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)"
                f" WHERE {_RANK.format('?7')} >= {_RANK.format('reading')}",
                [
                    (
                        *(column.key, document_id, text_key, cell.status, _json(cell.value)),
                        *(as_list((span.start, span.end) for span in cell.spans), cell.reading, cell.note),
                        *(_json(cell.value), "", name_key, _entity(cell.value, name_key)),
                    )
                    for column, cell, name_key in cells
                ],
            )

    def reconcile(
        self, column: Column, mark: str, values: Mapping[str, tuple[CellValue, CellValue, str | None]]
    ) -> None:
        """By document: the value that was compared, the one that it becomes, and that name's key."""
        self.database.run_many(
            "UPDATE cells SET (value, reconciled, name_key, entity) = (?, ?, ?, ?)"
            " WHERE key = ? AND document_id = ? AND value = ? AND reading != 'corrected'",
            [
                (_json(new), mark, name_key, _entity(new, name_key), column.key, id, _json(old))
                for id, (old, new, name_key) in values.items()
            ],
        )

    def inherit(self, document_id: str, former_id: str) -> None:
        self.database.run(
            f"INSERT OR IGNORE INTO cells SELECT key, ?, {_FIELDS} FROM cells WHERE document_id = ?",
            *(document_id, former_id),
        )

    def drop_outdated(self, document_id: str, text_key: str) -> None:
        """A person's correction stands, without its quote."""
        outdated = "WHERE document_id = ?1 AND text_key != ?2"
        self.database.run(f"DELETE FROM cells {outdated} AND reading != 'corrected'", document_id, text_key)
        self.database.run(
            f"UPDATE cells SET (text_key, spans, note) = (?2, '[]', ?3) {outdated}",
            *(document_id, text_key, OUTDATED),
        )


def _cell(
    id: str, status: Any, value: str, spans: str, reading: Any, note: str, stated: str, mark: str
) -> StoredCell:
    own = tuple(Span(id, start, end) for start, end in json.loads(spans))
    return StoredCell(status, json.loads(value), own, reading, note, json.loads(stated), mark)


def _json(value: CellValue) -> str:
    return json.dumps(value, ensure_ascii=False)


def _entity(name: CellValue, name_key: str | None) -> str | None:
    # "The Company" of one document is not that of another, which its key knows.
    return name_key and content_id("imported", *([name, name_key] if "@" in name_key else [name]))
