"""The anchor index, for entity linking: the graph's names and short values by normalised words. It is
stored locally, so that a read-only graph can be searched too."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from hoptrace.domain.errors import REBUILD, WorkspaceError
from hoptrace.stores.ledger.database import IN_LIST, as_list
from hoptrace.stores.sqlite_damage import damage_in, is_damage

ANCHORS_FILE = "anchors.sqlite"


class Entry(NamedTuple):
    words: str
    label: str
    property: str
    value: str
    key: str | None
    title: str


@dataclass(frozen=True)
class AnchorIndex:
    folder: Path

    def version(self) -> str | None:
        """The version of the graph that it was built from."""
        if not (self.folder / ANCHORS_FILE).exists():
            return None
        try:
            return str(self._rows("SELECT version FROM built")[0][0])
        except (WorkspaceError, IndexError):  # damaged, so it is built again
            return None

    def damage(self, thorough: bool) -> str | None:
        probes = ["SELECT version FROM built", "SELECT * FROM entries LIMIT 1"]
        return damage_in(self.folder / ANCHORS_FILE, probes, thorough)

    def expire(self) -> bool:
        """Invalidates the index and deletes leftover temporary files. Returns whether an index exists."""
        for draft in self.folder.glob(f"{ANCHORS_FILE}.*"):
            draft.unlink(missing_ok=True)
        if self.damage(thorough=True):
            (self.folder / ANCHORS_FILE).write_bytes(b"")
        elif self.version() is not None:
            with _connected(self.folder / ANCHORS_FILE) as connection, connection:
                connection.execute("UPDATE built SET version = ''")
        return (self.folder / ANCHORS_FILE).exists()

    def replace(self, version: str, entries: Iterable[Entry]) -> None:
        draft = self.folder / f"{ANCHORS_FILE}.{uuid4().hex}"
        try:
            with _connected(draft) as connection, connection:
                connection.executescript(
                    "PRAGMA journal_mode = OFF; CREATE TABLE built (version);"
                    f"CREATE TABLE entries ({', '.join(Entry._fields)});"
                    "CREATE VIRTUAL TABLE phrases USING fts5 (words, content = entries, tokenize = ascii);"
                    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab (phrases, row);"
                )
                connection.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", entries)
                connection.execute("CREATE INDEX entries_by_words ON entries (words)")
                connection.execute("INSERT INTO phrases (phrases) VALUES ('rebuild')")
                connection.execute("INSERT INTO built VALUES (?)", (version,))
            draft.replace(self.folder / ANCHORS_FILE)
        finally:
            draft.unlink(missing_ok=True)

    def equal_to(self, phrases: Iterable[str], most_each: int) -> list[Entry]:
        sql = "SELECT * FROM entries WHERE words = ? ORDER BY label, value, key LIMIT ?"
        found = self._rows(f"SELECT DISTINCT words FROM entries WHERE words {IN_LIST}", as_list(phrases))
        return [Entry(*row) for (words,) in found for row in self._rows(sql, words, most_each)]

    def holders(self, phrases: Iterable[str]) -> list[tuple[Entry, int]]:
        """Each value with these words, once for each property that holds it, and how many nodes do."""
        sql = (
            "SELECT words, label, property, value, min(key), title, count(key) FROM entries"
            f" WHERE words {IN_LIST} GROUP BY words, label, property, value"
        )
        return [(Entry(*row[:-1]), int(row[-1])) for row in self._rows(sql, as_list(phrases))]

    def containing(self, phrase: str, most: int) -> list[Entry]:
        sql = (
            "SELECT * FROM entries WHERE rowid IN (SELECT rowid FROM phrases WHERE phrases MATCH ?)"
            " ORDER BY length(words), label, value, key LIMIT ?"
        )
        return [Entry(*row) for row in self._rows(sql, f'"{phrase}"', most)]

    def words_starting_with(self, prefix: str) -> list[str]:
        sql = "SELECT term FROM vocabulary WHERE term >= ?1 AND term < ?1 || char(1114111)"
        return [term for (term,) in self._rows(sql, prefix)]

    def _rows(self, sql: str, *parameters: object) -> list[tuple[str, ...]]:
        with _connected(self.folder / ANCHORS_FILE) as connection:
            return connection.execute(sql, parameters).fetchall()


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        way_out = REBUILD if is_damage(error) else ""
        raise WorkspaceError(f"Cannot use the anchor index {path}: {error}.", way_out) from error
