"""Rewrites a SQLite file, so that nothing which was deleted stays in its free pages or its log."""

import sqlite3
from contextlib import closing
from pathlib import Path

from hoptrace.domain.errors import WorkspaceError

READERS_SECONDS = 60


def vacuum_database(path: Path) -> None:
    again = "Run `hoptrace remove --purge` again."
    try:
        with closing(sqlite3.connect(path, READERS_SECONDS, isolation_level=None)) as connection:
            connection.execute("VACUUM")
            is_held = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        raise WorkspaceError(f"Cannot purge {path}: {error}.", again) from error
    if is_held:
        raise WorkspaceError(f"Another process still reads the old {path}.", again)
