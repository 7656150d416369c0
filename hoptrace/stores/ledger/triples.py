"""Imported triples. Their ends are entities known by name alone, until one meets an extracted entity."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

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
# `met_triples` keeps those as they were imported whose facts now have other ends, or are retracted.
FORMAT_3 = """
CREATE TABLE imported_keys (
    entity TEXT PRIMARY KEY REFERENCES entities ON DELETE CASCADE, key TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX imported_keys_by_key ON imported_keys (key);
CREATE TABLE met_triples (
    fact TEXT PRIMARY KEY, subject TEXT NOT NULL, relation TEXT NOT NULL, object TEXT NOT NULL
) WITHOUT ROWID;
"""
_NEW_FACT = "INSERT OR IGNORE INTO facts (id, subject, relation, object, confidence) VALUES (?, ?, ?, ?, 1.0)"


def named_id(name: str) -> str:
    """Of an entity that is known by its name alone."""
    return content_id("imported", name)


@dataclass(frozen=True)
class Triples:
    database: Database

    def replace(self, source: str, triples: Iterable[Triple]) -> int:
        """Replaces the triples of `source`. Returns the number of distinct facts."""
        entity_id = cache(named_id)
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
            self.add_entities(names)
            run_many(_NEW_FACT, (facts[id] for id, _ in added))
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

    def add_entities(self, names: Mapping[str, str]) -> None:
        self.database.run_many(
            "INSERT OR IGNORE INTO entities VALUES (?, ?, '', '[]')", sorted(names.items())
        )

    def that_may_meet(self, key_of: Callable[[str], str], keys: Iterable[str]) -> dict[str, Triple]:
        """By fact, as imported: those that have met, and those with an end named as a sense or by `keys`."""
        rows = self.database.rows
        self.database.run(
            "DELETE FROM met_triples AS m WHERE NOT EXISTS (SELECT 1 FROM triples WHERE fact = m.fact)"
        )
        found = rows("SELECT * FROM met_triples")
        if self.sources() and (
            (listed := as_list(keys)) != "[]" or self.database.value("SELECT 1 FROM senses")
        ):
            new = rows(
                "SELECT id, name FROM entities WHERE type = ''"
                " AND id NOT IN (SELECT entity FROM imported_keys)"
            )
            self.database.run_many(
                "INSERT INTO imported_keys VALUES (?, ?)", [(id, key_of(name)) for id, name in new]
            )
            found += rows(
                f"WITH near AS (SELECT entity FROM imported_keys WHERE key {IN_LIST}"
                " OR key IN (SELECT key FROM senses))"
                " SELECT f.id, a.name, relation, b.name FROM facts f JOIN entities a ON a.id = subject"
                " JOIN entities b ON b.id = object WHERE (subject IN near OR object IN near)"
                " AND f.id IN (SELECT fact FROM triples) AND f.id NOT IN (SELECT fact FROM met_triples)",
                listed,
            )
        return {id: Triple(subject, relation, object) for id, subject, relation, object in found}

    def place(self, id: str, triple: Triple, ends: tuple[str, str] | None) -> None:
        """Makes its fact join these entities, or with None takes its fact away."""
        run = self.database.run
        if ends == (named_id(triple.subject), named_id(triple.object)):
            run("DELETE FROM met_triples WHERE fact = ?", id)
        else:
            run(
                "INSERT OR IGNORE INTO met_triples VALUES (?, ?, ?, ?)",
                id,
                triple.subject,
                triple.relation,
                triple.object,
            )
        if next(iter(self.database.rows("SELECT subject, object FROM facts WHERE id = ?", id)), None) != ends:
            run("DELETE FROM facts WHERE id = ?", id)
            if ends:
                run(_NEW_FACT, id, ends[0], triple.relation, ends[1])
            sql = "SELECT fact, document_id FROM triples WHERE fact = ? AND document_id != ''"
            self._refresh_provenance(self.database.rows(sql, id))

    def drop_idle_entities(self, among: Iterable[str] | None = None) -> None:
        """One that is known by name alone lasts only while it has a fact."""
        chosen = () if among is None else (as_list(among),)
        self.database.run(
            f"DELETE FROM entities WHERE type = ''{f' AND id {IN_LIST}' * len(chosen)}"
            " AND NOT EXISTS (SELECT 1 FROM facts WHERE subject = entities.id)"
            " AND NOT EXISTS (SELECT 1 FROM facts WHERE object = entities.id)",
            *chosen,
        )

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
        self.drop_idle_entities({end for pair in ends for end in pair})
