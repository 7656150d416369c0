"""Imported triples. They are entities and facts like any other, but identified by name and never merged."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

from hoptrace.domain.hashing import content_id
from hoptrace.domain.imports import Triple
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.stores.ledger.facts import log_facts

# `document_id` is '' for none. It is no foreign key: the document may be indexed later, and the
# triple outlives it, losing only its provenance.
SCHEMA = f"""
CREATE TABLE triple_sources (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
CREATE TABLE triples (
    fact TEXT NOT NULL, source INTEGER NOT NULL, document_id TEXT NOT NULL,
    PRIMARY KEY (fact, source, document_id)
) WITHOUT ROWID;
CREATE INDEX triples_by_document ON triples (document_id);
CREATE TABLE imported_appearances (
    entity TEXT NOT NULL, document_id TEXT NOT NULL, PRIMARY KEY (entity, document_id)
) WITHOUT ROWID;
CREATE INDEX imported_appearances_by_document ON imported_appearances (document_id);
CREATE TRIGGER provenance_arrives AFTER INSERT ON passages BEGIN
    {log_facts("id IN (SELECT fact FROM triples WHERE document_id = new.document_id)")}
END;
CREATE TRIGGER provenance_leaves AFTER DELETE ON passages BEGIN
    {log_facts("id IN (SELECT fact FROM triples WHERE document_id = old.document_id)")}
END;
"""


@dataclass(frozen=True)
class Triples:
    database: Database

    def replace(self, source: str, triples: Iterable[Triple]) -> int:
        """Replaces the triples of `source`. Returns the number of distinct facts."""
        entity_id = cache(partial(content_id, "imported"))
        names: dict[str, str] = {}
        facts: dict[str, tuple[str, str, str, str]] = {}
        wanted: set[tuple[str, str]] = set()
        for triple in triples:
            subject, object = entity_id(triple.subject), entity_id(triple.object)
            names[subject], names[object] = triple.subject, triple.object
            id = content_id(subject, triple.relation, object)
            facts[id] = id, subject, triple.relation, object
            wanted.add((id, triple.passage or ""))

        run_many = self.database.run_many
        with self.database.write():
            self.database.run("INSERT OR IGNORE INTO triple_sources VALUES (NULL, ?)", source)
            number = self.database.value("SELECT number FROM triple_sources WHERE id = ?", source)
            stored = set(self.database.rows("SELECT fact, document_id FROM triples WHERE source = ?", number))
            added, gone = sorted(wanted - stored), stored - wanted
            run_many("INSERT OR IGNORE INTO entities VALUES (?, ?, '', '[]')", sorted(names.items()))
            run_many(
                "INSERT OR IGNORE INTO facts (id, subject, relation, object, confidence)"
                " VALUES (?, ?, ?, ?, 1.0)",
                (facts[id] for id, _ in added),
            )
            run_many(f"INSERT INTO triples VALUES (?, {number}, ?)", added)
            run_many(f"DELETE FROM triples WHERE fact = ? AND source = {number} AND document_id = ?", gone)
            self._refresh_provenance([row for row in (*added, *gone) if row[1]])
            self._drop_unsupported({id for id, _ in gone})
        return len(facts)

    def remove(self, source: str) -> bool:
        """Returns whether there was such a source."""
        with self.database.write():
            if source not in self.sources():
                return False
            self.replace(source, ())
            self.database.run("DELETE FROM triple_sources WHERE id = ?", source)
        return True

    def sources(self) -> list[str]:
        return self.database.column("SELECT id FROM triple_sources ORDER BY id")

    def _refresh_provenance(self, changed: list[tuple[str, str]]) -> None:
        run = self.database.run
        facts, documents = as_list({id for id, _ in changed}), as_list({document for _, document in changed})
        run(log_facts(f"id {IN_LIST}"), facts)
        run(
            f"INSERT INTO changes (label, id) SELECT 'Passage', id FROM passages WHERE document_id {IN_LIST}",
            documents,
        )
        run(f"DELETE FROM imported_appearances WHERE document_id {IN_LIST}", documents)
        for end in ("subject", "object"):
            run(
                f"INSERT OR IGNORE INTO imported_appearances SELECT f.{end}, t.document_id FROM triples t"
                f" CROSS JOIN facts f ON f.id = t.fact WHERE t.document_id {IN_LIST}",
                documents,
            )

    def _drop_unsupported(self, fact_ids: set[str]) -> None:
        ends = self.database.rows(
            f"DELETE FROM facts WHERE id {IN_LIST}"
            " AND NOT EXISTS (SELECT 1 FROM triples WHERE fact = facts.id)"
            " RETURNING subject, object",
            as_list(fact_ids),
        )
        self.database.run(
            f"DELETE FROM entities WHERE id {IN_LIST}"
            " AND NOT EXISTS (SELECT 1 FROM facts WHERE subject = entities.id)"
            " AND NOT EXISTS (SELECT 1 FROM facts WHERE object = entities.id)",
            as_list({end for pair in ends for end in pair}),
        )
