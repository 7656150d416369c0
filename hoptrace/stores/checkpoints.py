"""Where graphs keep their threads."""

import asyncio
import dataclasses
import importlib
import pkgutil
import sqlite3
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from hoptrace import domain
from hoptrace.stores.ledger.database import use_wal
from hoptrace.stores.thread_migration import MigratingSerializer

CHECKPOINTS_FILE = "threads.sqlite"


def state_serializer() -> JsonPlusSerializer:
    """Reads back our domain types, and nothing else that a file might name."""
    modules = [
        importlib.import_module(f"{domain.__name__}.{m.name}") for m in pkgutil.iter_modules(domain.__path__)
    ]
    kinds = {
        (kind.__module__, name)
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


class Checkpoints(OnThreads, SqliteSaver):
    def __init__(self, folder: Path) -> None:
        connection = sqlite3.connect(folder / CHECKPOINTS_FILE, timeout=60, check_same_thread=False)
        connection.execute("PRAGMA synchronous = NORMAL")
        super().__init__(connection, serde=state_serializer())

    def setup(self) -> None:
        if not self.is_setup:
            use_wal(self.conn)
        super().setup()

    def delete_all(self) -> None:
        with self.cursor() as cursor:
            cursor.execute("DELETE FROM checkpoints")
            cursor.execute("DELETE FROM writes")

    def close(self) -> None:
        self.conn.close()
