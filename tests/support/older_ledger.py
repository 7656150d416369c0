"""Turns a new ledger into one of format 2, for a migration's cases that the stored archive lacks."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

ARCHIVE = Path(__file__).parents[1] / "formats" / "format-2.tar.xz"


def _layout(ledger):
    objects = ledger.execute(
        "SELECT type, name FROM sqlite_schema WHERE sql NOT NULL ORDER BY type = 'table'"
    )
    return {
        (kind, name): [row[1] for row in ledger.execute(f"PRAGMA table_info('{name}')")]
        for kind, name in objects.fetchall()
    }


def as_format_2(folder):
    """Its tables' rows keep today's form, which the migration leaves alone."""
    with tarfile.open(ARCHIVE) as archive, TemporaryDirectory() as scratch:
        member = min(
            (own for own in archive if own.name.endswith("ledger.sqlite")), key=lambda own: len(own.name)
        )
        Path(scratch, "old").write_bytes(archive.extractfile(member).read())
        with closing(sqlite3.connect(Path(scratch, "old"))) as old:
            known = _layout(old)
    with closing(sqlite3.connect(Path(folder, "ledger.sqlite"), isolation_level=None)) as ledger:
        for (kind, name), columns in _layout(ledger).items():
            if (kind, name) not in known:
                ledger.execute(f"DROP {kind} IF EXISTS {name}")
            elif kind == "table" and name in ("statements", "facts", "type_decisions"):
                for column in set(columns) - set(known[kind, name]):
                    ledger.execute(f"ALTER TABLE {name} DROP COLUMN {column}")
        ledger.execute("DELETE FROM meta WHERE key = 'names stamp'")
        ledger.execute("PRAGMA user_version = 2")
