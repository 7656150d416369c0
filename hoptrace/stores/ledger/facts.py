"""Facts. A fact exists as long as a statement or an imported triple supports it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass

from hoptrace.domain.documents import Span
from hoptrace.domain.facts import ENDED, NOW, Fact, FactSource, Filters
from hoptrace.domain.graph import ValueType
from hoptrace.domain.resolution import StoredStatement
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list


def log_facts(condition: str) -> str:
    """SQL that adds each fact's graph node to the change log: its attribute, or else its subject."""
    return (
        "INSERT INTO changes (label, id) SELECT iif(value IS NULL, 'Entity', 'Attribute'),"
        f" iif(value IS NULL, subject, id) FROM facts WHERE {condition};"
    )


def _log_row(event: str, row: str) -> str:
    # Where isolated entities are hidden, a fact also decides whether its ends are shown.
    return f"""
    CREATE TRIGGER log_fact_{event} AFTER {event} ON facts BEGIN
        INSERT INTO changes (label, id) VALUES (
            iif({row}.value IS NULL, 'Entity', 'Attribute'), iif({row}.value IS NULL, {row}.subject, {row}.id)
        );
        INSERT INTO changes (label, id)
            SELECT 'Entity', coalesce({row}.object, {row}.subject) FROM filters WHERE drop_isolated;
    END;"""


SCHEMA = f"""
CREATE TABLE filters (min_confidence REAL, min_mentions INTEGER, drop_isolated INTEGER);
INSERT INTO filters VALUES {astuple(Filters())};
CREATE TABLE facts (
    id TEXT PRIMARY KEY, subject TEXT NOT NULL REFERENCES entities ON DELETE CASCADE, relation TEXT NOT NULL,
    object TEXT REFERENCES entities ON DELETE CASCADE, value TEXT, confidence REAL NOT NULL,
    valid_from TEXT, valid_to TEXT, subject_role TEXT, object_role TEXT
);
CREATE INDEX facts_by_subject ON facts (subject);
CREATE INDEX facts_by_object ON facts (object);
CREATE TABLE stale_subjects (entity TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER statement_leaves AFTER DELETE ON statements WHEN old.fact NOT NULL BEGIN
    INSERT INTO stale_subjects SELECT subject FROM facts WHERE id = old.fact ON CONFLICT DO NOTHING;
    {log_facts("id = old.fact")}
    DELETE FROM facts WHERE id = old.fact AND NOT EXISTS (SELECT 1 FROM statements WHERE fact = old.fact);
END;
CREATE TRIGGER statement_moves AFTER UPDATE OF fact ON statements BEGIN
    {log_facts("id IN (old.fact, new.fact)")}
END;
CREATE TRIGGER fact_leaves AFTER DELETE ON facts
WHEN EXISTS (SELECT 1 FROM statements WHERE fact = old.id) BEGIN
    UPDATE statements SET settled = 0 WHERE fact = old.id;
END;
CREATE TRIGGER document_redated AFTER UPDATE OF date ON documents WHEN old.date IS NOT new.date BEGIN
    UPDATE statements SET settled = 0
        WHERE passage IN (SELECT number FROM passages WHERE document_id = new.id);
END;
{_log_row("INSERT", "new")}{_log_row("UPDATE", "new")}{_log_row("DELETE", "old")}
"""

FORMAT_3 = "ALTER TABLE facts ADD COLUMN outside_schema INTEGER NOT NULL DEFAULT 0;"

_PASSAGES = """(SELECT json_group_array(id) FROM (
    SELECT p.id FROM statements s JOIN passages p ON p.number = s.passage WHERE s.fact = f.id
    UNION SELECT p.id FROM triples t JOIN passages p ON p.document_id = t.document_id WHERE t.fact = f.id
))"""
# A fact with no start is known from the first document that says it holds, if all of those have a date.
KNOWN_FROM = """iif(f.valid_from IS NULL, (
    SELECT iif(count(*) = count(d.date) AND min(d.date) < coalesce(f.valid_to, '9999'), min(d.date), NULL)
    FROM statements s JOIN passages p ON p.number = s.passage JOIN documents d ON d.id = p.document_id
    WHERE s.fact = f.id AND s.valid_to IS NULL
), NULL)"""
_SHARED: dict[str, ValueType] = {
    "confidence": "DOUBLE",
    "valid_from": "STRING",
    "valid_to": "STRING",
    "passages": "STRING[]",
    "known_from": "STRING",
    "outside_schema": "BOOLEAN",
}

TABLES: list[NodeTable | EdgeTable] = [
    NodeTable(
        "Attribute",
        f"SELECT id, relation, value, confidence, valid_from, valid_to, {_PASSAGES}, {KNOWN_FROM},"
        " outside_schema FROM facts f WHERE value NOT NULL",
        {"name": "STRING", "value": "STRING", **_SHARED},
    ),
    EdgeTable(
        "FACT",
        "Entity",
        "Entity",
        "SELECT subject source, object target, id, relation, subject_role, object_role, confidence,"
        f" valid_from, valid_to, {_PASSAGES}, {KNOWN_FROM}, outside_schema"
        " FROM facts f WHERE value IS NULL",
        {"id": "STRING", "relation": "STRING", "subject_role": "STRING", "object_role": "STRING", **_SHARED},
    ),
    EdgeTable(
        "HAS_ATTRIBUTE",
        "Entity",
        "Attribute",
        "SELECT subject source, id target FROM facts WHERE value NOT NULL",
    ),
]

_CHANGING = "(value, confidence, valid_from, valid_to, subject_role, object_role, outside_schema)"


@dataclass(frozen=True)
class Facts:
    database: Database

    def count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM facts"))

    def sources(self, fact_id: str) -> list[FactSource]:
        rows = self.database.rows(
            "SELECT p.document_id, s.start, s.stop, p.id,"
            " substr(p.text, s.start - p.start + 1, s.stop - s.start)"
            " FROM statements s JOIN passages p ON p.number = s.passage WHERE s.fact = ?1"
            " UNION SELECT p.document_id, p.start, p.stop, p.id, p.text"
            " FROM triples t JOIN passages p ON p.document_id = t.document_id"
            " WHERE t.fact = ?1 ORDER BY 1, 2, 3",
            fact_id,
        )
        return [FactSource(Span(document, start, end), id, quote) for document, start, end, id, quote in rows]

    def retrospective_spans(self, passage_ids: Iterable[str], day: str) -> dict[str, list[Span]]:
        """For each of these passages dated after `day`: the sentences that state facts valid on that day."""
        rows = self.database.rows(
            f"""
            SELECT p.id, p.document_id, n.start, n.stop FROM passages p
            JOIN documents d ON d.id = p.document_id
            LEFT JOIN sentences n ON n.passage = p.number AND EXISTS (
                SELECT 1 FROM statements s JOIN facts f ON f.id = s.fact
                WHERE s.passage = p.number AND s.start < n.stop AND n.start < s.stop
                AND coalesce(f.valid_from, {KNOWN_FROM}, '') <= ?2 AND coalesce(f.valid_to, '9999') > ?2
            )
            WHERE p.id {IN_LIST.replace("?", "?1")} AND d.date > ?2
            """,
            *(as_list(passage_ids), day),
        )
        found: dict[str, list[Span]] = {id: [] for id, *_ in rows}
        for id, document, start, end in rows:
            found[id] += [] if start is None else [Span(document, start, end)]
        return found

    def filters(self) -> Filters:
        confidence, mentions, isolated = self.database.rows("SELECT * FROM filters")[0]
        return Filters(confidence, mentions, bool(isolated))

    def set_filters(self, filters: Filters) -> None:
        run = self.database.run
        with self.database.write():
            if filters != self.filters():
                run(
                    "UPDATE filters SET (min_confidence, min_mentions, drop_isolated) = (?, ?, ?)",
                    *astuple(filters),
                )
                run("UPDATE statements SET settled = 0")
                run("INSERT OR IGNORE INTO stale_clusters SELECT id FROM senses")
                run("INSERT INTO changes (label, id) SELECT 'Entity', id FROM entities WHERE type != ''")

    def mark_stale(self, subjects: Iterable[str]) -> None:
        self.database.run(
            "INSERT OR IGNORE INTO stale_subjects SELECT value FROM json_each(?)", as_list(subjects)
        )

    def take_stale_subjects(self) -> list[str]:
        """The entities whose facts must be derived again. Call it inside a write."""
        run = self.database.run
        run(
            "INSERT OR IGNORE INTO stale_subjects"
            " SELECT f.subject FROM statements s CROSS JOIN facts f ON f.id = s.fact WHERE NOT settled"
            " UNION SELECT n.entity FROM statements s CROSS JOIN entity_mentions m ON m.id = s.subject"
            " CROSS JOIN senses n ON n.id = m.sense WHERE NOT settled AND n.entity NOT NULL"
        )
        run("UPDATE statements SET fact = NULL, settled = 1 WHERE NOT settled")
        return self.database.column("DELETE FROM stale_subjects RETURNING entity")

    def statements(self, subjects: Sequence[str]) -> list[StoredStatement]:
        """Statements about `subjects`, except those whose object has an unaccepted type or is filtered
        out."""
        rows = self.database.rows(
            f"""
            SELECT s.number, a.entity, a.type, s.relation, b.entity, b.type, s.value, s.confidence,
                iif(s.valid_from = '{NOW}', d.date, s.valid_from),
                iif(s.valid_to = '{NOW}', coalesce(d.date, '{ENDED}'), s.valid_to),
                s.subject_role, s.object_role, d.date
            FROM senses a CROSS JOIN entity_mentions m ON m.sense = a.id
            CROSS JOIN statements s ON s.subject = m.id CROSS JOIN documents d ON d.id = m.document_id
            LEFT JOIN entity_mentions o ON o.id = s.object LEFT JOIN senses b ON b.id = o.sense
            WHERE a.entity {IN_LIST} AND (s.value NOT NULL OR b.entity NOT NULL)
            """,
            as_list(subjects),
        )
        return [StoredStatement(*row) for row in rows]

    def replace(
        self, subjects: Sequence[str], facts: Sequence[Fact], stated: Mapping[int, str | None]
    ) -> None:
        """Replaces the facts of `subjects`. `stated` maps each statement's number to its fact id."""
        run_many = self.database.run_many
        run_many("UPDATE statements SET fact = ?2 WHERE number = ?1 AND fact IS NOT ?2", stated.items())
        self.database.run(
            f"DELETE FROM facts WHERE subject {IN_LIST} AND id NOT {IN_LIST}"
            " AND NOT EXISTS (SELECT 1 FROM triples WHERE fact = facts.id)",
            *(as_list(subjects), as_list(fact.id for fact in facts)),
        )
        run_many(
            "INSERT INTO facts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO UPDATE"
            f" SET {_CHANGING} = (?5, ?6, ?7, ?8, ?9, ?10, ?11)"
            f" WHERE {_CHANGING} IS NOT (?5, ?6, ?7, ?8, ?9, ?10, ?11)",
            map(astuple, facts),
        )
