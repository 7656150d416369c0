"""Tells a damaged SQLite file from one that is only busy or read-only."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

# The last is what a file with other tables gives.
_DAMAGE = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR)


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """An error with no code is Python's own, about text that is not UTF-8."""
    if not hasattr(error, "sqlite_errorcode"):
        return isinstance(error, sqlite3.OperationalError)
    return error.sqlite_errorcode & 0xFF in _DAMAGE


def damage_in(path: Path, probes: Iterable[str], thorough: bool) -> str | None:
    """What is wrong with the file, if it exists. `thorough` reads every page; `probes` are queries to try."""
    if not path.exists():
        return None
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            if connection.execute("SELECT count(*) FROM sqlite_schema").fetchone()[0]:
                for probe in probes:
                    connection.execute(probe).fetchall()
            if thorough and connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                return "it fails SQLite's integrity check"
    except UnicodeDecodeError:  # SQLite's message quotes the junk
        return "its list of tables is malformed"
    except sqlite3.DatabaseError as error:
        return str(error) if is_damage(error) else None
    return None
