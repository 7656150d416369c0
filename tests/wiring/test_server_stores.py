"""A workspace whose graph is in Neo4j and whose vectors are on a Chroma server."""

import json
import subprocess
import sys
from pathlib import Path

import chromadb
import pytest

from hoptrace import Workspace
from hoptrace.domain.errors import StoreError, UsageError
from hoptrace.stores.graph.neo4j.connection import Connection
from hoptrace.surfaces.cli import main
from tests.support.chat_server import ChatServer
from tests.support.needs import ROOT
from tests.support.scripted_builder import scripted_builder
from tests.support.servers import free_port
from tests.support.typed_graph import WordEmbeddings, notes, workspace

DOCUMENTS = "MATCH (d:Document) RETURN d.id AS id ORDER BY id"


def open_kb(folder="kb", **settings):
    return Workspace(folder, embedder=WordEmbeddings(), reader="none", **settings)


def documents(kb):
    return [row["id"] for row in kb.cypher(DOCUMENTS).rows]


def test_both_graph_stores_give_the_same_passages_and_witness_rows(neo4j, chroma):
    lines = (ROOT / "examples" / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    seen = []
    for folder, stores in (("a", {}), ("b", {"graph_store": neo4j.url, "vector_store": chroma.url})):
        with Workspace(folder, reader="none", **stores) as kb:
            kb.index(ROOT / "examples" / "computing")
            seen.append([(kb.search(question), kb.ask(question).witness) for question in questions])

    assert seen[0] == seen[1]
    assert any(hop.rows for _, witness in seen[1] for hop in witness)
    assert neo4j.run(DOCUMENTS)
    assert not Path("b/graph").exists() and not Path("b/vectors").exists()


def test_the_typed_graph_follows_changes_as_the_embedded_one_does(neo4j):
    first = notes(a="Ada founded Acme. Ada was born in 1815.", b="Bob works for Acme.")
    then = notes(b="Bob works for Zenith.", c="Ada leads Zenith since 1840.")
    seen = []
    with ChatServer(scripted_builder) as server:
        for folder, store in (("a", "embedded"), ("b", neo4j.url)):
            with workspace(folder, server, graph_store=store) as kb:
                kb.index(first)
                kb.index(then)
                seen.append(
                    [sorted(json.dumps(row, sort_keys=True) for row in kb.cypher(q).rows) for q in TYPED]
                )

    assert seen[0] == seen[1]
    assert all(seen[1])


TYPED = [
    "MATCH (a:Entity)-[f:FACT]->(b:Entity) RETURN a, f, b",
    "MATCH (e:Entity)-[:HAS_ATTRIBUTE]->(a:Attribute) RETURN e.id, a",
    "MATCH (e:Entity)-[:MENTIONED_IN]->(p:Passage)-[:HAS_SENTENCE]->(s:Sentence) RETURN e.id, p, s",
]


def test_a_store_is_used_only_when_named_and_is_then_remembered_without_its_password(neo4j, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", neo4j.url)
    with open_kb() as kb:
        kb.index(notes(a="Ada founded Acme."))
    assert neo4j.run(DOCUMENTS) == []

    with open_kb(graph_store="neo4j") as kb:
        assert documents(kb) == ["a"]
    with open_kb() as kb:
        kb.index(notes(b="Bob works for Acme."))
        assert kb.status()["graph_store"] == neo4j.url
    assert len(neo4j.run(DOCUMENTS)) == 2
    assert not any(neo4j.password.encode() in f.read_bytes() for f in Path("kb").rglob("*") if f.is_file())

    monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{free_port()}")
    with open_kb() as kb, pytest.raises(UsageError, match="but NEO4J_URI is"):
        documents(kb)
    with open_kb(graph_store="embedded") as kb:
        assert documents(kb) == ["a", "b"]


def test_a_server_that_was_emptied_is_filled_again(neo4j, chroma, monkeypatch):
    monkeypatch.setattr("hoptrace.tools.search.search.MOST_UNINDEXED", 0)  # so that search uses the index
    with open_kb(graph_store=neo4j.url, vector_store=chroma.url) as kb:
        kb.index(notes(a="Ada founded Acme.", b="Bob works for Acme."))
        for loss in ("MATCH (n) DETACH DELETE n", "MATCH (d:Document {id: 'a'}) DETACH DELETE d"):
            neo4j.run(loss)
            assert documents(kb) == ["a", "b"]

        client = chromadb.HttpClient(chroma.url, settings=chromadb.Settings(anonymized_telemetry=False))
        for collection in client.list_collections():
            client.delete_collection(collection.name)
        kb.search("Acme")
        assert [collection.count() for collection in client.list_collections()] == [2]


def test_nodes_that_others_wrote_are_left_alone(neo4j):
    neo4j.run("CREATE (:Person {id: 'a'})-[:OWNS]->(:Boat)", "CREATE INDEX theirs FOR (p:Person) ON (p.id)")
    before = neo4j.contents()
    with open_kb(tenant="t", graph_store=neo4j.url) as kb:
        kb.index(notes(a="Ada founded Acme."))
        kb.index(notes(a="Ada founded Zenith."))
        kb.drop_tenant()
    assert neo4j.contents() == before

    neo4j.run("CREATE (:Document {id: 'a'})")
    before = neo4j.contents()
    with (
        open_kb(graph_store=neo4j.url) as kb,
        pytest.raises(StoreError, match="Document nodes that hoptrace did not"),
    ):
        kb.index(notes(a="Ada founded Acme."))
    assert neo4j.contents() == before


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"NEO4J_PASSWORD": "also-not-to-be-printed"}, "refused the login of neo4j"),
        ({"NEO4J_USERNAME": "nobody"}, "refused the login of nobody"),
        ({"NEO4J_DATABASE": "nope"}, "has no database named nope"),
        ({"NEO4J_URI": "neo4j://127.0.0.1:{closed}"}, "cannot be reached"),
        ({"NEO4J_URI": "bolt://neo4j:not-to-be-printed@127.0.0.1:{closed}"}, "may hold no login"),
    ],
)
def test_a_wrong_login_or_address_is_one_line_before_any_work(neo4j, monkeypatch, capsys, variables, said):
    Path("a.txt").write_text("Ada founded Acme.")
    for name, value in ({"NEO4J_URI": neo4j.url} | variables).items():
        monkeypatch.setenv(name, value.format(closed=free_port()))

    for command in (["index", "a.txt", "--graph-store", "neo4j"], ["attach"]):
        assert main(command) != 0
        [line] = capsys.readouterr().err.splitlines()
        assert said in line and "not-to-be-printed" not in line
    with Workspace() as kb:
        assert (kb.status()["documents"], kb.status()["graph_store"]) == (0, "embedded")


def test_a_server_killed_during_index_is_caught_up_by_the_next_run(neo4j, monkeypatch):
    corpus = notes(**{f"n{n}": f"Person {n} founded Firm {n}. It makes Thing {n}." for n in range(200)})
    everything = "MATCH (a)-[r]->(b) RETURN a.id + ' ' + b.id AS edge ORDER BY edge"
    write = Connection.write

    def killed_once_half_written(connection, cypher, **parameters):
        rows = write(connection, cypher, **parameters)
        if neo4j.run(DOCUMENTS):
            neo4j.kill()
        return rows

    try:
        with monkeypatch.context() as patched, open_kb(graph_store=neo4j.url) as kb:
            patched.setattr(Connection, "write", killed_once_half_written)
            with pytest.raises(StoreError, match="cannot be reached"):
                kb.index(corpus)
    finally:
        neo4j.kill()
        neo4j.start()
    with open_kb() as kb:
        assert kb.index(corpus).unchanged == len(corpus)
    with open_kb(graph_store="embedded", query_rows=100_000) as kb:
        assert neo4j.run(everything) == kb.cypher(everything).rows
    assert len(neo4j.run(DOCUMENTS)) == len(corpus)


def test_no_server_library_is_imported_until_a_server_is_named():
    script = (
        "import sys; from hoptrace import Workspace; Workspace('kb').ask_graph;"
        "print([name for name in ('neo4j', 'langchain_neo4j', 'ray', 'psycopg') if name in sys.modules])"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
