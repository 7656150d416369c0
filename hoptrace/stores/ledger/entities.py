"""Entities, and the merges that made them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from hoptrace.domain.facts import Entity, Merge
from hoptrace.domain.resolution import WHICH
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable, log_changes
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

SCHEMA = f"""
CREATE TABLE entities (id TEXT PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL, aliases TEXT NOT NULL)
    WITHOUT ROWID;
CREATE VIEW shown_entities AS SELECT * FROM entities e
    WHERE NOT (SELECT drop_isolated FROM filters)
    OR EXISTS (SELECT 1 FROM facts WHERE subject = e.id) OR EXISTS (SELECT 1 FROM facts WHERE object = e.id);
CREATE VIEW appearances AS
    SELECT s.entity, m.passage FROM senses s JOIN entity_mentions m ON m.sense = s.id
    WHERE s.entity NOT NULL AND NOT EXISTS (
        SELECT 1 FROM entity_mentions o CROSS JOIN senses t ON t.id = o.sense
        WHERE o.passage = m.passage AND o.id < m.id AND t.entity = s.entity
    )
    UNION ALL
    SELECT a.entity, p.number FROM imported_appearances a JOIN passages p ON p.document_id = a.document_id;

CREATE TRIGGER sense_moves AFTER UPDATE OF entity ON senses BEGIN
    UPDATE statements SET settled = 0 WHERE settled AND (
        subject IN (SELECT id FROM entity_mentions WHERE sense = new.id)
        OR object IN (SELECT id FROM entity_mentions WHERE sense = new.id)
    );
    INSERT INTO changes (label, id) SELECT 'Entity', id FROM entities WHERE id IN (old.entity, new.entity);
    DELETE FROM entities WHERE id = old.entity
        AND NOT EXISTS (SELECT 1 FROM senses WHERE entity = old.entity);
END;
-- The passage is logged, not the entity, which may have thousands of other edges.
CREATE TRIGGER appearance_moves AFTER UPDATE OF sense ON entity_mentions BEGIN
    INSERT INTO changes (label, id) SELECT 'Passage', id FROM passages WHERE number = new.passage;
END;
CREATE TRIGGER appearances_leave AFTER DELETE ON extractions BEGIN
    INSERT INTO changes (label, id) SELECT 'Passage', id FROM passages WHERE number = old.passage;
END;
{log_changes("entities", "Entity")}
"""

TABLES: list[NodeTable | EdgeTable] = [
    NodeTable(
        "Entity",
        "SELECT id, name, type, aliases FROM shown_entities UNION ALL"
        " SELECT DISTINCT entity, name, '', '[]' FROM cell_entities"
        " WHERE entity NOT IN (SELECT id FROM entities)",
        {"name": "STRING", "type": "STRING", "aliases": "STRING[]"},
    ),
    EdgeTable(
        "MENTIONED_IN",
        "Entity",
        "Passage",
        "SELECT a.entity source, p.id target FROM appearances a JOIN passages p ON p.number = a.passage"
        " WHERE EXISTS (SELECT 1 FROM shown_entities WHERE id = a.entity)",
    ),
]


@dataclass(frozen=True)
class Entities:
    database: Database

    def all(self) -> list[Entity]:
        rows = self.database.rows("SELECT * FROM shown_entities ORDER BY id")
        return [Entity(id, name, type, tuple(json.loads(aliases))) for id, name, type, aliases in rows]

    def called(self, name: str, key: str) -> list[Entity]:
        """Those with this id, or else this name, or else this alias. `key` is the name's."""
        for condition in (
            "id = ?1",
            "id IN (SELECT entity FROM senses WHERE key = ?2 OR key > ?2 || '@' AND key < ?2 || 'A')"
            " OR type = '' AND lower(name) = lower(?1)",
            "EXISTS (SELECT 1 FROM json_each(aliases) WHERE lower(value) = lower(?1))",
        ):
            if rows := self.database.rows(
                f"SELECT * FROM entities WHERE ({condition}) AND ?2 NOT NULL ORDER BY id", name, key
            ):
                return [
                    Entity(id, name, type, tuple(json.loads(aliases))) for id, name, type, aliases in rows
                ]
        return []

    def names(self) -> list[str]:
        return self.database.column("SELECT DISTINCT name FROM entities")

    def told_apart(self, ids: Iterable[str]) -> dict[str, str]:
        """For each that a passage tells from a namesake: how."""
        return dict(
            self.database.rows(
                "SELECT entity, min(json_extract(mark.value, '$[1]'))"
                f" FROM senses, json_each(details, '$[2]') mark WHERE entity {IN_LIST}"
                f" AND json_extract(mark.value, '$[0]') LIKE '{WHICH}%' GROUP BY entity",
                as_list(ids),
            )
        )

    def by_key(self, keys: Iterable[str]) -> dict[str, str]:
        """For each key that only one extracted entity has: its id."""
        sql = f"SELECT key, min(entity) FROM senses WHERE key {IN_LIST} GROUP BY key"
        sql += " HAVING count(DISTINCT entity) = 1"
        return dict(self.database.rows(sql, as_list(keys)))

    def count(self) -> int:
        return int(self.database.value("SELECT count(*) FROM shown_entities"))

    def passages(self, entity_id: str) -> list[str]:
        """Ids of the passages that mention it."""
        return self.database.column(
            "SELECT p.id FROM appearances a JOIN passages p ON p.number = a.passage"
            " WHERE entity = ? ORDER BY 1",
            entity_id,
        )

    def take_stale_senses(self, limit: int) -> list[str]:
        sql = "DELETE FROM stale_clusters WHERE id IN (SELECT id FROM stale_clusters LIMIT ?) RETURNING id"
        return self.database.column(sql, limit)

    def co_clustered_senses(self, ids: Iterable[str]) -> list[str]:
        """The senses that currently belong to the same entity as any of `ids`."""
        sql = f"SELECT id FROM senses WHERE entity IN (SELECT entity FROM senses WHERE id {IN_LIST})"
        return self.database.column(sql, as_list(ids))

    def assign(self, entities: Sequence[Entity], senses: Mapping[str, str | None]) -> None:
        """Assigns senses to entities, by id. An entity left with no sense is deleted."""
        self.database.run_many(
            "UPDATE senses SET entity = ?2 WHERE id = ?1 AND entity IS NOT ?2", sorted(senses.items())
        )
        self.database.run_many(
            "INSERT INTO entities VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE"
            " SET (name, type, aliases) = (?2, ?3, ?4) WHERE (name, type, aliases) != (?2, ?3, ?4)",
            [
                (e.id, e.name, e.type, as_list(e.aliases))
                for e in sorted(entities, key=lambda entity: entity.id)
            ],
        )

    def merges(self, name: str | None = None) -> list[Merge]:
        """Merges of different spellings. Given a name: that entity's only, with each document's mentions."""
        chosen = (
            "(?1 IS NULL OR lower(e.name) = lower(?1)"
            " OR EXISTS (SELECT 1 FROM json_each(e.aliases) WHERE lower(value) = lower(?1)))"
        )
        rows = self.database.rows(
            f"""
            SELECT s.id, s.name, e.name, e.type, (
                SELECT coalesce(
                    min(iif(by_rule, reason, reason || ', confirmed by the model')), 'a correction'
                ) FROM pairs
                JOIN senses other ON other.id = iif(first = s.id, second, first)
                WHERE (first = s.id OR second = s.id) AND (by_rule OR verdict) AND other.entity = s.entity
            ), json_extract(s.details, '$[3]')
            FROM senses s JOIN entities e ON e.id = s.entity WHERE {chosen}
            AND s.id != (SELECT min(o.id) FROM senses o WHERE o.entity = e.id AND o.name = e.name)
            UNION
            SELECT m.spelling, m.name, e.name, e.type, 'equal name', json_array(m.document_id)
            FROM entity_mentions m JOIN senses s ON s.id = m.sense JOIN entities e ON e.id = s.entity
            WHERE {chosen} AND (m.name != s.name OR ?1 NOT NULL AND json_array_length(s.details, '$[3]') > 1)
            ORDER BY 3, 2, 1
            """,
            name,
        )
        return [
            Merge(id, name, into, type, why, tuple(json.loads(where)))
            for id, name, into, type, why, where in rows
        ]

    def keep_apart(self, merge_id: str, is_apart: bool = True) -> list[tuple[str, str]]:
        """Undoes a merge, or lets it be made again. Returns the name and the key that `merge_id` is of."""
        with self.database.write():
            found = self.database.rows(
                "SELECT name, key FROM senses WHERE id = ?1"
                " UNION SELECT name, key FROM entity_mentions WHERE spelling = ?1",
                merge_id,
            )
            self.database.run("DELETE FROM kept_apart WHERE id = ?", merge_id)
            for _, key in found:
                self.database.run("INSERT OR IGNORE INTO kept_apart SELECT ? WHERE ?", merge_id, is_apart)
                self.database.run("INSERT OR IGNORE INTO stale_keys VALUES (?)", key)
        return found
