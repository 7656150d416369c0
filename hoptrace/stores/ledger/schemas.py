"""The workspace's schema: its seed, the types learned since, and their history."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import starmap

from hoptrace.domain.errors import UsageError
from hoptrace.domain.schema import (
    Growth,
    Proposal,
    Schema,
    SchemaReport,
    SchemaType,
    SchemaVersion,
    Standing,
    TypeCount,
)
from hoptrace.stores.ledger.database import Database
from hoptrace.stores.ledger.json_forms import json_form

SCHEMA = """
CREATE TABLE type_decisions (
    kind TEXT NOT NULL, name TEXT NOT NULL, description TEXT NOT NULL, standing TEXT NOT NULL,
    folded_into TEXT, by_user INTEGER NOT NULL, PRIMARY KEY (kind, name)
) WITHOUT ROWID;
CREATE TABLE schema_versions (version INTEGER PRIMARY KEY, change TEXT NOT NULL);
"""
# `asked_types` are those that questions asked for.
FORMAT_3 = """
ALTER TABLE type_decisions ADD COLUMN one_at_a_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE type_decisions ADD COLUMN is_reversed INTEGER NOT NULL DEFAULT 0;
CREATE TABLE asked_types (
    kind TEXT NOT NULL, name TEXT NOT NULL, definition TEXT NOT NULL, PRIMARY KEY (kind, name)
) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Schemas:
    database: Database

    def seed(self) -> Schema | None:
        stored = self.database.recall("seed")
        return json_form(Schema).validate_json(stored) if stored else None

    def adopt(self, seed: Schema) -> None:
        with self.database.write():
            if seed != self.seed():
                self.database.remember("seed", json_form(Schema).dump_json(seed).decode())
                self.database.run("DELETE FROM type_decisions")
                self._new_version(f"started from {seed.name}")
                self._reconsider("SELECT passage FROM extractions")
                self.database.run("INSERT OR IGNORE INTO stale_senses SELECT id FROM senses")

    def growth(self) -> Growth:
        return Growth(**json.loads(self.database.recall("growth") or "{}"))

    def set_growth(self, growth: Growth) -> None:
        with self.database.write():
            if growth.new_types != self.growth().new_types:
                self.reconsider_new_types()
            self.database.remember("growth", json.dumps(asdict(growth)))

    def reconsider_new_types(self) -> None:
        self._reconsider("SELECT passage FROM type_uses")

    def asked(self) -> list[SchemaType]:
        sql = "SELECT definition FROM asked_types ORDER BY kind, name"
        return list(map(json_form(SchemaType).validate_json, self.database.column(sql)))

    def ask_for(self, types: Sequence[SchemaType]) -> None:
        with self.database.write():
            for type in types:
                definition = json_form(SchemaType).dump_json(type).decode()
                self.database.run(
                    "INSERT OR IGNORE INTO asked_types VALUES (?, ?, ?)", type.kind, type.name, definition
                )
                self._reconsider(
                    "SELECT passage FROM type_uses WHERE kind = ? AND name = ?", type.kind, type.name
                )
            if types:
                self._new_version(", ".join(f"added {type.kind} {type.name}" for type in types))

    def reversed_relations(self) -> list[str]:
        return self.database.column(
            "SELECT name FROM type_decisions WHERE standing = 'folded' AND is_reversed"
        )

    def shown(self) -> Schema:
        """With the types that only lack support so far, unless a user is to rule on new types."""
        schema = self.current()
        held = (
            SchemaType(p.kind, p.name, p.description, learned=True, is_held=True)
            for p in (self.proposals() if self.growth().new_types == "auto" else ())
            if p.standing == "proposed" and not schema.find(p.kind, p.name)
        )
        return replace(schema, types=(*schema.types, *held))

    def current(self) -> Schema:
        """The seed with the accepted types; folded names are synonyms. Empty before a seed is adopted."""
        with self.database.read():
            seed = self.seed() or Schema("none", ())
            sql = "SELECT kind, name, description, one_at_a_time FROM type_decisions"
            sql += " WHERE standing = 'accepted'"
            learned = [
                SchemaType(kind, name, description, one_at_a_time=bool(is_single), learned=True)
                for kind, name, description, is_single in self.database.rows(f"{sql} ORDER BY kind, name")
            ]
            types = {(type.kind, type.name): type for type in (*seed.types, *learned)}
            types |= {(t.kind, t.name): t for t in self.asked() if not seed.find(t.kind, t.name)}
            for kind, name, target in self.database.rows(
                "SELECT kind, name, folded_into FROM type_decisions WHERE standing = 'folded' ORDER BY name"
            ):
                if type := types.get((kind, target)):
                    types[kind, target] = replace(type, synonyms=(*type.synonyms, name))
            version = self.database.value("SELECT max(version) FROM schema_versions") or 0
        return replace(seed, types=tuple(types.values()), version=version)

    def proposals(self) -> list[Proposal]:
        """Each type outside the seed that a passage uses, with what was decided of it so far."""
        seed = self.seed() or Schema("none", ())
        rows = self.database.rows(
            """
            SELECT u.kind, u.name, coalesce(min(nullif(u.description, '')), ''), max(u.confidence),
                min(count(DISTINCT p.document_id), count(DISTINCT p.text)),
                coalesce(d.standing, 'proposed'), d.folded_into, d.by_user, d.one_at_a_time, d.is_reversed
            FROM type_uses u CROSS JOIN passages p ON p.number = u.passage
            LEFT JOIN type_decisions d ON d.kind = u.kind AND d.name = u.name
            GROUP BY u.kind, u.name ORDER BY u.kind, u.name
            """
        )
        known = replace(seed, types=(*seed.types, *self.asked()))
        found = [
            replace(
                p,
                by_user=bool(p.by_user),
                one_at_a_time=bool(p.one_at_a_time),
                is_reversed=bool(p.is_reversed),
            )
            for p in starmap(Proposal, rows)
        ]
        return [proposal for proposal in found if not known.find(proposal.kind, proposal.name)]

    def awaiting(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals() if proposal.standing == "awaiting"]

    def record_user_decisions(self, accepted: Mapping[str, bool]) -> None:
        """Records a user's decision on proposed types, by name. It lasts while a passage uses the type."""
        with self.database.write():
            proposals = self.proposals()
            if unknown := sorted(accepted.keys() - {proposal.name for proposal in proposals}):
                raise UsageError(f"No type {unknown[0]} has been proposed.", "See `hoptrace schema`.")
            for index, proposal in enumerate(proposals):
                if proposal.name in accepted:
                    standing: Standing = "accepted" if accepted[proposal.name] else "rejected"
                    proposals[index] = replace(proposal, standing=standing, folded_into=None, by_user=True)
            self.decide(proposals)

    def documents_using(self, proposal: Proposal) -> tuple[str, ...]:
        """The documents whose extraction supplied the proposal's description."""
        return tuple(
            self.database.column(
                "SELECT DISTINCT document_id FROM type_uses u CROSS JOIN passages p ON p.number = u.passage"
                " WHERE kind = ? AND name = ? AND description = ? ORDER BY 1",
                *(proposal.kind, proposal.name, proposal.description),
            )
        )

    def decide(self, proposals: Sequence[Proposal]) -> None:
        """Replaces all type decisions, and marks the affected facts to be derived again."""
        with self.database.write():
            before, shown = self.current(), self.shown()
            self.database.run("DELETE FROM type_decisions")
            self.database.run_many(
                "INSERT INTO type_decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    (
                        p.kind,
                        p.name,
                        p.description,
                        p.standing,
                        p.folded_into,
                        p.by_user,
                        p.one_at_a_time,
                        p.is_reversed,
                    )
                    for p in proposals
                    if p.standing != "proposed"
                ],
            )
            after, now_shown = self.current(), self.shown()
            for p in proposals:
                old, new = (own.find(p.kind, p.name) for own in (shown, now_shown))
                if (old and (old.name, old.is_held)) != (new and (new.name, new.is_held)):
                    self._reconsider(
                        "SELECT passage FROM type_uses WHERE kind = ? AND name = ?", p.kind, p.name
                    )
            was, now = ({f"{t.kind} {t.name}" for t in schema.types} for schema in (before, after))
            changes = [f"added {name}" for name in sorted(now - was)]
            changes += [f"withdrew {name}" for name in sorted(was - now)]
            if changes:
                self._new_version(", ".join(changes))

    def redact_withdrawn_types(self) -> None:
        """Redacts withdrawn types' names from the schema history, since they came from documents."""
        kept = {f"{type.kind} {type.name}" for type in self.current().types}
        sql = "SELECT version, change FROM schema_versions WHERE change NOT LIKE 'started from %'"
        for version, change in self.database.rows(sql):
            steps = (step.split(" ", 1) for step in change.split(", "))
            told = ", ".join(f"{verb} {name if name in kept else 'a type'}" for verb, name in steps)
            self.database.run("UPDATE schema_versions SET change = ? WHERE version = ?", told, version)

    def report(self) -> SchemaReport:
        with self.database.read():
            schema = self.current()
            counts = {
                (kind, name): count
                for kind, name, count in self.database.rows(
                    "SELECT 'entity', type, count(*) FROM shown_entities WHERE type != '' GROUP BY type"
                    " UNION ALL SELECT iif(value IS NULL, 'relation', 'attribute') kind, relation, count(*)"
                    " FROM facts WHERE NOT outside_schema GROUP BY kind, relation"
                )
            }
            types = [
                TypeCount(
                    t.kind,
                    t.name,
                    counts.pop((t.kind, t.name), 0),
                    "learned" if t.learned else "seed",
                    t.description,
                )
                for t in schema.types
            ]
            types += [
                TypeCount(kind, name, count, "imported")
                for (kind, name), count in counts.items()
                if kind != "entity"
            ]
            waiting = [p for p in self.proposals() if not schema.find(p.kind, p.name)]
            history = self.database.rows("SELECT version, change FROM schema_versions ORDER BY version")
            return SchemaReport(
                schema.name,
                schema.version,
                self.growth().new_types,
                types,
                waiting,
                [SchemaVersion(*row) for row in history],
            )

    def _new_version(self, change: str) -> None:
        self.database.run("INSERT INTO schema_versions VALUES (NULL, ?)", change)

    def _reconsider(self, passages: str, *parameters: object) -> None:
        run = self.database.run
        run(
            f"INSERT OR IGNORE INTO stale_keys SELECT key FROM entity_mentions WHERE passage IN ({passages})",
            *parameters,
        )
        run(f"UPDATE statements SET settled = 0 WHERE passage IN ({passages})", *parameters)
