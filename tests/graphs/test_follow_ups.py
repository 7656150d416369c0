"""A follow-up keeps the last answer and its evidence. Scripted replies prove only control flow."""

import re

import pytest

from tests.support.chat_server import ChatServer
from tests.support.library import write_triples
from tests.support.scripted_asker import Script, asking, cite, written
from tests.support.scripted_reviewer import cells_by, columns_like
from tests.support.typed_graph import notes, workspace

DEALS = {
    f"{kind}-{n:02}": f"The {kind} pays a penalty of {n} | *euros*."
    for kind in ("buyer", "developer")
    for n in range(20)
}
LISTING = {"text": "These do:", "kind": "rows", "evidence": ["Q1"]}


def only_developers(request):
    rows = sorted(
        re.findall(r'^(Q1\.\d+) "(developer-\d+)"', request.user, re.MULTILINE), key=lambda row: row[1]
    )
    return {"claims": [LISTING | {"evidence": [id for id, _ in rows]}]} if rows else asking()


@pytest.fixture
def asked():
    script = Script(
        AnswerReply=[
            asking({"move": "review", "text": "A penalty?"}),
            {"claims": [LISTING]},
            only_developers,
        ],
        ColumnsReply=columns_like(penalty={"type": "text"}),
        CellsReply=cells_by(penalty=r"penalty of (.*)\."),
        ValuesReply={"groups": []},
    )
    with ChatServer(script) as server, workspace("kb", server, index_model="none", reranker="none") as kb:
        kb.index(notes(**DEALS))
        assert len(kb.ask("Which have a penalty?", thread="t").citations) == 40
        server.requests.clear()
        yield kb, server


def test_a_follow_up_filters_and_sorts_the_last_table_with_no_new_reading(asked):
    kb, server = asked

    answer = kb.ask("Only the developer agreements, by name.", thread="t")

    assert [request.form for request in server.requests] == ["AnswerReply", "Checks"]
    assert "Its answer, with its evidence:\n- These do: Q1" in server.requests[0].user
    assert answer.text.split("\n")[2:5] == [
        "| document | penalty |",
        "|---|---|",
        r"| developer-00 | 0 \| \*euros\* [1] |",
    ]
    assert [citation.document_id for citation in answer.citations] == [f"developer-{n:02}" for n in range(20)]
    assert answer.coverage.read == 40 and kb.replay(answer).holds
    assert len(kb.ask("Again.", thread="t").citations) == 20


@pytest.mark.parametrize("change", ["an addition", "a removal", "a filter", "a date", "another thread"])
def test_evidence_that_may_no_longer_hold_is_not_kept(asked, change):
    kb, server = asked
    options = {
        "a filter": {"documents": ["buyer-01"]},
        "a date": {"as_of": "2020"},
        "another thread": {"thread": "u"},
    }
    if change == "an addition":
        kb.index(notes(late="The developer pays nothing."))
    if change == "a removal":
        kb.remove("buyer-01")

    kb.ask("Only the developer agreements.", **{"thread": "t"} | options.get(change, {}))

    assert "Q1:" not in server.requests[0].user


def test_a_long_answer_comes_back_whole_with_the_ids_of_its_passages():
    text = "The buyer pays, " + "and goes on paying, " * 60 + "to the end."
    script = Script(AnswerReply=lambda request: written(text, [cite(request, "buyer pays a penalty of 7 ")]))
    with ChatServer(script) as server, workspace("kb", server, index_model="none", reranker="none") as kb:
        kb.index(notes(**DEALS))
        kb.ask("Does the buyer pay 7?", thread="t")
        kb.ask("Say it in French.", thread="t")

    first, second = (request for request in server.requests if request.form == "AnswerReply")
    id = cite(first, "buyer pays a penalty of 7 ")
    assert cite(second, "buyer pays a penalty of 7 ") == id and f"- {text} {id}" in second.user


def test_on_a_graph_a_follow_up_needs_no_new_query(tmp_path):
    books = "MATCH (b:Entity)-[:FACT {relation: 'written_by'}]->() RETURN b.name AS book ORDER BY book"
    plan = {"answer_type": "list", "subplans": [{"cypher": books}]}
    script = Script(
        Plan=plan, AnswerReply=[{"claims": [LISTING]}, {"claims": [LISTING | {"evidence": ["Q1.4", "Q1.2"]}]}]
    )
    with ChatServer(script) as server, workspace("kb", server) as kb:
        kb.import_graph(write_triples(tmp_path))
        kb.ask("Which books are there?", thread="t")
        server.requests.clear()
        answer = kb.ask("Only those by Austen, the latest first.", thread="t")

    assert answer.text == "These do:\n\n- Persuasion\n- Emma" and len(answer.witness) == 1
    assert [request.form for request in server.requests] == ["AnswerReply", "Checks"]
