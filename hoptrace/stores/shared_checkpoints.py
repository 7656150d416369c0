"""Threads in a checkpointer that other workspaces and tenants use too, such as one Postgres database."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from hoptrace.stores.checkpoints import OnThreads, Pruned

OWNER_KEY = "hoptrace_owner"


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
        for thread in self.latest_checkpoints():
            self.delete_thread(thread)

    def latest_checkpoints(self) -> dict[str, str]:
        """The id of each thread's. A caller's checkpointer can only tell by reading all of this owner's."""
        if isinstance(self._saver, Pruned):
            stored = self._saver.latest_checkpoints(self._prefix)
            return {thread.removeprefix(self._prefix): id for thread, id in stored.items()}
        return dict(sorted((_thread(saved.config), saved.checkpoint["id"]) for saved in self.list(None)))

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
