"""Runs a query in the worker, under limits of time, rows and memory."""

import json
import re
import sqlite3
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hoptrace.domain.errors import SqlError
from hoptrace.domain.graph import Json
from hoptrace.domain.questions import is_text
from hoptrace.models.budget import POLL_SECONDS, raise_if_cancelled
from hoptrace.stores.graph.store import MEGABYTE, Limits

LONGEST_QUERY = 100_000  # characters
_TOKEN = re.compile(r"""'[^']*'|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?(?:\*/|\Z)|"((?:[^"]|"")*)\"""", re.DOTALL)
_AFFINITY = {"number": "NUMERIC", "boolean": "INTEGER"}
_CAUSES = {
    "not authorized": "Only SELECT is allowed, since queries are read-only",
    "authorization denied": "Only SELECT is allowed, since queries are read-only",
    "You can only execute one statement": "Only one statement is allowed",
    "user-defined aggregate": "sum and avg take only numbers, and one of the values is text",
    "out of memory": "The query passed its limit of memory",
    "string or blob too big": "A value passed the limit of a result's size",
}


@dataclass(frozen=True)
class Loaded:
    """A table's rows have the rowids 1, 2 and so on."""

    name: str
    columns: Sequence[str]
    types: Sequence[str]
    rows: Sequence[Sequence[Json]]


@dataclass(frozen=True)
class Outcome:
    columns: list[str]
    rows: list[list[Json]]
    capped: bool
    reads: list[list[str]]  # pairs of a table and a column


def run(queries: Sequence[str], tables: Sequence[Loaded], limits: Limits) -> list[Outcome]:
    """The first must succeed. The others are left out if they fail, or if the time runs out."""
    asked = {
        "queries": queries,
        "seconds": limits.seconds,
        "rows": limits.rows,
        "bytes": min(int(limits.result_mb * MEGABYTE), 2**30),
        "memory": int(limits.memory_mb * MEGABYTE),
    }
    lines, is_late = _exchange(json.dumps(asked).encode() + b"\n" + _database(tables), limits.seconds)
    replies = [json.loads(line) for line in lines.split(b"\n")[:-1]]
    if not replies:
        raise SqlError(limits.too_slow if is_late else "The query crashed its engine.")
    if error := replies[0].get("error"):
        cause = next(
            (own for start, own in _CAUSES.items() if error.startswith(start)), f"SQLite says: {error}"
        )
        raise SqlError(f"{cause}.")
    if not replies[0]["columns"]:
        raise SqlError("The query holds no SELECT.")
    if replies[0]["capped"] and not replies[0]["rows"]:
        raise SqlError(limits.too_big)
    return [Outcome(**reply) for reply in replies if "error" not in reply]


def checked(query: str) -> str:
    if not query.strip() or not is_text(query):
        raise SqlError("The query is empty, or is not valid text.")
    if len(query) > LONGEST_QUERY:
        raise SqlError(f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}.")
    return query


def strictly_quoted(query: str) -> str:
    """SQLite reads a misspelt "name" as text, and would compare or count that. A `name` is an error."""

    def requoted(token: re.Match[str]) -> str:
        return token[0] if token[1] is None else "`{}`".format(token[1].replace('""', '"').replace("`", "``"))

    return _TOKEN.sub(requoted, query)


def quoted(name: str) -> str:
    """As a query has to write it."""
    return name if is_bare(name) else '"{}"'.format(name.replace('"', '""'))


@cache
def is_bare(name: str) -> bool:
    """Whether it needs no quotes, which a keyword does."""
    with closing(sqlite3.connect(":memory:")) as connection, suppress(sqlite3.Error):
        probe = f'SELECT {name} FROM (SELECT 7 AS "{name}") AS {name}'
        return name.isidentifier() and connection.execute(probe).fetchone() == (7,)
    return False


def _database(tables: Sequence[Loaded]) -> bytes:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("PRAGMA user_version = 1")  # an empty database has no bytes to send
        for table in tables:
            if len(table.columns) > (most := connection.getlimit(sqlite3.SQLITE_LIMIT_COLUMN)):
                raise SqlError(f"The table {table.name} has over {most:,} columns, which is SQLite's limit.")
            columns = (
                f"{quoted(name)} {_AFFINITY.get(kind, 'TEXT COLLATE NOCASE')}"
                for name, kind in zip(table.columns, table.types, strict=True)
            )
            connection.execute(f"CREATE TABLE {quoted(table.name)} ({', '.join(columns)})")
            marks = ", ".join("?" * len(table.columns))
            connection.executemany(f"INSERT INTO {quoted(table.name)} VALUES ({marks})", table.rows)
        connection.commit()
        return connection.serialize()


def _exchange(sent: bytes, seconds: float) -> tuple[bytes, bool]:
    """What the worker wrote, and whether it had to be ended."""
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("worker.py"))]
    with (
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as worker,
        ThreadPoolExecutor(1) as pool,
    ):
        deadline, talk = time.monotonic() + seconds, pool.submit(worker.communicate, sent)
        try:
            while (is_running := not wait([talk], POLL_SECONDS).done) and time.monotonic() < deadline:
                raise_if_cancelled()
        finally:
            worker.kill()
        return talk.result()[0], is_running
