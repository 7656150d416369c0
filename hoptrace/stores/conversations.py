"""The file of conversations. It is not in the ledger, where saving an answer would wait for indexing."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from hoptrace.domain.conversations import Conversation, Exchange
from hoptrace.domain.errors import WorkspaceError
from hoptrace.stores.side_file import SideFile
from hoptrace.stores.sqlite_damage import is_damage

# With secure_delete, what is deleted leaves the disk at once.
_SETUP = """
PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;
CREATE TABLE IF NOT EXISTS conversations (id TEXT PRIMARY KEY, title TEXT NOT NULL, updated TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS exchanges (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, number INTEGER NOT NULL,
    exchange TEXT NOT NULL, PRIMARY KEY (conversation, number)
);
"""


class ConversationStore:
    def __init__(self, folder: Path) -> None:
        self.file = SideFile(folder, "conversations", "SELECT id, title FROM conversations LIMIT 1")

    def all(self) -> list[Conversation]:
        """The last used first."""
        with self._connected() as connection:
            rows = connection.execute("SELECT * FROM conversations ORDER BY updated DESC")
            return [Conversation(*row) for row in rows]

    def get(self, id: str) -> Conversation | None:
        with self._connected() as connection:
            row = connection.execute("SELECT * FROM conversations WHERE id = ?", (id,)).fetchone()
            return Conversation(*row) if row else None

    def length(self, id: str) -> int:
        with self._connected() as connection:
            sql = "SELECT count(*) FROM exchanges WHERE conversation = ?"
            return int(connection.execute(sql, (id,)).fetchone()[0])

    def exchanges(self, id: str, first: int = 1, most: int = -1) -> list[Exchange]:
        """They are numbered from 1."""
        sql = "SELECT exchange FROM exchanges WHERE conversation = ? AND number >= ? ORDER BY number LIMIT ?"
        with self._connected() as connection:
            rows = connection.execute(sql, (id, first, most)).fetchall()
        try:
            adapter = TypeAdapter(Exchange)
            return [adapter.validate_json(stored) for (stored,) in rows]
        except ValidationError as error:
            raise WorkspaceError("This conversation is damaged, and can only be deleted.") from error

    def add(self, id: str, title: str, exchange: Exchange) -> int:
        """Returns its number. A conversation begins with its first exchange, which gives it its title."""
        now, stored = datetime.now(UTC).isoformat(), TypeAdapter(Exchange).dump_json(exchange).decode()
        with self._connected() as connection:
            connection.execute(
                "INSERT INTO conversations VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET updated = ?3",
                (id, title, now),
            )
            added = connection.execute(
                "INSERT INTO exchanges SELECT ?1, count(*) + 1, ?2 FROM exchanges WHERE conversation = ?1"
                " RETURNING number",
                (id, stored),
            )
            return int(added.fetchall()[0][0])

    def rename(self, id: str, title: str) -> bool:
        with self._connected() as connection:
            return bool(
                connection.execute("UPDATE conversations SET title = ? WHERE id = ?", (title, id)).rowcount
            )

    def delete(self, id: str) -> bool:
        with self._connected() as connection:
            return bool(connection.execute("DELETE FROM conversations WHERE id = ?", (id,)).rowcount)

    def mend(self) -> Path | None:
        """Returns where a damaged file was set aside."""
        return self.file.set_aside() if self.file.damage(thorough=True) else None

    def delete_all(self) -> None:
        self.file.set_aside()
        self.file.delete_set_aside()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """For one transaction, so that no process holds a file that was purged or set aside."""
        try:
            with closing(sqlite3.connect(self.file.path, timeout=60)) as connection, connection:
                connection.executescript(_SETUP)
                yield connection
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise WorkspaceError(
                    "The file of conversations is damaged. Run `hoptrace rebuild`."
                ) from error
            raise WorkspaceError(f"Cannot keep conversations in {self.file.path}: {error}.") from error
