"""The standing corrections. The graph is derived from the extractions, the imports and these alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from hoptrace.domain.corrections import Correction, Ruling
from hoptrace.domain.hashing import content_id
from hoptrace.stores.ledger.database import Database
from hoptrace.stores.ledger.json_forms import json_form

# `subject` is the entity whose facts it last changed.
SCHEMA = """
CREATE TABLE corrections (
    id TEXT PRIMARY KEY, ruling TEXT NOT NULL, summary TEXT NOT NULL, reason TEXT NOT NULL,
    made_at TEXT NOT NULL, subject TEXT
);
"""


@dataclass(frozen=True)
class Corrections:
    database: Database

    def all(self) -> list[Correction]:
        """The oldest first."""
        sql = "SELECT id, ruling, summary, reason, made_at FROM corrections ORDER BY rowid"
        found = []
        for id, stored, *said in self.database.rows(sql):
            ruling, (summary, reason, made_at) = json_form(Ruling).validate_json(stored), said
            names = tuple(dict.fromkeys(end.name for end in ruling.ends))
            found.append(Correction(id, ruling.kind, summary, reason, made_at, names))
        return found

    def rulings(self) -> dict[str, Ruling]:
        """By id, which is made from the ruling, so their order does not depend on when they were made."""
        sql = "SELECT id, ruling FROM corrections ORDER BY id"
        return {id: json_form(Ruling).validate_json(ruling) for id, ruling in self.database.rows(sql)}

    def add(self, ruling: Ruling, summary: str, reason: str) -> str:
        stored, now = (
            json_form(Ruling).dump_json(ruling).decode(),
            datetime.now(UTC).isoformat(timespec="seconds"),
        )
        id = content_id(stored)[:10]
        self.database.run(
            "INSERT OR IGNORE INTO corrections VALUES (?, ?, ?, ?, ?, NULL)", id, stored, summary, reason, now
        )
        return id

    def remove(self, id: str) -> None:
        self.database.run("DELETE FROM corrections WHERE id = ?", id)

    def subjects(self) -> list[str]:
        return self.database.column("SELECT subject FROM corrections WHERE subject NOT NULL")

    def set_subjects(self, subjects: Mapping[str, str | None]) -> None:
        self.database.run_many("UPDATE corrections SET subject = ?2 WHERE id = ?1", subjects.items())
