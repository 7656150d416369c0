"""Opening a Workspace: its folder, its settings, and sharing it."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import datetime

import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from hoptrace.domain.answers import as_text
from hoptrace.tools.cypher.source import GraphSource
from tests.support.chat_server import ChatServer
from tests.support.library import write_triples
from tests.support.needs import PATIENCE_SECONDS
from tests.support.scripted_builder import scripted_builder
from tests.support.typed_graph import WordEmbeddings, facts, notes, workspace


def test_with_no_path_it_is_the_workspace_that_the_command_line_would_use(monkeypatch, tmp_path):
    with Workspace() as kb:
        assert kb.path == tmp_path / ".hoptrace"
    monkeypatch.setenv("HOPTRACE_WORKSPACE", "elsewhere")
    with Workspace() as kb:
        assert kb.path == tmp_path / "elsewhere"


def test_an_unknown_setting_is_refused_with_the_names_that_users_write():
    with pytest.raises(HoptraceError, match="no setting seed") as raised:
        Workspace("kb", seed="legal")
    assert "schema" in str(raised.value) and str(raised.value).count("seed") == 1


def test_what_is_neither_a_path_nor_a_document_is_named():
    with Workspace("kb") as kb, pytest.raises(HoptraceError, match="not a NoneType"):
        kb.index(None)


@pytest.mark.parametrize(
    ("written", "read"),
    [("March 3, 2020", "2020-03-03"), (datetime(2020, 3, 3, 9), "2020-03-03"), ("soon", None)],
)
def test_a_langchain_documents_date_is_read_as_a_files_is(written, read):
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        kb.index(Document("Ada founded Acme.", metadata={"date": written}))
        assert kb.documents()[0].date == read and kb.search("Acme", as_of="2021")


def test_a_graph_can_be_imported_from_the_home_folder(monkeypatch, tmp_path):
    write_triples(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    with Workspace("kb", embedder=WordEmbeddings()) as kb:
        assert kb.import_graph("~/triples.tsv").facts == 14


def test_one_type_can_be_accepted_by_its_bare_name():
    with ChatServer(scripted_builder) as server, workspace("kb", server) as kb:
        kb.index(notes(a="Acme sponsors Rovers."))
        kb.change_schema(accept="sponsors")
        assert facts(kb) == [("Acme", "sponsors", "Rovers")]


def test_threads_that_start_together_share_one_graph():
    together = threading.Barrier(8, timeout=PATIENCE_SECONDS)

    def graph(kb):
        together.wait()
        return kb.ask_graph

    with Workspace("kb") as kb, ThreadPoolExecutor(8) as pool:
        assert len(set(map(id, list(pool.map(graph, [kb] * 8))))) == 1


@pytest.mark.parametrize("file", ["ledger.sqlite", "threads.sqlite"])
def test_it_waits_for_another_process_that_is_creating_the_same_file(file, tmp_path):
    with closing(sqlite3.connect(tmp_path / file, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        with ThreadPoolExecutor() as pool:
            opening = pool.submit(open_a_thread, tmp_path)
            wait([opening], timeout=2)  # it must wait for us, so on no machine does it end in this time
            other.rollback()
        assert opening.result() == {}


def open_a_thread(folder):
    with Workspace(folder) as kb:
        return kb.ask_graph.get_state({"configurable": {"thread_id": "t"}}).values


def test_a_rebuild_spares_the_anchor_index_that_a_reader_is_building(tmp_path, monkeypatch):
    entries, rebuilds = GraphSource._entries, []

    def once_a_rebuild_had_its_chance(source, shape):
        monkeypatch.setattr(GraphSource, "_entries", entries)
        rebuilds.append(threading.Thread(target=writer.rebuild))
        rebuilds[0].start()
        rebuilds[0].join(2)  # it must wait for us, so on no machine does it end in this time
        yield from entries(source, shape)

    def opened():
        return Workspace("kb", reader="none")

    with opened() as writer, opened() as reader:
        writer.import_graph(write_triples(tmp_path))
        writer.index(notes(a="It rained."))
        monkeypatch.setattr(GraphSource, "_entries", once_a_rebuild_had_its_chance)
        try:
            assert reader.ask("Who wrote Emma?").short == "Jane Austen"
        finally:
            rebuilds[0].join()


def test_a_node_with_nothing_but_an_id_is_written_as_it():
    assert as_text({"id": "Marie Curie", "_label": "Person"}) == "Marie Curie"
