"""Code holds a model's Cypher to the day that was asked about, whatever the model wrote."""

import re
from contextlib import contextmanager

import pytest
from langchain_core.documents import Document

from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import Script, asking, written
from tests.support.scripted_builder import scripted_builder
from tests.support.typed_graph import workspace

MEMOS = {
    "2022-01-05": "Ann Lee leads Acme. Ann Lee was born in 1970. Ann Lee founded Birch. Bo works for Birch.",
    "2024-04-02": "Cy Dunn leads Acme. Cy Dunn was born in 1980. Cy Dunn founded Birch.",
}
ACME, BIRCH = "(a:Entity {name: 'Acme'})", "(a:Entity {name: 'Birch'})"
HELD = [
    (f"MATCH {ACME}-[:FACT]->(b) RETURN b.name AS found", "Ann Lee"),
    (
        f"MATCH {BIRCH}-[r:FACT]->(b:Entity) WHERE r.relation = 'x' OR b.name STARTS WITH ''"
        " RETURN b.name AS found",
        "Ann Lee",
    ),
    (f"MATCH {ACME} OPTIONAL MATCH (b)<-[:FACT]-(a) // all\nWITH b RETURN b.name AS found;", "Ann Lee"),
    ("MATCH (e:Entity)-[:HAS_ATTRIBUTE]->(v) RETURN v.value AS found", "1970"),
    ("MATCH (v:Attribute) RETURN v.value AS found", "1970"),
    (
        f"MATCH {ACME}-[:FACT*1..2]-(b) WHERE b <> a RETURN DISTINCT b.name AS found ORDER BY found",
        "Ann Lee; Birch",
    ),
    (
        "MATCH (b:Entity) WHERE EXISTS { MATCH (b)<-[:FACT {relation: 'led_by'}]-() } RETURN b.name AS found",
        "Ann Lee",
    ),
]
REFUSED = [
    "MATCH (s:Sentence) RETURN s.text AS found",
    "MATCH (s) RETURN s.text AS found",
    f"MATCH {ACME}-[r]->(b) RETURN b.name AS found",
    f"MATCH {ACME}-->(b) RETURN b.name AS found",
    "MATCH (b:Entity) WHERE (b)<-[:FACT]-() RETURN b.name AS found",
]


def from_rows(request):
    row = re.search(r"^(Q\d+)\.1 ", request.user, re.MULTILINE)
    return written("These.", [row[1]], f"{row[1]}.found") if row else asking()


@contextmanager
def memos(folder, **settings):
    script = Script(Cypher={"cypher": None})

    def reply(request):
        return (script if request.form in script.replies else scripted_builder)(request)

    with ChatServer(reply) as server, workspace(folder, server, reranker="none", **settings) as kb:
        kb.index([Document(text, id=day, metadata={"date": day}) for day, text in MEMOS.items()])

        def ask(cypher):
            script.replies["Plan"] = {"answer_type": "list", "subplans": [{"cypher": cypher}]}
            script.replies["AnswerReply"] = [
                asking({"move": "query", "text": f"Acme? {cypher}"}),
                from_rows,
            ]
            server.requests.clear()
            answer = kb.ask(f"What of Acme, {len(cypher)}?", as_of="2023-06")
            assert not any("Dunn" in request.user for request in server.requests)
            return answer, server.requests

        yield ask


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with memos(tmp_path_factory.mktemp("memos")) as ask:
        yield ask


@pytest.mark.parametrize(("cypher", "short"), HELD)
def test_a_query_sees_only_the_facts_of_that_day(ask, cypher, short):
    assert ask(cypher)[0].short == short


@pytest.mark.parametrize("cypher", REFUSED)
def test_a_query_that_cannot_be_held_to_a_day_goes_to_repair(ask, cypher):
    answer, requests = ask(cypher)

    assert answer.short is None
    assert any("as of a date" in request.user for request in requests if request.form == "Cypher")


def test_neo4j_is_held_to_the_day_too(neo4j):
    with memos("kb", graph_store=neo4j.url) as ask:
        assert [ask(cypher)[0].short for cypher, _ in HELD] == [short for _, short in HELD]
