"""Runs of the index graph take turns, however they are started and however they end."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding

from hoptrace import HoptraceError, Workspace
from hoptrace.stores import write_lock
from tests.support.needs import PATIENCE_SECONDS

SIZES = [1, 2, 4]
THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture
def kb():
    with Workspace("kb", embedder=DeterministicFakeEmbedding(size=8)) as workspace:
        yield workspace


def lot(size):
    return [Document(f"Note {n} of {size}.", id=f"{size}-{n}") for n in range(size)]


def given(size):
    return {"documents": lot(size)}


def counts(report):
    return report.added, report.passages, report.embedded


def assert_free(kb):
    with FileLock(kb.path / "write.lock", timeout=0):
        pass
    assert kb.index(lot(8)).added == 8


@pytest.mark.parametrize("served", [False, True])
def test_tasks_at_once_each_report_their_own(kb, served):
    graph = kb.served_graph("index") if served else kb.index_graph

    async def together():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2))  # fewer than the runs
        return await asyncio.gather(*(graph.ainvoke(given(size)) for size in SIZES))

    assert [counts(state["report"]) for state in asyncio.run(together())] == [(n, n, n) for n in SIZES]
    assert_free(kb)


def test_threads_at_once_each_report_their_own(kb):
    graph, start = kb.index_graph, threading.Barrier(3, timeout=PATIENCE_SECONDS)
    ways = [
        lambda size: graph.invoke(given(size))["report"],
        lambda size: list(graph.stream(given(size), stream_mode="values"))[-1]["report"],
        lambda size: kb.index(lot(size)),
    ]

    def run(way, size):
        start.wait()
        return counts(way(size))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, ways, SIZES)) == [(n, n, n) for n in SIZES]


def test_an_interrupted_run_frees_the_lock_and_keeps_its_documents_in_its_own_report(kb):
    kb.index_graph.invoke(given(2), THREAD, interrupt_before=["split"])
    assert_free(kb)

    assert kb.index_graph.invoke(None, THREAD)["report"].added == 2
    assert len(kb.documents()) == 10


def test_a_failed_run_frees_the_lock(kb):
    with pytest.raises(HoptraceError, match="No such file"):
        kb.index_graph.invoke({**given(2), "paths": ["missing"]})
    assert_free(kb)


def test_a_cancelled_run_keeps_its_turn_until_its_step_ends():
    embedding, go_on = threading.Event(), threading.Event()

    class HeldUp(DeterministicFakeEmbedding):
        def embed_documents(self, texts):
            embedding.set()
            assert go_on.wait(PATIENCE_SECONDS)
            return super().embed_documents(texts)

    async def cancel_two(graph):
        running = asyncio.create_task(graph.ainvoke(given(2)))
        await asyncio.to_thread(embedding.wait, PATIENCE_SECONDS)
        waiting, last = (asyncio.create_task(graph.ainvoke(given(size))) for size in (1, 4))
        await asyncio.sleep(0)
        running.cancel()
        waiting.cancel()
        await asyncio.wait([running, waiting])
        with pytest.raises(TimeoutError):
            FileLock(kb.path / "write.lock").acquire(timeout=0)
        go_on.set()
        return (await last)["report"]

    with Workspace("kb", embedder=HeldUp(size=8)) as kb:
        assert counts(asyncio.run(cancel_two(kb.index_graph))) == (4, 4, 4)
        assert_free(kb)


def test_a_stream_left_open_is_named_and_closing_it_frees_the_lock(kb, monkeypatch):
    events = kb.index_graph.stream(given(2))
    next(events)
    with monkeypatch.context() as patch, pytest.raises(HoptraceError, match="Read its stream to the end"):
        patch.setattr(write_lock, "PATIENCE_SECONDS", 0.05)
        kb.index(lot(1))

    events.close()
    assert_free(kb)
