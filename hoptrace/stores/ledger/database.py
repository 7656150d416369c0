"""Connections and transactions of the ledger's SQLite file."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from hoptrace.domain.errors import WorkspaceError
from hoptrace.domain.hashing import content_id

FORMAT_VERSION = 3
BUSY_SECONDS = 600

# Binds a list of any length, passed through `as_list`, as one parameter.
IN_LIST = "IN (SELECT value FROM json_each(?))"


def as_list(values: Iterable[object]) -> str:
    return json.dumps(list(values), ensure_ascii=False)


def use_wal(connection: sqlite3.Connection) -> None:
    """Enables WAL with retries: SQLite's busy timeout skips this lock, so concurrent creation fails."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def _begin(connection: sqlite3.Connection, begin: str, timeout: float) -> None:
    if timeout == BUSY_SECONDS:
        connection.execute(begin)
        return
    connection.execute(f"PRAGMA busy_timeout = {round(timeout * 1000)}")
    try:
        connection.execute(begin)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


class Database:
    """Safe to share between threads: each transaction borrows a connection of its own."""

    def __init__(
        self, path: Path, schema: str, migrations: Mapping[int, Callable[["Database"], None]]
    ) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._thread = threading.local()
        with self._explained(), closing(self._connect()) as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise WorkspaceError(
                    f"{path.parent} has format {version}, and this hoptrace reads up to {FORMAT_VERSION}. "
                    "Upgrade hoptrace to open it."
                )
            if version == 0:
                self._create(connection, schema)
        for older in range(version or FORMAT_VERSION, FORMAT_VERSION):
            with self.write():  # all of it or none; another process may have done it meanwhile
                if self.value("PRAGMA user_version") == older:
                    migrations[older](self)
                    self.run(f"PRAGMA user_version = {older + 1}")

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        with self.read() as connection:
            return connection.execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def run(self, sql: str, *parameters: object) -> int:
        """Returns how many rows changed."""
        with self.write() as connection:
            return connection.execute(sql, parameters).rowcount

    def run_script(self, script: str) -> None:
        """Inside the open transaction, which `executescript` would commit."""
        statement = ""
        for piece in script.split(";"):
            if sqlite3.complete_statement(statement := f"{statement}{piece};"):
                self.run(statement)
                statement = ""

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.write() as connection:
            connection.executemany(sql, rows)

    def recall(self, key: str) -> str | None:
        """Reads a workspace metadata value, such as the embedder's name."""
        value: str | None = self.value("SELECT value FROM meta WHERE key = ?", key)
        return value

    def remember(self, key: str, value: str) -> None:
        self.run("REPLACE INTO meta VALUES (?, ?)", key, value)

    def read(self) -> AbstractContextManager[sqlite3.Connection]:
        """A read transaction: this thread sees one consistent snapshot."""
        return self._transaction("BEGIN")

    def write(self, timeout: float = BUSY_SECONDS) -> AbstractContextManager[sqlite3.Connection]:
        """An atomic write transaction for this thread. Do not open one inside a `read`."""
        return self._transaction("BEGIN IMMEDIATE", timeout)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str, timeout: float = BUSY_SECONDS) -> Iterator[sqlite3.Connection]:
        if (held := getattr(self._thread, "connection", None)) is not None:
            yield held
            return
        with self._explained():
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            self._thread.connection = connection
            try:
                _begin(connection, begin, timeout)
                yield connection
                connection.commit()
            finally:
                self._thread.connection = None
                connection.rollback()
                self._idle.append(connection)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536;"
            "PRAGMA temp_store = MEMORY;"
        )
        connection.create_function("content_id", 1, content_id, deterministic=True)
        return connection

    def _create(self, connection: sqlite3.Connection, schema: str) -> None:
        use_wal(connection)
        try:
            connection.executescript(
                f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
            )
        except sqlite3.OperationalError:
            connection.rollback()
            if not connection.execute("PRAGMA user_version").fetchone()[0]:  # else another process created it
                raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
                raise
            raise WorkspaceError(f"Cannot use the ledger {self.path}: {error}.") from error
