"""Where graphs keep their threads."""

import asyncio
import dataclasses
import importlib
import pkgutil
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.base.id import UUID
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from hoptrace import domain
from hoptrace.domain.errors import REBUILD, WorkspaceError
from hoptrace.stores.ledger.database import use_wal
from hoptrace.stores.sqlite_damage import is_damage
from hoptrace.stores.thread_file import ThreadFile
from hoptrace.stores.thread_migration import MigratingSerializer

# Each checkpoint holds all of its thread's messages, so keeping every turn's takes quadratic room.
TURNS_KEPT = 5
MOST_LOG_BYTES = 4 * 2**20
# The namespaces that `History` writes. They are never pruned.
TITLE, EXCHANGES = "~title", "~exchanges"
OF_A_GRAPH = f"checkpoint_ns NOT IN ('{TITLE}', '{EXCHANGES}')"

_UUID_EPOCH = datetime(1582, 10, 15, tzinfo=UTC)
_OLDEST_KEPT = """SELECT checkpoint_id FROM checkpoints
WHERE thread_id = ? AND checkpoint_ns = '' AND json_extract(CAST(metadata AS TEXT), '$.source') = 'input'
ORDER BY checkpoint_id DESC LIMIT 1 OFFSET ?"""
_PRUNE = (
    "DELETE FROM writes WHERE thread_id = ?1 AND checkpoint_id < ?2",
    f"DELETE FROM checkpoints WHERE thread_id = ?1 AND checkpoint_id < ?2 AND {OF_A_GRAPH}",
    "UPDATE checkpoints SET parent_checkpoint_id = NULL WHERE thread_id = ?1 AND parent_checkpoint_id < ?2",
)


class UnreadableThread(WorkspaceError):
    """The file is sound, but what it holds of one thread is not."""

    SUMMARY = ""


def saved_at(checkpoint_id: str) -> str:
    """A checkpoint's id holds its time, so a list of threads need not read them."""
    return (_UUID_EPOCH + timedelta(seconds=UUID(checkpoint_id).time // 10**7)).isoformat()


def id_at(time: datetime, step: int) -> str:
    """A checkpoint's id, as LangGraph would have made it at that time."""
    ticks = (time - _UUID_EPOCH) // timedelta(microseconds=1) * 10
    return str(UUID(int=(ticks >> 12) << 80 | (ticks & 0xFFF) << 64 | step, version=6))


def place(thread: str, namespace: str = "", id: str | None = None) -> RunnableConfig:
    named = {"checkpoint_id": id} if id else {}
    return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace, **named}}


def state_serializer() -> JsonPlusSerializer:
    """Reads back our domain types, and nothing else that a file might name."""
    modules = [
        importlib.import_module(f"{domain.__name__}.{m.name}") for m in pkgutil.iter_modules(domain.__path__)
    ]
    # A type that moved is read through the module that had it, which still imports it.
    kinds = {
        (m.__name__, name)
        for m in modules
        for name, kind in vars(m).items()
        if dataclasses.is_dataclass(kind)
    }
    return MigratingSerializer(allowed_msgpack_modules=sorted(kinds))


class OnThreads(BaseCheckpointSaver[str]):
    """The SQLite and Postgres savers refuse `ainvoke`; this runs their methods on a thread instead."""

    async def aget_tuple(self, *args: Any, **kwargs: Any) -> Any:
        return await asyncio.to_thread(self.get_tuple, *args, **kwargs)

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        for saved in await asyncio.to_thread(lambda: list(self.list(*args, **kwargs))):
            yield saved

    async def aput(self, *args: Any, **kwargs: Any) -> Any:
        return await asyncio.to_thread(self.put, *args, **kwargs)

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await asyncio.to_thread(self.put_writes, *args, **kwargs)

    async def adelete_thread(self, thread_id: str) -> None:
        await asyncio.to_thread(self.delete_thread, thread_id)


class Pruned(BaseCheckpointSaver[str], ABC):
    """A saver that hoptrace opened itself. When a turn starts, it drops the steps of old turns."""

    def put(
        self, config: RunnableConfig, checkpoint: Any, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        saved = super().put(config, checkpoint, metadata, new_versions)
        if metadata.get("source") == "input" and not config["configurable"].get("checkpoint_ns"):
            self.prune_thread(str(config["configurable"]["thread_id"]))
        return saved

    @abstractmethod
    def prune_thread(self, thread: str) -> None:
        """Keeps the checkpoints of the last TURNS_KEPT turns, with those of their subgraphs."""

    @abstractmethod
    def latest_checkpoints(self, prefix: str = "") -> dict[str, str]:
        """The id of each thread's, for the threads whose names start so."""


class Checkpoints(OnThreads, Pruned, SqliteSaver):
    """Opens its file on first use, so that a run with no thread never needs it."""

    def __init__(self, file: ThreadFile) -> None:
        super().__init__(None, serde=state_serializer())  # type: ignore[arg-type]
        self._file = file
        self._open: list[sqlite3.Connection] = []  # at most one; LangGraph's shallow copies share it

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with self.lock:
            try:
                self.conn = self._open[0] if self._open else self._connect()
                with self.conn:
                    yield self.conn.cursor()
            except sqlite3.DatabaseError as error:
                self._disconnect()  # the next use finds the file that `rebuild` put in its place
                if is_damage(error):
                    raise WorkspaceError(
                        f"{self._file.path} is damaged ({error}).",
                        REBUILD,
                        public="The file of conversations is damaged.",
                    ) from error
                raise WorkspaceError(f"Cannot keep threads in {self._file.path}: {error}.") from error

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        thread = str(config["configurable"]["thread_id"])
        try:
            return super().get_tuple(config)
        except (ValueError, NotImplementedError) as error:  # junk in a value, or in the name of its type
            raise UnreadableThread(f"The thread {thread!r} is damaged.", REBUILD) from error

    def latest_checkpoints(self, prefix: str = "") -> dict[str, str]:
        if not self._file.path.exists():
            return {}
        with self.cursor() as cursor:
            cursor.execute("SELECT thread_id, max(checkpoint_id) FROM checkpoints GROUP BY thread_id")
            return {thread: id for thread, id in cursor if thread.startswith(prefix)}

    def prune_thread(self, thread: str) -> None:
        with self.cursor() as cursor:
            for (oldest,) in cursor.execute(_OLDEST_KEPT, (thread, TURNS_KEPT - 1)).fetchall():
                for sql in _PRUNE:
                    cursor.execute(sql, (thread, oldest))
        self._shrink()

    def delete_thread(self, thread_id: str) -> None:
        """With `secure_delete` and the log emptied, its text leaves the disk at once."""
        super().delete_thread(thread_id)
        self._shrink()
        with self.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    def delete_all(self) -> None:
        with self.cursor() as cursor:
            cursor.execute("DELETE FROM checkpoints")
            cursor.execute("DELETE FROM writes")

    def damage(self) -> str | None:
        """Reads every page of the file, and the last checkpoint of each thread."""
        if damage := self._file.damage(thorough=True):
            return damage
        unreadable = self._unreadable()
        return f"these threads cannot be read: {', '.join(unreadable)}" if unreadable else None

    def mend(self) -> Path | None:
        """Drops what is damaged, and prunes the rest. Returns where a damaged file is kept."""
        if self._file.damage(thorough=True):
            with self.lock:
                self._disconnect()
                return self._file.set_aside()
        aside = None
        if unreadable := self._unreadable():
            aside = self._file.place_aside()
            with self.cursor() as cursor, closing(sqlite3.connect(aside)) as copy:
                cursor.connection.backup(copy)
        for thread in self.latest_checkpoints():
            (self.delete_thread if thread in unreadable else self.prune_thread)(thread)
        return aside

    def close(self) -> None:
        self._disconnect()

    def _unreadable(self) -> Sequence[str]:
        found = []
        for thread in self.latest_checkpoints():
            try:
                for namespace in ("", TITLE):
                    self.get_tuple(place(thread, namespace))
            except UnreadableThread:
                found.append(thread)
        return found

    def _shrink(self) -> None:
        """SQLite reuses free pages, but gives them back only when asked."""
        with self.cursor() as cursor:
            [(free, pages)] = cursor.execute("SELECT * FROM pragma_freelist_count, pragma_page_count")
            if free > pages / 2:
                cursor.execute("VACUUM")
                cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def _connect(self) -> sqlite3.Connection:
        self.conn = sqlite3.connect(self._file.path, timeout=60, check_same_thread=False)
        self._open.append(self.conn)
        self.conn.executescript(f"PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = {MOST_LOG_BYTES}")
        self.conn.execute("PRAGMA secure_delete = ON")
        use_wal(self.conn)
        self.is_setup = False
        self.setup()
        return self.conn

    def _disconnect(self) -> None:
        while self._open:
            self._open.pop().close()
