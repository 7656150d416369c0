"""Entity resolution tables: senses (mentions grouped by rule), blocking keys and candidate pairs."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

from hoptrace.domain.facts import Mention
from hoptrace.domain.hashing import content_id
from hoptrace.domain.resolution import (
    SHORT_FORM,
    SHORT_NAME,
    Doubt,
    Pair,
    Sense,
    Sighting,
    StoredMention,
    which_of,
)
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

_IGNORE = "ON CONFLICT DO NOTHING"

# The `stale_` tables are work queues: names to regroup, senses to pair again, and senses to recluster. They
# make resolution incremental, and let a killed run resume.
SCHEMA = f"""
CREATE TABLE senses (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, name TEXT NOT NULL, type TEXT NOT NULL,
    mentions INTEGER NOT NULL, details TEXT NOT NULL, sketch BLOB, entity TEXT
);
CREATE INDEX senses_by_key ON senses (key);
CREATE INDEX senses_by_entity ON senses (entity);
CREATE TABLE blocks (block INTEGER NOT NULL, sense TEXT NOT NULL, PRIMARY KEY (block, sense)) WITHOUT ROWID;
CREATE TABLE block_lists (sense TEXT PRIMARY KEY REFERENCES senses ON DELETE CASCADE, blocks TEXT NOT NULL);
CREATE TABLE pairs (
    first TEXT NOT NULL REFERENCES senses ON DELETE CASCADE,
    second TEXT NOT NULL REFERENCES senses ON DELETE CASCADE,
    reason TEXT NOT NULL, by_rule INTEGER NOT NULL, verdict INTEGER, PRIMARY KEY (first, second)
) WITHOUT ROWID;
CREATE INDEX pairs_by_second ON pairs (second);
CREATE INDEX pairs_in_doubt ON pairs (first, second) WHERE verdict IS NULL AND NOT by_rule;
CREATE TABLE kept_apart (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE stale_keys (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE stale_senses (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE stale_clusters (id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER entity_mention_arrives AFTER INSERT ON entity_mentions BEGIN
    INSERT INTO stale_keys VALUES (new.key) {_IGNORE};
END;
CREATE TRIGGER entity_mention_leaves AFTER DELETE ON entity_mentions BEGIN
    INSERT INTO stale_keys VALUES (old.key) {_IGNORE};
    UPDATE senses SET mentions = mentions - 1 WHERE id = old.sense;
    DELETE FROM senses WHERE id = old.sense AND mentions = 0;
END;
CREATE TRIGGER entity_mention_moves AFTER UPDATE OF sense ON entity_mentions BEGIN
    UPDATE statements SET settled = 0 WHERE (subject = new.id OR object = new.id) AND settled;
    INSERT INTO stale_clusters SELECT new.sense WHERE new.sense NOT NULL {_IGNORE};
END;
CREATE TRIGGER sense_leaves AFTER DELETE ON senses BEGIN
    INSERT INTO stale_clusters SELECT id FROM senses WHERE entity = old.entity {_IGNORE};
    DELETE FROM entities WHERE id = old.entity
        AND NOT EXISTS (SELECT 1 FROM senses WHERE entity = old.entity);
END;
-- A list for each sense is much quicker to write than a second index on `blocks`.
CREATE TRIGGER block_list_leaves AFTER DELETE ON block_lists BEGIN
    DELETE FROM blocks WHERE sense = old.sense AND block IN (SELECT value FROM json_each(old.blocks));
END;
CREATE TRIGGER pair_arrives AFTER INSERT ON pairs BEGIN
    INSERT INTO stale_senses VALUES (new.first), (new.second) {_IGNORE};
END;
CREATE TRIGGER pair_leaves AFTER DELETE ON pairs BEGIN
    INSERT INTO stale_senses VALUES (old.first), (old.second) {_IGNORE};
END;
CREATE TRIGGER pair_changes AFTER UPDATE ON pairs BEGIN
    INSERT INTO stale_clusters VALUES (new.first), (new.second) {_IGNORE};
END;
"""
# Blocks have gained the words of a name, so that a short name meets its full one.
TO_FORMAT_3 = "INSERT OR IGNORE INTO stale_senses SELECT id FROM senses;"

_PAIR = "first, second, reason, by_rule"
# A short name from another document counts only where it could be short for just one name.
_IS_OPEN = f"""(reason != '{SHORT_NAME}' OR 1 = (
    SELECT count(*) FROM pairs rival, (
        SELECT id FROM senses WHERE id IN (pairs.first, pairs.second) ORDER BY length(key) LIMIT 1
    ) short WHERE rival.reason IN ('{SHORT_NAME}', '{SHORT_FORM}')
    AND (rival.first = short.id OR rival.second = short.id)
))"""
_IN_DOUBT = f"FROM pairs WHERE verdict IS NULL AND NOT by_rule AND {_IS_OPEN}"


class Use(NamedTuple):
    stored_id: str
    key: str
    sense: str | None
    mention: Mention


def _marks(stored: list[list[str]]) -> tuple[tuple[str, str], ...]:
    return tuple((name, value) for name, value in stored)


def _sense(row: Any) -> Sense:
    id, key, name, type, mentions, details = row
    spellings, aliases, marks, documents, claims, apart = json.loads(details)
    return Sense(
        id,
        key,
        name,
        type,
        mentions,
        tuple(spellings),
        tuple(aliases),
        _marks(marks),
        tuple(documents),
        tuple(claims),
        apart,
    )


@dataclass(frozen=True)
class Senses:
    database: Database

    def take_stale_keys(self, limit: int) -> list[str]:
        """Pops keys to regroup. Call it inside a write, like every `take_` method."""
        sql = "DELETE FROM stale_keys WHERE key IN (SELECT key FROM stale_keys LIMIT ?) RETURNING key"
        return self.database.column(sql, limit)

    def mentions(self, keys: Sequence[str]) -> list[StoredMention]:
        return [
            StoredMention(
                id,
                spelling,
                document,
                name,
                key,
                type,
                tuple(json.loads(aliases)),
                _marks(json.loads(marks)),
                bool(apart),
                sense,
            )
            for id, spelling, document, name, key, type, aliases, marks, apart, sense in self.database.rows(
                "SELECT id, spelling, document_id, name, key, type, aliases, marks, spelling IN kept_apart,"
                f" sense FROM entity_mentions WHERE key {IN_LIST} ORDER BY id",
                as_list(keys),
            )
        ]

    def uses_of(self, keys: Iterable[str] = (), entities: Iterable[str] = ()) -> list[Use]:
        """The mentions with these keys, and those of these entities."""
        rows = self.database.rows(
            "SELECT m.id, m.key, m.sense, m.marks, m.name, coalesce(s.type, m.type), s.entity, m.document_id,"
            " substr(p.text, m.start - p.start + 1, m.stop - m.start) FROM entity_mentions m"
            " JOIN passages p ON p.number = m.passage LEFT JOIN senses s ON s.id = m.sense"
            f" WHERE m.key {IN_LIST} OR m.sense IN (SELECT id FROM senses WHERE entity {IN_LIST})"
            " ORDER BY m.document_id, m.start, m.id",
            *(as_list(keys), as_list(entities)),
        )
        return [
            Use(
                *(id, key, sense),
                Mention(
                    content_id(PurePath(document).name, quote, name, which_of(_marks(json.loads(marks))))[
                        :10
                    ],
                    *(name, type, entity, document, quote),
                ),
            )
            for id, key, sense, marks, name, type, entity, document, quote in rows
        ]

    def mark_stale(self, keys: Iterable[str] = (), clustered: Iterable[str] = ()) -> None:
        for table, values in (("stale_keys", keys), ("stale_clusters", clustered)):
            self.database.run(
                f"INSERT OR IGNORE INTO {table} SELECT value FROM json_each(?)", as_list(values)
            )

    def regroup(self, keys: Sequence[str], senses: Sequence[Sense], moves: Mapping[str, str | None]) -> None:
        """Replaces the senses under `keys`. `moves` maps mention ids to their new sense."""
        run, run_many = self.database.run, self.database.run_many
        ids = as_list(sense.id for sense in senses)
        run_many(
            "INSERT INTO senses VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL, NULL)"
            " ON CONFLICT DO UPDATE SET (name, mentions, details) = (?3, ?5, ?6)",
            [
                (
                    s.id,
                    s.key,
                    s.name,
                    s.type,
                    s.mentions,
                    as_list((s.spellings, s.aliases, s.marks, s.documents, s.claims, s.kept_apart)),
                )
                for s in sorted(senses, key=lambda sense: sense.id)
            ],
        )
        run_many("UPDATE entity_mentions SET sense = ?2 WHERE id = ?1", sorted(moves.items()))
        run(f"DELETE FROM senses WHERE key {IN_LIST} AND id NOT {IN_LIST}", as_list(keys), ids)
        run("INSERT OR IGNORE INTO stale_senses SELECT value FROM json_each(?)", ids)

    def stale(self) -> list[str]:
        return self.database.column("SELECT id FROM stale_senses")

    def get(self, ids: Iterable[str]) -> dict[str, Sense]:
        sql = f"SELECT id, key, name, type, mentions, details FROM senses WHERE id {IN_LIST}"
        return {row[0]: _sense(row) for row in self.database.rows(sql, as_list(ids))}

    def sketches(self, ids: Iterable[str]) -> dict[str, bytes]:
        sql = f"SELECT id, sketch FROM senses WHERE id {IN_LIST} AND sketch NOT NULL"
        return dict(self.database.rows(sql, as_list(ids)))

    def store_sketches(self, sketches: Mapping[str, bytes]) -> None:
        self.database.run_many("UPDATE senses SET sketch = ?2 WHERE id = ?1", sketches.items())

    def set_blocks(self, blocks: Mapping[str, Collection[int]]) -> None:
        run = self.database.run
        sql = f"SELECT sense, blocks FROM block_lists WHERE sense {IN_LIST}"
        stored = dict(self.database.rows(sql, as_list(blocks)))
        lists = {sense: str(sorted(blocks[sense])) for sense in sorted(blocks)}
        changed = {sense: listed for sense, listed in lists.items() if stored.get(sense) != listed}
        run(f"DELETE FROM block_lists WHERE sense {IN_LIST}", as_list(changed.keys() & stored))
        self.database.run_many("INSERT INTO block_lists VALUES (?, ?)", changed.items())
        run(
            "INSERT INTO blocks SELECT value, sense FROM block_lists, json_each(block_lists.blocks)"
            f" WHERE sense {IN_LIST} ORDER BY 1, 2",
            as_list(changed),
        )

    def shared_blocks(self, blocks: Collection[int], most: int) -> dict[int, list[str]]:
        """The members of each of `blocks` that has from two to `most`."""
        rows = self.database.rows(
            f"SELECT block, group_concat(sense) FROM blocks WHERE block {IN_LIST}"
            " GROUP BY block HAVING count(*) BETWEEN 2 AND ?",
            *(as_list(sorted(blocks)), most),
        )
        return {block: members.split(",") for block, members in rows}

    def set_pairs(self, ids: Sequence[str], pairs: Collection[Pair]) -> None:
        """Replaces the pairs that involve `ids`. A pair that remains keeps its verdict."""
        run, listed = self.database.run, as_list(ids)
        run(f"DELETE FROM stale_senses WHERE id {IN_LIST}", listed)
        run("INSERT OR IGNORE INTO stale_clusters SELECT value FROM json_each(?)", listed)
        stored = {(pair.first, pair.second) for pair in self._touching(ids, "true")}
        self.database.run_many(
            "DELETE FROM pairs WHERE first = ? AND second = ?", stored - {(p.first, p.second) for p in pairs}
        )
        self.database.run_many(
            "INSERT INTO pairs VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE"
            " SET (reason, by_rule) = (?3, ?4) WHERE (reason, by_rule) != (?3, ?4)",
            [(p.first, p.second, p.reason, p.by_rule) for p in pairs],
        )

    def same_pairs(self, ids: Iterable[str]) -> list[Pair]:
        """The pairs involving `ids` that a rule or the model matched, and that no user has unmerged."""
        return self._touching(
            ids,
            f"(by_rule OR verdict) AND first NOT IN kept_apart AND second NOT IN kept_apart AND {_IS_OPEN}",
        )

    def count_undecided_pairs(self) -> int:
        return int(self.database.value(f"SELECT count(*) {_IN_DOUBT}"))

    def doubts(self, after: Pair | None, limit: int) -> list[Doubt]:
        rows = self.database.rows(
            f"SELECT first, second, reason {_IN_DOUBT}"
            " AND (first, second) > (?, ?) ORDER BY first, second LIMIT ?",
            *((after.first, after.second) if after else ("", "")),
            limit,
        )
        # In order of name, since ids can depend on a document's path, and a cached reply should not.
        return [
            Doubt(
                Pair(*row), *sorted(map(self._sighting, row[:2]), key=lambda s: (s.name, s.type, s.context))
            )
            for row in rows
        ]

    def judge(self, pair: Pair, same: bool) -> None:
        sql = "UPDATE pairs SET verdict = ? WHERE first = ? AND second = ?"
        self.database.run(sql, same, pair.first, pair.second)

    def _touching(self, ids: Iterable[str], condition: str) -> list[Pair]:
        sql = f"SELECT {_PAIR} FROM pairs WHERE (first {IN_LIST} OR second {IN_LIST}) AND {condition}"
        listed = as_list(ids)
        return [
            Pair(a, b, reason, bool(rule)) for a, b, reason, rule in self.database.rows(sql, listed, listed)
        ]

    def _sighting(self, sense: str) -> Sighting:
        name, type, document, heading, text, start, end, details = self.database.rows(
            "SELECT s.name, s.type, m.document_id, p.heading, p.text, m.start - p.start, m.stop - p.start,"
            " s.details FROM senses s JOIN entity_mentions m ON m.sense = s.id"
            " JOIN passages p ON p.number = m.passage WHERE s.id = ? ORDER BY p.content, m.id LIMIT 1",
            sense,
        )[0]
        which = which_of(_marks(json.loads(details)[2]))
        said = text[start:] if which == "" else text[start:end]
        return Sighting(name, type, document, f"{heading}: {said}" if heading else said, which)
