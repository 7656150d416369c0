"""Threads in a checkpointer that other workspaces and tenants use too, such as one Postgres database."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from hoptrace.domain.errors import StoreError, UsageError
from hoptrace.stores.checkpoints import OnThreads, state_serializer

OWNER_KEY = "hoptrace_owner"
CONNECT_SECONDS = 5
MAX_CONNECTIONS = 8


class NamespacedSaver(OnThreads):
    """Stores the thread `t` as `owner:t`, so that different owners' thread names cannot collide."""

    def __init__(self, saver: BaseCheckpointSaver[Any], owner: str) -> None:
        super().__init__(serde=saver.serde)
        self._saver, self._owner, self._prefix = saver, owner, f"{owner}:"

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        saved = self._saver.get_tuple(self._stored(config))
        return saved and self._shown_tuple(saved)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        own = {**(filter or {}), OWNER_KEY: self._owner}
        found = self._saver.list(config and self._stored(config), filter=own, before=before, limit=limit)
        return map(self._shown_tuple, found)

    def put(
        self, config: RunnableConfig, checkpoint: Any, metadata: Any, new_versions: Any
    ) -> RunnableConfig:
        marked: Any = {**metadata, OWNER_KEY: self._owner}
        return self._shown(self._saver.put(self._stored(config), checkpoint, marked, new_versions))

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        self._saver.put_writes(self._stored(config), writes, task_id, task_path)

    def delete_thread(self, thread_id: str) -> None:
        self._saver.delete_thread(f"{self._prefix}{thread_id}")

    def delete_all(self) -> None:
        for thread in {_thread(saved.config) for saved in self.list(None)}:
            self.delete_thread(thread)

    def get_next_version(self, current: Any, channel: None) -> Any:
        return self._saver.get_next_version(current, channel)

    def _stored(self, config: RunnableConfig) -> RunnableConfig:
        return _on_thread(config, f"{self._prefix}{_thread(config)}")

    def _shown(self, config: RunnableConfig) -> RunnableConfig:
        return _on_thread(config, _thread(config).removeprefix(self._prefix))

    def _shown_tuple(self, saved: CheckpointTuple) -> CheckpointTuple:
        parent = saved.parent_config
        return saved._replace(config=self._shown(saved.config), parent_config=parent and self._shown(parent))


def _thread(config: RunnableConfig) -> str:
    return str(config["configurable"]["thread_id"])


def _on_thread(config: RunnableConfig, thread: str) -> RunnableConfig:
    return cast(RunnableConfig, {**config, "configurable": {**config["configurable"], "thread_id": thread}})


@contextmanager
def postgres_saver(url: str) -> Iterator[BaseCheckpointSaver[Any]]:
    try:
        import psycopg
        from langgraph.checkpoint.postgres import PostgresSaver
        from psycopg.rows import dict_row
        from psycopg_pool import ConnectionPool
    except ImportError as error:
        raise UsageError('Threads in Postgres need an extra: pip install ".[postgres]".') from error

    options: dict[str, Any] = {
        "autocommit": True,
        "row_factory": dict_row,
        "connect_timeout": CONNECT_SECONDS,
    }
    try:
        # A pool would hide the cause of a failure, and retry it for half a minute.
        with psycopg.connect(url, **options) as connection:
            connection.execute("SELECT pg_advisory_lock(hashtext('hoptrace setup'))")  # until it closes
            PostgresSaver(cast(Any, connection)).setup()
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise StoreError(f"Cannot use Postgres for threads: {cause}. Check HOPTRACE_THREAD_STORE.") from None
    except psycopg.Error as error:  # its message may quote the URL, with the password
        raise StoreError(
            f"Cannot use Postgres for threads ({type(error).__name__}). Check HOPTRACE_THREAD_STORE."
        ) from None
    with ConnectionPool(
        url,
        kwargs=options,
        min_size=1,
        max_size=MAX_CONNECTIONS,
        timeout=2 * CONNECT_SECONDS,
        check=ConnectionPool.check_connection,
    ) as pool:
        yield PostgresSaver(cast(Any, pool), serde=state_serializer())
