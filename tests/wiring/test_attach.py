"""Asking a Neo4j database of the user's own."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest

from hoptrace import Workspace
from hoptrace.domain.errors import QueryError, WorkspaceError
from hoptrace.surfaces.cli import main
from hoptrace.surfaces.inline_cypher import with_values
from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import whole_question
from tests.support.typed_graph import notes

ODD_GRAPH = """
CREATE (ada:Person:`Film Star` {name: "Ada O'Hara", born: date('1815-12-10'), nicknames: ['The Enchantress'],
                                embedding: [n IN range(1, 100) | 0.123456]})
CREATE (bob:Person {name: 'Bob Babbage', born: date('1791-12-26'), seen: datetime('2020-01-02T03:04:05Z')})
CREATE (nameless:Person {nicknames: ['Grey Ghost']})
CREATE (town:`Home Town` {name: 'Marylebone', location: point({latitude: 51.5, longitude: -0.15})})
CREATE (ada)-[:`LIVES IN` {since: date('1835-07-08'), stay: duration('P2Y')}]->(town)
CREATE (bob)-[:MENTORED]->(ada), (nameless)-[:MENTORED]->(bob)
"""


def load_movies(neo4j, shared_data):
    script = (shared_data / "movies" / "movies.cypher").read_text(encoding="utf-8")
    neo4j.run(*filter(str.strip, re.split(r";\s*$", script, flags=re.MULTILINE)))


def attached(neo4j, **settings):
    kb = Workspace("kb", reader="none", **settings)
    kb.attach(neo4j.url)
    return kb


def writing(*queries):
    """A model that plans one free step, and gives these as its Cypher and its repairs."""
    queue = list(queries)

    def reply(request):
        if request.form == "Cypher":
            return {"cypher": queue.pop(0) if queue else None}
        if request.form == "DecomposerReply":
            return whole_question(request)
        return {
            "Spellings": {"names": []},
            "Plan": {"answer_type": "list", "subplans": [{"goals": ["find them"]}] if queue else []},
            "AnswerReply": {
                "claims": [{"text": "See the rows.", "evidence": re.findall(r"\b(Q\d+):", request.user)}]
            },
            "Checks": {"checks": [{"claim": 1, "verdict": "supported"}]},
            "Judgement": {"sufficient": True},
        }[request.form]

    return ChatServer(reply)


def test_movies_are_answered_with_queries_that_can_be_pasted(neo4j, shared_data, monkeypatch, capsys):
    load_movies(neo4j, shared_data)
    before = neo4j.contents()
    monkeypatch.setenv("NEO4J_URI", neo4j.url)
    monkeypatch.setenv("HOPTRACE_READER", "none")

    assert main(["attach", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["labels"] == {"Movie": 38, "Person": 133}
    assert main(["ask", "Who directed Speed Racer?", "--json"]) == 0
    Path("answer.json").write_text(saved := capsys.readouterr().out)
    assert main(["ask", "Who directed Speed Racer?", "--queries"]) == 0
    shown = capsys.readouterr().out

    answer = json.loads(saved)
    assert answer["short"] == "Lana Wachowski; Lilly Wachowski"
    pasted = shown[shown.index("MATCH") :]
    assert neo4j.run(pasted) == answer["witness"][0]["rows"]
    assert main(["replay", "answer.json"]) == 0
    assert neo4j.contents() == before


def test_a_model_that_emits_writes_changes_nothing(neo4j, shared_data):
    load_movies(neo4j, shared_data)
    before = neo4j.contents()
    refused = [
        "MATCH (n) DETACH DELETE n",
        "MATCH (p:Person) /* RETURN p */ sEt p.born = 0 RETURN p.name",
        "MATCH (p:Person) RETURN p.name; CREATE (:Movie)",
        "LOAD CSV FROM 'file:///absent.csv' AS line RETURN line",
        "CALL db.createLabel('Planted')",
        "CALL { CREATE (:Movie) } IN TRANSACTIONS RETURN 1",
    ]
    honest = (
        "MATCH (p:Person)-[:DIRECTED]->(m:Movie {title: 'Speed Racer'}) RETURN p.name AS name ORDER BY name"
    )

    with writing(*refused, honest) as model, attached(neo4j, model="m", base_url=model.url, repairs=6) as kb:
        answer = kb.ask("Who directed Speed Racer?", effort="deep")
        for query in refused:
            with pytest.raises(QueryError):
                kb.cypher(query)

    [hop] = [hop for hop in answer.witness if hop.repairs]
    assert len(hop.repairs) == len(refused)
    assert [row["name"] for row in hop.rows] == ["Lana Wachowski", "Lilly Wachowski"]
    assert neo4j.contents() == before


def test_a_reversed_arrow_is_turned_with_no_call_and_no_embedding_enters_a_prompt(neo4j):
    neo4j.run(ODD_GRAPH)
    backwards = "MATCH (t:`Home Town`)-[:`LIVES IN`]->(p:Person) RETURN p.name AS name"

    with writing(backwards) as model, attached(neo4j, model="m", base_url=model.url) as kb:
        answer = kb.ask("Where does Ada O'Hara live?", effort="deep")

    assert [hop.rows for hop in answer.witness if hop.repairs] == [[{"name": "Ada O'Hara"}]]
    assert [request.form for request in model.requests].count("Cypher") == 1
    prompts = "\n".join(request.user for request in model.requests)
    assert "born: DATE" in prompts and "location: POINT" in prompts and "0.123456" not in prompts


def test_dates_points_lists_and_odd_labels_all_work(neo4j):
    neo4j.run(ODD_GRAPH)
    expected = {
        "Where does Ada O'Hara live?": "Marylebone",
        "Who mentored The Enchantress?": "Bob Babbage",
        "Who was mentored by Grey Ghost?": "Bob Babbage",
        "When was Ada O'Hara born?": "1815-12-10",
    }
    with attached(neo4j) as kb:
        answers = {question: kb.ask(question) for question in expected}
        [row] = kb.cypher("MATCH (a)-[r:`LIVES IN`]->(t), (b)-->(a) RETURN a, r, t.location, b.seen").rows

        assert {question: answer.short for question, answer in answers.items()} == expected
        for answer in answers.values():
            assert kb.replay(json.loads(json.dumps(asdict(answer)))).holds
            assert all(kb.cypher(with_values(h.cypher, h.parameters)).rows == h.rows for h in answer.witness)
    assert (row["a"]["_label"], row["a"]["nicknames"]) == ("Film Star:Person", ["The Enchantress"])
    assert row["r"] == {"_label": "LIVES IN", "since": "1835-07-08", "stay": "P2Y"}
    assert row["t.location"] == {"longitude": -0.15, "latitude": 51.5}
    assert row["b.seen"] == "2020-01-02T03:04:05+00:00"


def test_attaching_again_finds_what_is_new(neo4j):
    neo4j.run(ODD_GRAPH)
    with attached(neo4j) as kb:
        neo4j.run(
            "MATCH (b {name: 'Bob Babbage'}) CREATE (b)-[:DESIGNED]->(:Machine {name: 'Zenith Engine'})"
        )
        assert kb.ask("Who designed the Zenith Engine?").abstained

        kb.attach()
        assert kb.ask("Who designed the Zenith Engine?").short == "Bob Babbage"


def test_counts_are_whole_but_only_a_sample_is_looked_at(neo4j):
    neo4j.run(
        "UNWIND range(1, 300) AS n CREATE (:Part {name: 'part ' + n})-[:IN]->(:Box)",
        "CREATE (:Part {name: 'Last Part', serial: 'Rare Serial'})-[:IN]->(:Crate {name: 'Big Crate'})",
    )
    with Workspace("kb", reader="none") as kb:
        report = kb.attach(neo4j.url, sample=10)
        assert report.labels == {"Box": 300, "Crate": 1, "Part": 301}
        assert "(:Part)-[:IN]->(:Crate)" in report.relationships
        assert "serial" not in report.properties["Part"]

        assert "serial" in kb.attach(sample=1000).properties["Part"]


def test_a_workspace_either_holds_a_graph_or_is_attached_to_one(neo4j):
    neo4j.run(ODD_GRAPH)
    with attached(neo4j) as kb, pytest.raises(WorkspaceError, match="only reads"):
        kb.index(notes(a="Ada founded Acme."))

    with Workspace("other") as kb:
        kb.index(notes(a="Ada founded Acme."))
        with pytest.raises(WorkspaceError, match="graph of its own"):
            kb.attach(neo4j.url)
