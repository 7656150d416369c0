"""Lets a checkpointed graph run with no `thread_id`, which LangGraph refuses."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph


class Graph(CompiledStateGraph[Any, Any, Any, Any]):
    """A run that names a thread is checkpointed on it. One that names none keeps nothing."""

    @classmethod
    def of(cls, compiled: CompiledStateGraph[Any, Any, Any, Any]) -> Self:
        # `compile` takes no class. A compiled graph's public attributes are its constructor's arguments,
        # which is how LangGraph's own `copy` and `with_config` build one.
        return cls(**{key: value for key, value in vars(compiled).items() if not key.startswith("_")})

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        return CompiledStateGraph.stream(self._for(config), input, config, **options)

    def astream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> AsyncIterator[Any]:
        return CompiledStateGraph.astream(self._for(config), input, config, **options)

    def _for(self, config: RunnableConfig | None) -> "Graph":
        named = any("thread_id" in ensure_config(c).get("configurable", {}) for c in (config, self.config))
        return self if named else self.copy({"checkpointer": None})


def compile_graph(
    builder: StateGraph[Any, Any, Any, Any], name: str, checkpointer: BaseCheckpointSaver[Any] | None
) -> Graph:
    compiled = builder.compile(checkpointer=checkpointer, name=name)
    return compiled if isinstance(compiled, Graph) else Graph.of(compiled)
