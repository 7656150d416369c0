"""A workspace's graphs run with or without a thread, however they are called."""

import asyncio
import operator
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from hoptrace.graphs.threads import compile_graph

THREAD = {"configurable": {"thread_id": "t"}}


class Log(TypedDict):
    lines: Annotated[list[str], operator.add]


def one_step(node):
    return StateGraph(Log).add_node("step", node).add_edge(START, "step")


@pytest.fixture
def graph():
    return compile_graph(one_step(lambda state: {"lines": ["ran"]}), "log", InMemorySaver())


async def last_streamed(graph, given, config):
    return [state async for state in graph.astream(given, config, stream_mode="values")][-1]


CALLS = {
    "invoke": lambda graph, *given: graph.invoke(*given),
    "ainvoke": lambda graph, *given: asyncio.run(graph.ainvoke(*given)),
    "stream": lambda graph, *given: list(graph.stream(*given, stream_mode="values"))[-1],
    "astream": lambda graph, *given: asyncio.run(last_streamed(graph, *given)),
    "with_config": lambda graph, given, config: graph.with_config(config).invoke(given),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_only_a_run_that_names_a_thread_is_kept(graph, call):
    assert [call(graph, {"lines": []}, None)["lines"] for _ in range(2)] == [["ran"], ["ran"]]
    assert not list(graph.checkpointer.list(None))

    assert [call(graph, {"lines": []}, THREAD)["lines"] for _ in range(2)] == [["ran"], ["ran", "ran"]]
    assert graph.get_state(THREAD).values == {"lines": ["ran", "ran"]}


@pytest.mark.parametrize("threaded", [False, True])
def test_as_a_subgraph_it_saves_nothing_in_its_own_checkpointer(graph, threaded):
    parent = one_step(graph).compile(checkpointer=InMemorySaver() if threaded else None)

    assert parent.invoke({"lines": []}, THREAD if threaded else None) == {"lines": ["ran"]}
    assert [name for name, _ in parent.get_subgraphs()] == ["step"]
    assert not list(graph.checkpointer.list(None))
