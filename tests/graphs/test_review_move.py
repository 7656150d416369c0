"""A question grows the graph. Scripted replies prove only control flow."""

import re
import shutil
from contextlib import contextmanager

import pytest
from langchain_core.documents import Document

from hoptrace import Workspace
from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import Script, asking, written
from tests.support.scripted_reviewer import cells_by, columns_like, names_read
from tests.support.typed_graph import WordEmbeddings, notes, workspace

DEALS = 30
FILLER = "The parties shall meet each month and keep minutes of what they agree. " * 12
CAP, MINIMUM = "Is there a cap?", "Is there a minimum?"
CLAUSES = {
    "cap": "Liability has a cap of $500, however a claim may arise.",
    "minimum": "The buyer takes a minimum of ten tons each year.",
}
DIFFERENCE = {"move": "sql", "text": "SELECT count(*) AS n FROM review WHERE minimum AND NOT cap"}
READER = cells_by(cap="(?:has a cap|never owes more)", minimum="a minimum")


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    def deal(n):
        parts = [f"Deal {n}.", *[FILLER] * 20]
        parts.insert(
            5 + n % 10, CLAUSES["cap"] if n % 3 == 0 else "It never owes more." if n == 1 else "It ends."
        )
        parts.insert(18, CLAUSES["minimum"] if n % 2 == 0 else "It is signed.")
        return Document("\n\n".join(parts), id=f"deal-{n:02}")

    with Workspace(tmp_path_factory.mktemp("deals"), embedder=WordEmbeddings()) as kb:
        kb.index([*map(deal, range(DEALS)), *notes(short="It is signed.")])
    return kb.path


@contextmanager
def asked(indexed, reader=READER, **settings):
    script = Script(
        ColumnsReply=columns_like(cap={"type": "boolean"}, minimum={"type": "boolean"}), CellsReply=reader
    )
    with (
        ChatServer(script) as server,
        workspace(
            shutil.copytree(indexed, "kb"), server, index_model="none", reranker="none", **settings
        ) as kb,
    ):

        def ask(question, *moves, cites=("Q1",), **options):
            server.requests.clear()
            passes = [asking(*own) if isinstance(own, list) else asking(own) for own in moves]
            script.replies["AnswerReply"] = [*passes, written("So many.", list(cites))]
            answer = kb.ask(question, **options)
            assert answer.abstained or kb.replay(answer).holds
            return answer

        yield kb, ask, server.requests


def review(*questions, **more):
    return {"move": "review", "text": list(questions), **more}


def test_all_documents_are_read_within_the_budget_and_none_read_in_part_is_called_absent(indexed):
    with asked(indexed) as (kb, ask, requests):
        answer = ask("How many have a cap?", review(CAP))

        statuses = {row.name: row.cells["cap"].status for row in answer.tables[0].rows}
        assert (answer.coverage.read, answer.coverage.matching, len(statuses)) == (DEALS + 1, 10, DEALS + 1)
        assert (statuses["deal-01"], statuses["short"]) == ("not seen", "absent")
        assert (
            "not seen in 20 of those, which may have it elsewhere" in answer.text
            and "deal-01" in answer.coverage.not_seen
        )
        assert len(re.findall("^- deal-", answer.text, re.MULTILINE)) == 10
        assert sum(len(r.user) for r in requests if r.form == "CellsReply") < 4 * 50_000
        assert {citation.quote for citation in answer.citations} == {CLAUSES["cap"]}

        closer = ask("And deal 1?", review("cap", documents=["deal-01"], whole=True))
        assert closer.citations[0].quote == "It never owes more." and set(names_read(requests)) == {"deal-01"}
        assert not kb.replay(answer).holds
        assert {row.cells["cap"].status for row in kb.review({"cap": CAP}).rows} == {"found", "absent"}


def test_sql_subtracts_lists_and_a_second_question_pays_nothing_for_the_cells(indexed):
    with asked(indexed) as (kb, ask, requests):
        first = ask("How many have a minimum and no cap?", review(CAP, MINIMUM), DIFFERENCE, cites=["Q3"])
        second = ask("Once more?", DIFFERENCE)

        assert [r.form for r in requests] == ["AnswerReply", "AnswerReply", "Checks"]
        assert f"- cap (boolean): {CAP}" in requests[0].user and "Q1.1 10" in requests[1].user
        for answer in (first, second):
            listed = re.findall(r"^- deal-(\d+) \[(\d+)]$", answer.text, re.MULTILINE)
            assert [int(n) for n, _ in listed] == [n for n in range(0, DEALS, 2) if n % 3]
            assert all(answer.citations[int(at) - 1].document_id == f"deal-{n}" for n, at in listed)
            assert f"Documents, for “{CAP}”: 31 checked" in answer.text
            assert [column.name for column in answer.tables[0].columns] == ["cap", "minimum"]

        kb.index(notes(added=CLAUSES["minimum"]))
        stale = ask("And now?", DIFFERENCE)
        assert "1 unread: review it first" in requests[0].user and "Not read: added" in stale.text
        assert ask("Read it?", review("cap", "minimum"), DIFFERENCE, cites=["Q3"]).tables[1].rows == [
            {"n": 11}
        ]
        assert names_read(requests) == ["added"] and not any(r.form == "ColumnsReply" for r in requests)


def test_a_query_that_is_asked_for_with_a_review_waits_for_its_cells(indexed):
    with asked(indexed) as (kb, ask, _):
        kb.review({"cap": CAP, "minimum": MINIMUM}, documents=["deal-00"])
        answer = ask(
            "How many have a minimum and no cap?", [DIFFERENCE, review("cap", "minimum")], cites=["Q3"]
        )

    assert [{"n": 10}] in [table.rows for table in answer.tables]


def test_an_unsure_document_is_read_further(indexed):
    def doubting(request):
        cells = READER(request)["cells"]
        is_first = not doubted.issuperset(own := names_read([request]))
        doubted.update(own)
        return {"cells": [cell | {"unsure": bool(is_first and cell.get("value"))} for cell in cells]}

    doubted = set()
    with asked(indexed, doubting) as (_, ask, requests):
        answer = ask("How many have a cap?", review(CAP))

    assert (answer.coverage.matching, answer.coverage.unsure) == (10, 0) and names_read(requests).count(
        "deal-03"
    ) == 2


def test_past_the_budget_the_likeliest_are_read_and_the_rest_are_named(indexed):
    with asked(indexed, sweep_tokens=1500) as (_, ask, requests):
        answer = ask("How many have a cap?", review(CAP))

    assert answer.coverage.matching == 10 and answer.coverage.read + len(answer.coverage.unread) == DEALS + 1
    assert (
        f"Not read: {answer.coverage.unread[0]}" in answer.text
        and "Repeat it to read on" in requests[-2].user
    )


def test_a_review_and_its_columns_keep_to_the_filter(indexed):
    with asked(indexed) as (_, ask, requests):
        ask("Which has a minimum?", review(MINIMUM, documents=["deal-02"]))
        answer = ask("How many?", review(CAP), documents=["deal-00", "deal-03"])

    assert (answer.coverage.chosen, answer.coverage.matching) == (2, 2)
    assert not any("deal-02" in r.user or (r.form == "AnswerReply" and MINIMUM in r.user) for r in requests)


def test_its_agents_are_nodes_that_studio_can_show(indexed):
    with asked(indexed) as (kb, _, _):
        nodes = kb.ask_graph.get_graph(xray=True).nodes

    assert {"review:schema_expander", "review:extractor", "review:deduplicator"} <= nodes.keys()
