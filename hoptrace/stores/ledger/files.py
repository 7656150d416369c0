"""The files on disk as they were last read, and the documents that an upload has replaced since."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any

from hoptrace.domain.documents import Failure
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

SCHEMA = """
CREATE TABLE files (
    path TEXT PRIMARY KEY, size INTEGER NOT NULL, modified INTEGER NOT NULL, digest TEXT NOT NULL,
    encoding TEXT, is_replaced INTEGER NOT NULL,
    reader INTEGER NOT NULL DEFAULT 0, outcome TEXT NOT NULL DEFAULT '', remarks TEXT NOT NULL DEFAULT '[]'
) WITHOUT ROWID;
CREATE TABLE replaced (document_id TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE) WITHOUT ROWID;
CREATE TRIGGER file_leaves AFTER DELETE ON documents BEGIN
    DELETE FROM files WHERE path = old.source
        AND NOT EXISTS (SELECT 1 FROM documents WHERE source = old.source);
END;
"""


@dataclass(frozen=True, slots=True)
class FileState:
    path: str
    size: int
    modified: int  # nanoseconds
    digest: str  # empty where an older format did not keep it
    encoding: str | None = None  # where the user named one
    is_replaced: bool = False  # an upload took the place of all that it held
    reader: int = 0  # the version of the readers that read it
    outcome: str = ""  # empty unless it read without a failure, so that it may be skipped
    remarks: tuple[Failure, ...] = ()  # of the report, to be repeated then


def _state(*row: Any) -> FileState:
    fields: list[Any] = [*row[:-1], tuple(Failure(*own) for own in json.loads(row[-1]))]
    return FileState(*fields)


@dataclass(frozen=True)
class Files:
    database: Database

    def get(self, paths: Iterable[str] | None = None) -> dict[str, FileState]:
        chosen = () if paths is None else (as_list(paths),)
        rows = self.database.rows(f"SELECT * FROM files{f' WHERE path {IN_LIST}' * len(chosen)}", *chosen)
        return {row[0]: _state(*row) for row in rows}

    def put(self, state: FileState) -> None:
        *plain, remarks = astuple(state)
        sql = "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self.database.run(sql, *plain, json.dumps(remarks))

    def read_before(self, reader: int) -> list[str]:
        """The paths whose documents come from an older version of the readers."""
        sql = """SELECT path FROM files WHERE reader < ? AND NOT is_replaced
            AND EXISTS (SELECT 1 FROM documents WHERE source = path)"""
        return self.database.column(sql, reader)

    def mark_replaced(self, ids: Iterable[str], whole_files: Iterable[str]) -> None:
        with self.database.write():
            sql = (
                f"INSERT OR IGNORE INTO replaced SELECT id FROM documents WHERE id {IN_LIST} AND source != ''"
            )
            self.database.run(sql, as_list(ids))
            self.database.run(f"UPDATE files SET is_replaced = 1 WHERE path {IN_LIST}", as_list(whole_files))

    def replaced_in(self, path: str) -> set[str]:
        sql = "SELECT id FROM documents JOIN replaced ON document_id = id WHERE source = ?"
        return set(self.database.column(sql, path))

    def unmark(self, ids: Iterable[str]) -> None:
        self.database.run(f"DELETE FROM replaced WHERE document_id {IN_LIST}", as_list(ids))
