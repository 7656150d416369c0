"""Runs a graph to its end for a caller who wants its result, and its steps as they happen."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Command

from hoptrace.domain.reports import IndexReport, OnProgress, ignore_progress
from hoptrace.domain.schema import Proposal
from hoptrace.graphs.threads import Graph
from hoptrace.state.index import IndexInput


def run_index(graph: Graph, given: IndexInput, on_progress: OnProgress) -> IndexReport:
    """Needs no thread: the ledger records what is done, so any later run resumes."""
    report: IndexReport = run_graph(graph, given, None, on_progress)["report"]
    return report


def run_index_with_approval(
    graph: Graph, given: IndexInput, on_progress: OnProgress, approve: Callable[[Proposal], bool | None]
) -> IndexReport:
    """An interrupt needs a thread, which lasts only as long as the run."""
    assert isinstance(graph.checkpointer, BaseCheckpointSaver)
    thread = f"index-{uuid4()}"
    try:
        state = run_graph(graph, given, thread, on_progress)
        for interrupt in state.get("__interrupt__", ()):
            rulings = {proposal.name: approve(proposal) for proposal in interrupt.value["types"]}
            state = run_graph(graph, Command(resume=rulings), thread, on_progress)
    finally:
        graph.checkpointer.delete_thread(thread)
    report: IndexReport = state["report"]
    return report


def run_graph(graph: Graph, given: Any, thread: str | None, on_progress: OnProgress) -> Any:
    """Returns its last state."""
    config: Any = {} if thread is None else {"configurable": {"thread_id": thread}}
    if on_progress is ignore_progress:  # to stream its steps, LangGraph hands each node to another thread
        return graph.invoke(given, config)
    state = None
    for within, mode, event in graph.stream(given, config, stream_mode=["custom", "values"], subgraphs=True):
        if mode == "custom":
            on_progress(event)
        elif not within:
            state = event
    return state
