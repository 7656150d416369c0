"""Ledger maintenance: integrity checks, migration to a new embedder, and clean-up after deletion."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass

from hoptrace.domain.documents import Passage
from hoptrace.models.embedder import Vectors
from hoptrace.models.recipe import Recipe
from hoptrace.stores.ledger.database import Database, as_list
from hoptrace.stores.ledger.passages import Passages

_WORK_LISTS = ("inbox", "unembedded", "unlinked", "changed_subjects", "stale_names")
_WORK_LISTS_OF_FACTS = ("stale_keys", "stale_senses", "stale_clusters", "stale_subjects")


@dataclass(frozen=True)
class Maintenance:
    database: Database

    def is_unfinished(self) -> bool:
        """Whether a run left work that the next one will do."""
        lists = (*_WORK_LISTS, *_WORK_LISTS_OF_FACTS)
        return any(self.database.value(f"SELECT 1 FROM {table} LIMIT 1") for table in lists)

    def begin_purge(self, keys: Set[str]) -> None:
        """Call it in the write that removes them, so that a purge which is cut short is known."""
        self.database.remember("purge", as_list(self.awaiting_purge() | keys))

    def awaiting_purge(self) -> set[str]:
        return set(json.loads(self.database.recall("purge") or "[]"))

    def end_purge(self) -> None:
        self.database.run("DELETE FROM meta WHERE key = 'purge'")

    def faults(self) -> list[str]:
        value = self.database.value
        found = [line for line in self.database.column("PRAGMA quick_check(3)") if line != "ok"]
        if broken := len(self.database.rows("PRAGMA foreign_key_check")):
            found.append(f"{broken} rows refer to one that is gone")
        unvectored = "content NOT IN (SELECT content FROM vectors) AND number NOT IN unembedded"
        if bare := value(f"SELECT count(*) FROM passages WHERE {unvectored}"):
            found.append(f"{bare} passages have no vector")
        return found

    def words_match_passages(self) -> bool:
        with self.database.write() as connection:
            try:
                connection.execute("INSERT INTO words (words, rank) VALUES ('integrity-check', 1)")
            except sqlite3.DatabaseError as error:
                if not error.sqlite_errorname.startswith("SQLITE_CORRUPT"):
                    raise
                return False
        return True

    def rebuild_words(self) -> None:
        """Rebuilds the FTS5 index, which purges deleted passages' terms (otherwise only marked as
        deleted)."""
        self.database.run("INSERT INTO words (words) VALUES ('rebuild')")

    def recipe(self) -> Recipe | None:
        """How the stored vectors were made, where that may differ from what the embedder's files say."""
        stored = self.database.recall("recipe")
        return Recipe(**json.loads(stored)) if stored else None

    # Embedder migration: new vectors are staged under the embedder's name until all are computed.

    def unstaged(self, embedder: str, lot: int) -> tuple[int, Iterator[list[Passage]]]:
        """How many passages `embedder` has yet to embed, and those passages in batches."""
        numbers = self.database.column(
            "SELECT min(number) FROM passages WHERE ? || content NOT IN (SELECT content FROM vectors)"
            " GROUP BY content",
            _staged(embedder),
        )
        by_number = Passages(self.database).by_number
        return len(numbers), (
            list(by_number(numbers[at : at + lot]).values()) for at in range(0, len(numbers), lot)
        )

    def stage(self, embedder: str, vectors: Mapping[str, Vectors]) -> None:
        staged = {_staged(embedder) + content: vector for content, vector in vectors.items()}
        Passages(self.database).store_vectors(staged)

    def adopt_staged(self, embedder: str) -> None:
        """Swaps in the staged vectors, and invalidates all derived from the old. Call it inside a write."""
        run, prefix = self.database.run, _staged(embedder)
        run("DELETE FROM vectors WHERE content NOT IN (SELECT ? || content FROM passages)", prefix)
        run("UPDATE vectors SET content = substr(content, length(?) + 1)", prefix)
        run("DELETE FROM meta WHERE key = 'recipe'")
        run("DELETE FROM unembedded")
        run("INSERT OR IGNORE INTO stale_senses SELECT id FROM senses WHERE sketch NOT NULL")
        run("UPDATE senses SET sketch = NULL WHERE sketch NOT NULL")

    def drop_unused_summaries(self) -> None:
        self.database.run(
            "DELETE FROM summaries WHERE key NOT IN (SELECT summary FROM communities WHERE summary NOT NULL)"
        )


def _staged(embedder: str) -> str:
    return f"{embedder} "
