"""A graph whose runs take turns, each holding the writer's lock until it ends, fails or is interrupted."""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import aclosing, closing
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph

from hoptrace.graphs.threads import Graph
from hoptrace.stores.write_lock import WriteLock

_END = object()


class WriterBuilder(StateGraph[Any, Any, Any, Any]):
    """The lock is kept here, since every copy that LangGraph makes of a compiled graph keeps its builder."""

    def __init__(self, lock: WriteLock, *schemas: Any, **options: Any) -> None:
        super().__init__(*schemas, **options)
        self.lock = lock

    def compile(self, *arguments: Any, **options: Any) -> "WriterGraph":
        return WriterGraph.of(super().compile(*arguments, **options))


class WriterGraph(Graph):
    """The turn is shared only while the run advances: what its reader does between events is not its work."""

    builder: WriterBuilder

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        events = cast(Generator[Any, None, None], super().stream(input, config, **options))
        with self.builder.lock.reserved() as turn, closing(events):
            while True:
                with turn.shared():
                    event = next(events, _END)
                if event is _END:
                    return
                yield event

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        events = cast(AsyncGenerator[Any, None], super().astream(input, config, **options))
        async with self.builder.lock.areserved() as turn, aclosing(events):
            while True:
                with turn.shared():
                    event = await anext(events, _END)
                if event is _END:
                    return
                yield event
