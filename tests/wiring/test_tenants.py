"""Two tenants hold the same names with different facts."""

import asyncio
import json
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import chromadb
import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver

from hoptrace import Workspace
from hoptrace.domain.errors import StoreError, UsageError
from hoptrace.surfaces.cli import main
from tests.support.chat_server import ChatServer
from tests.support.scripted_builder import scripted_builder
from tests.support.servers import Postgres
from tests.support.typed_graph import WordEmbeddings, notes

# Each has one word that the other must never see.
FOUNDERS = {"north": "Quillon", "North": "Zebedee"}
QUESTIONS = [
    "Who founded Acme?",
    "OnProgress me about Acme",
    "How is Bob connected to Acme?",
    "What are the main themes?",
]
THREAD = {"configurable": {"thread_id": "same"}}


def open_tenant(tenant, **settings):
    return Workspace("kb", tenant=tenant, embedder=WordEmbeddings(), reader="none", **settings)


def corpus(founder):
    return notes(a=f"{founder} founded Acme.", b="Bob works for Acme.")


def model_reply(request):
    if request.form == "Summaries":  # each repeats what it was shown, so a leak would travel in it
        groups = enumerate(request.user.split("\n\n"), 1)
        return {"groups": [{"group": n, "name": "Acme", "summary": text, "facts": [1]} for n, text in groups]}
    routes = [{"move": "query", "text": "Acme and Bob", "route": r} for r in ("entity", "triple", "path")]
    routes.append({"move": "survey", "text": "Acme and Bob"})
    asking = {
        "DecomposerReply": {"question": "", "moves": routes},
        "Spellings": {"names": []},
        "Plan": {"answer_type": "entity", "subplans": []},
        "AnswerReply": {"claims": []},
        "Judgement": {"sufficient": True},
    }
    return asking.get(request.form) or scripted_builder(request)


def all_it_shows(kb):
    answers = [kb.ask(q, effort=effort, thread="same") for q in QUESTIONS for effort in ("fast", "deep")]
    rows = kb.cypher("MATCH (a)-[r]->(b) RETURN a, r, b").rows
    history = list(kb.ask_graph.get_state_history(THREAD))
    return str(
        [list(map(asdict, answers)), rows, history, kb.search("Acme"), kb.text("a"), kb.schema(), kb.merges()]
    )


def chroma_names(chroma):
    client = chromadb.HttpClient(chroma.url, settings=chromadb.Settings(anonymized_telemetry=False))
    return {collection.name for collection in client.list_collections()}


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


def stored_threads(postgres):
    with psycopg.connect(postgres.url) as connection:
        tables = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")
        return {row[0] for table in tables for row in connection.execute(f"SELECT thread_id FROM {table}")}


@pytest.mark.parametrize("on_servers", [False, True])
def test_nothing_shows_one_tenant_the_others_data(request, on_servers):
    stores = {}
    if on_servers:
        stores["vector_store"] = request.getfixturevalue("chroma").url
        stores["thread_store"] = request.getfixturevalue("postgres").url
    shown = {}
    for tenant, founder in FOUNDERS.items():
        with (
            ChatServer(model_reply) as model,
            open_tenant(tenant, model="m", base_url=model.url, **stores) as kb,
        ):
            report = kb.index(corpus(founder))
            shown[tenant] = all_it_shows(kb) + str([request.body for request in model.requests])
            assert (report.added, report.usage.cache_hits, kb.status()["documents"]) == (2, 0, 2)
    with open_tenant("north", **stores) as kb:
        shown["north"] += all_it_shows(kb)

    for tenant, text in shown.items():
        assert [name for name in FOUNDERS.values() if name.lower() in text.lower()] == [FOUNDERS[tenant]]


def test_one_neo4j_database_is_refused_to_a_second_tenant(neo4j):
    neo4j.run("CREATE (:Boat {name: 'Tern'})")
    with open_tenant("early") as early, open_tenant("north", graph_store=neo4j.url) as north:
        early.attach(neo4j.url)
        north.index(corpus("Quillon"))
        before = neo4j.contents()

        with open_tenant("south", graph_store=neo4j.url) as south, open_tenant("late") as late:
            for attempt in (
                lambda: south.index(corpus("Zebedee")),
                lambda: south.cypher("MATCH (n) RETURN n"),
                lambda: late.attach(neo4j.url),
                lambda: early.cypher("MATCH (n) RETURN n"),
            ):
                with pytest.raises(StoreError, match="workspace or tenant"):
                    attempt()
    assert neo4j.contents() == before


def test_dropping_a_tenant_removes_all_of_it_and_nothing_else(neo4j, chroma, postgres, monkeypatch, capsys):
    shared = {"vector_store": chroma.url, "thread_store": postgres.url}
    with open_tenant("stays", **shared) as kb:
        kb.index(corpus("Zebedee"))
        kb.ask("Who founded Acme?", thread="same")
    before = neo4j.contents(), chroma_names(chroma), stored_threads(postgres)
    with open_tenant("goes", graph_store=neo4j.url, **shared) as kb:
        kb.index(corpus("Quillon"))
        kb.ask("Who founded Acme?", thread="same")
    with open_tenant("goes", graph_store="embedded") as kb:  # what it left in Neo4j must go too
        kb.cypher("RETURN 1")
    drop = ["tenants", "--workspace", "kb", "--drop", "goes", "--json"]

    assert main(drop) == 2
    assert "threads outside its folder" in capsys.readouterr().err
    monkeypatch.setenv("HOPTRACE_THREAD_STORE", postgres.url)
    assert main(drop) == 0

    assert json.loads(capsys.readouterr().out) == ["stays"]
    assert (neo4j.contents(), chroma_names(chroma), stored_threads(postgres)) == before
    assert not any(b"Quillon" in file.read_bytes() for file in Path("kb").rglob("*") if file.is_file())


def test_a_thread_in_postgres_outlives_its_workspace_object_and_works_in_an_event_loop(postgres):
    question = {"messages": [("user", "Who founded Acme?")]}
    with open_tenant(None, thread_store=postgres.url) as kb:
        kb.index(corpus("Quillon"))
        kb.ask_graph.invoke(question, THREAD)
    with open_tenant(None, thread_store=postgres.url) as kb:
        assert len(asyncio.run(kb.ask_graph.ainvoke(question, THREAD))["messages"]) == 4
    assert not Path("kb/threads.sqlite").exists()


def test_a_checkpointer_that_is_passed_in_keeps_tenants_apart(postgres):
    question = {"messages": [("user", "Who founded Acme?")]}
    with PostgresSaver.from_conn_string(postgres.url) as saver:
        saver.setup()
        for tenant, messages in (("one", 2), ("two", 2), (None, 2), ("one", 4), (None, 4)):
            with closing(open_tenant(tenant, checkpointer=saver)) as kb:
                kb.index(corpus("Quillon"))
                assert len(kb.ask_graph.invoke(question, THREAD)["messages"]) == messages
        assert saver.get(THREAD)


def test_a_wrong_postgres_password_is_not_printed(postgres):
    with open_tenant(None, thread_store=postgres.url.replace("printed", "printed-either")) as kb:
        with pytest.raises(StoreError, match="password authentication failed") as raised:
            kb.ask("Who founded Acme?")
        assert postgres.password not in str(raised.value)


@pytest.mark.parametrize("name", ["../x", "a/b", "..", "", "a b", "%41", "x" * 65, "north\n"])
def test_a_name_that_could_mean_another_folder_is_refused(name):
    with pytest.raises(UsageError, match="cannot name a tenant"):
        open_tenant(name)
    assert not Path("kb").exists()


def test_the_flag_and_the_variable_choose_the_tenant(monkeypatch, capsys):
    Path("facts.tsv").write_text("subject\trelation\tobject\nAcme\tfounded_by\tQuillon\n")
    assert main(["import", "facts.tsv", "--tenant", "Acme.eu"]) == 0
    assert main(["status", "--tenant", "acme.eu"]) == main(["status"]) == 1
    capsys.readouterr()
    assert main(["tenants"]) == 0
    assert capsys.readouterr().out.split() == ["Acme.eu"]

    monkeypatch.setenv("HOPTRACE_TENANT", "Acme.eu")
    monkeypatch.setenv("HOPTRACE_READER", "none")
    asking = "ask.invoke({'messages': ['Who founded Acme?']})"
    studio = f"from hoptrace.studio import ask; print({asking}['answer'].short)"
    assert subprocess.check_output([sys.executable, "-c", studio], text=True).strip() == "Quillon"
