"""What extraction found in each passage. Entities and facts are derived from these rows alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.domain.documents import Failure, Passage
from hoptrace.domain.extraction import Excerpt, Extraction
from hoptrace.domain.facts import DroppedItem
from hoptrace.domain.hashing import content_id
from hoptrace.domain.resolution import which_of
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

Place = tuple[str, int]  # a document id and an offset
START: Place = ("", -1)

_OF_EXTRACTION = "passage INTEGER NOT NULL REFERENCES extractions ON DELETE CASCADE"

# `signature` names the model and prompt. `sense`, `fact` and `settled` are filled in by resolution.
SCHEMA = f"""
CREATE TABLE extractions (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, signature TEXT NOT NULL,
    dropped TEXT NOT NULL
);
CREATE TABLE failed_passages (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, reason TEXT NOT NULL
);
CREATE TABLE entity_mentions (
    id TEXT PRIMARY KEY, {_OF_EXTRACTION}, spelling TEXT NOT NULL, document_id TEXT NOT NULL,
    name TEXT NOT NULL, key TEXT NOT NULL, type TEXT NOT NULL, aliases TEXT NOT NULL, marks TEXT NOT NULL,
    start INTEGER NOT NULL, stop INTEGER NOT NULL, sense TEXT
);
CREATE INDEX entity_mentions_by_passage ON entity_mentions (passage);
CREATE INDEX entity_mentions_by_key ON entity_mentions (key);
CREATE INDEX entity_mentions_by_sense ON entity_mentions (sense, id);
CREATE TABLE statements (
    number INTEGER PRIMARY KEY, {_OF_EXTRACTION}, subject TEXT NOT NULL, relation TEXT NOT NULL,
    object TEXT, value TEXT, confidence REAL NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    valid_from TEXT, valid_to TEXT, subject_role TEXT, object_role TEXT,
    fact TEXT, settled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX statements_by_passage ON statements (passage);
CREATE INDEX statements_by_subject ON statements (subject);
CREATE INDEX statements_by_object ON statements (object);
CREATE INDEX statements_by_fact ON statements (fact);
CREATE INDEX statements_unsettled ON statements (number) WHERE NOT settled;
CREATE TABLE type_uses (
    {_OF_EXTRACTION}, kind TEXT NOT NULL, name TEXT NOT NULL, description TEXT NOT NULL,
    confidence REAL NOT NULL, PRIMARY KEY (kind, name, passage)
) WITHOUT ROWID;
CREATE INDEX type_uses_by_passage ON type_uses (passage);
"""

# `is_turned`: its ends were swapped, since its relation is folded into one that runs the other way.
# A passage that was read only for some relations has an extraction with an empty signature.
FORMAT_3 = f"""
ALTER TABLE statements ADD COLUMN is_turned INTEGER NOT NULL DEFAULT 0;
CREATE INDEX statements_turned ON statements (relation) WHERE is_turned;
CREATE TABLE dropped_items ({_OF_EXTRACTION}, item TEXT NOT NULL, reason TEXT NOT NULL);
CREATE INDEX dropped_items_by_passage ON dropped_items (passage);
CREATE TABLE relation_readings (
    {_OF_EXTRACTION}, relation TEXT NOT NULL, PRIMARY KEY (passage, relation)
) WITHOUT ROWID;
"""

_PENDING = (
    "FROM passages p WHERE NOT EXISTS (SELECT 1 FROM extractions WHERE passage = p.number AND signature = ?)"
)


@dataclass(frozen=True)
class Extractions:
    database: Database

    def pending(self, signature: str, after: Place = START, limit: int = -1) -> list[str]:
        """Passages not yet extracted with `signature`, in document order, after a document id and offset."""
        return self.database.column(
            f"SELECT id {_PENDING} AND document_id >= ?2 AND (document_id, start) > (?2, ?3)"
            " ORDER BY document_id, ordinal LIMIT ?4",
            *(signature, *after, limit),
        )

    def done(self, signature: str, passage_ids: Sequence[str]) -> set[str]:
        sql = "SELECT id FROM passages JOIN extractions ON passage = number"
        return set(
            self.database.column(
                f"{sql} WHERE signature = ? AND id {IN_LIST}", signature, as_list(passage_ids)
            )
        )

    def count_pending(self, signature: str) -> int:
        return int(self.database.value(f"SELECT count(*) {_PENDING}", signature))

    def excerpts(self, passage_ids: Sequence[str]) -> list[Excerpt]:
        sql = "SELECT start, stop FROM sentences WHERE passage = ? ORDER BY start"
        with self.database.read():
            return [
                Excerpt(Passage(*row), tuple(self.database.rows(sql, number)))
                for number, *row in self.database.rows(
                    "SELECT number, document_id, text, start, stop, page, 0.0, id, heading FROM passages"
                    f" WHERE id {IN_LIST} ORDER BY document_id, ordinal",
                    as_list(passage_ids),
                )
            ]

    def store(self, extraction: Extraction, signature: str) -> None:
        """Replaces the passage's extraction. A failure keeps the old one and leaves the passage pending."""
        run = self.database.run
        with self.database.write():
            sql = "SELECT number, document_id FROM passages WHERE id = ?"
            if not (found := self.database.rows(sql, extraction.passage_id)):
                return
            number, document = found[0]
            run("DELETE FROM failed_passages WHERE passage = ?", number)
            if extraction.failure:
                run("INSERT INTO failed_passages VALUES (?, ?)", number, extraction.failure)
                return
            run("DELETE FROM extractions WHERE passage = ?", number)
            run("INSERT INTO extractions VALUES (?, ?, ?)", number, signature, json.dumps(extraction.dropped))
            self._add(extraction, number, document)

    def unread_for(self, relations: Sequence[str], document_ids: Sequence[str] | None) -> list[str]:
        """The passages that were not yet read for all these relations."""
        return self.database.column(
            "SELECT id FROM passages p WHERE (?3 IS NULL OR document_id IN (SELECT value FROM json_each(?3)))"
            " AND ?2 > (SELECT count(*) FROM relation_readings WHERE passage = p.number"
            " AND relation IN (SELECT value FROM json_each(?1))) ORDER BY document_id, ordinal",
            *(
                as_list(relations),
                len(set(relations)),
                None if document_ids is None else as_list(document_ids),
            ),
        )

    def add_reading(self, extraction: Extraction, relations: Sequence[str]) -> None:
        """Adds what a passage says of these relations to what was extracted of it before."""
        sql = "SELECT number, document_id FROM passages WHERE id = ?"
        with self.database.write():
            for number, document in self.database.rows(sql, extraction.passage_id):
                self.database.run("INSERT OR IGNORE INTO extractions VALUES (?, '', '{}')", number)
                self._add(extraction, number, document)
                self.database.run_many(
                    "INSERT OR IGNORE INTO relation_readings VALUES (?, ?)",
                    [(number, own) for own in relations],
                )

    def turn(self, relations: Sequence[str]) -> None:
        """Swaps the ends of the statements of these relations, and swaps back those of all others."""
        if relations or self.database.value("SELECT 1 FROM statements WHERE is_turned"):
            self.database.run(
                "UPDATE statements SET (subject, object, subject_role, object_role, is_turned, settled)"
                " = (object, subject, object_role, subject_role, NOT is_turned, 0)"
                f" WHERE object NOT NULL AND is_turned != (relation {IN_LIST})",
                as_list(relations),
            )

    def _add(self, extraction: Extraction, number: int, document: str) -> None:
        run_many = self.database.run_many
        ids = [
            content_id(extraction.passage_id, m.name, m.type, *filter(None, [which_of(m.marks)]))
            for m in extraction.mentions
        ]
        run_many(
            "INSERT OR IGNORE INTO entity_mentions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (
                (
                    *(id, number, content_id(document, m.name, m.type), document, m.name, m.key),
                    *(m.type, as_list(m.aliases), as_list(m.marks), m.start, m.end),
                )
                for id, m in zip(ids, extraction.mentions, strict=True)
            ),
        )
        run_many(
            "INSERT INTO statements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0, 0)",
            (
                (
                    *(number, ids[s.subject], s.relation, None if s.object is None else ids[s.object]),
                    *(s.value, s.confidence, s.start, s.end, s.valid_from, s.valid_to),
                    *(s.subject_role, s.object_role),
                )
                for s in extraction.statements
            ),
        )
        run_many(
            "INSERT OR IGNORE INTO type_uses VALUES (?, ?, ?, ?, ?)",
            [(number, p.kind, p.name, p.description, p.confidence) for p in extraction.proposals],
        )
        run_many(
            "INSERT INTO dropped_items VALUES (?, ?, ?)", [(number, *own) for own in extraction.dropped_items]
        )

    def produced_facts(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM statements WHERE fact NOT NULL LIMIT 1"))

    def failures(self) -> list[Failure]:
        return [
            Failure(f"{document}, passage {ordinal + 1}", reason)
            for document, ordinal, reason in self.database.rows(
                "SELECT document_id, ordinal, reason FROM failed_passages f"
                " CROSS JOIN passages p ON p.number = f.passage ORDER BY 1, 2"
            )
        ]

    def dropped(self) -> dict[str, int]:
        """How many items of the replies did not pass the checks, by reason."""
        sql = "SELECT key, sum(value) FROM extractions, json_each(dropped) GROUP BY key ORDER BY key"
        return dict(self.database.rows(sql))

    def count_dropped(self, relations: Sequence[str], but_for: str) -> int:
        """The facts of these relations that did not pass the checks, for any reason but that one."""
        sql = "SELECT count(*) FROM dropped_items, json_each(?)"
        sql += " WHERE instr(item, ' ' || value || ' ') AND reason != ?"
        return int(self.database.value(sql, as_list(relations), but_for))

    def count_unextracted(self) -> int:
        extracted = "SELECT passage FROM extractions WHERE signature != ''"
        sql = f"SELECT count(*) FROM passages WHERE number NOT IN ({extracted})"
        return int(self.database.value(sql))

    def dropped_items(self) -> list[DroppedItem]:
        """What did not pass the checks, and then each statement that is no fact."""
        rows = self.database.rows(
            """
            SELECT p.document_id, item, reason FROM dropped_items JOIN passages p ON p.number = passage
            UNION ALL
            SELECT a.document_id, iif(is_turned, b.name, a.name) || ' ' || relation || ' '
                || coalesce(iif(is_turned, a.name, b.name), value),
                iif(confidence < (SELECT min_confidence FROM filters), 'below the least confidence',
                    'retracted, filtered out, or of a type that is kept out')
            FROM statements s JOIN entity_mentions a ON a.id = s.subject
            LEFT JOIN entity_mentions b ON b.id = s.object WHERE fact IS NULL ORDER BY 1, 3, 2
            """
        )
        return [DroppedItem(*row) for row in rows]

    def count_statements(self, below_confidence: float = 2.0) -> int:
        sql = "SELECT count(*) FROM statements WHERE confidence < ?"
        return int(self.database.value(sql, below_confidence))
