"""Reviews: a row for each document, and cells that are facts. Scripted replies prove only control flow."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.contents import files_holding, problems
from tests.support.needs import PATIENCE_SECONDS, ROOT
from tests.support.reports import write_report
from tests.support.scripted_asker import Script
from tests.support.scripted_reviewer import cells_by, columns_like, documents_in, names_read
from tests.support.serving import events, serving
from tests.support.typed_graph import WordEmbeddings, notes, workspace

DEALS = {
    "alder": "The law of New York governs. Alder may audit the books. Notice is 30 days.",
    "birch": "The law of NY governs. Notice is 60 days.",
    "cedar": "The law of Ohio governs. Cedar may audit the mill.",
}
COLUMNS = {"law": "Which law governs?", "audit": {"question": "May a party audit?", "type": "boolean"}}
AUDIT = {"audit": COLUMNS["audit"]}
READER = cells_by(
    law=r"law of (.*) governs", audit="may audit", notice=r"Notice is (\d+)", crop=r"acres of (\w+)"
)
FILLER = "The parties shall meet each month, and keep minutes of what they agree. " * 12


def same_states(request):
    numbers = {value: int(n) for n, value in re.findall(r"^(\d+): (.*)", request.user, re.MULTILINE)}
    return {"groups": [[numbers[own] for own in ("New York", "NY", "N.Y.", "New York 2") if own in numbers]]}


def script(**replies):
    typed = columns_like(law={"type": "entity"}, audit={"type": "boolean"}, crop={"type": "text"})
    return Script(**{"ColumnsReply": typed, "CellsReply": READER, "ValuesReply": same_states, **replies})


@contextmanager
def reviewing(documents=None, replies=None, **settings):
    with (
        ChatServer(script(**replies or {})) as server,
        workspace("kb", server, index_model="none", **settings) as kb,
    ):
        kb.index(notes(**DEALS) if documents is None else documents)
        yield kb, server.requests


def grid(review):
    return {row.name: [(cell.value, cell.status) for cell in row.cells.values()] for row in review.rows}


def test_every_document_gets_a_row_with_typed_values_and_exact_quotes():
    with reviewing() as (kb, requests):
        review = kb.review(COLUMNS | {"notice": {"question": "How long is notice?", "unit": "days"}})

        assert grid(review) == {
            "alder": [("New York", "found"), (True, "found"), (30, "found")],
            "birch": [("New York", "found"), (None, "absent"), (60, "found")],
            "cedar": [("Ohio", "found"), (True, "found"), (None, "absent")],
        }
        [quote] = review.rows[1].cells["law"].citations
        assert kb.text("birch")[quote.start : quote.end] == quote.quote == "The law of NY governs."
        assert [r.form for r in requests] == [
            "ColumnsReply",
            "CellsReply",
            "ValuesReply",
        ] and review.usage.calls == 3


def test_a_stored_cell_is_paid_for_once_and_follows_its_document():
    with reviewing() as (kb, requests):
        first = kb.review(COLUMNS)
        requests.clear()
        assert (
            kb.review(COLUMNS).rows == first.rows
            and kb.review({"state": "which law  governs?"}).usage.calls == 0
        )

        kb.index(notes(cedar="The law of Ohio governs.", dogwood="The law of NY governs."))
        kb.index(notes(alder=DEALS["alder"]), metadata={"team": "a"})
        kb.remove("birch")
        assert kb.estimate_review(COLUMNS).to_read == 2
        review = kb.review(COLUMNS)

        assert names_read(requests) == ["cedar", "dogwood"] and list(grid(review)) == [
            "alder",
            "cedar",
            "dogwood",
        ]
        assert grid(review)["dogwood"][0][0] == "New York" and grid(review)["cedar"][1] == (None, "absent")
        assert problems(kb) == {}


def test_cells_are_seen_by_the_schema_cypher_sql_filters_and_export(capsys):
    with reviewing() as (kb, _):
        kb.cypher("RETURN 1")  # so that the graph store is updated, and not made anew
        kb.review(COLUMNS)
        named = "MATCH (d:Document)-[:HAS_REVIEW_CELL]->(c)-[:NAMES_ENTITY]->(e:Entity {name: 'New York'})"

        assert [(c.name, c.cells) for c in kb.schema().columns] == [
            ("law", {"found": 3}),
            ("audit", {"found": 2, "absent": 1}),
        ]
        assert [row["id"] for row in kb.cypher(f"{named} RETURN d.id AS id ORDER BY id").rows] == [
            "alder",
            "birch",
        ]
        assert kb.sql("SELECT document FROM review WHERE law = 'new york' AND NOT audit").rows == [
            {"document": "birch"}
        ]
        assert kb.sql("SELECT count(*) n FROM review", documents="cedar").rows == [{"n": 1}]
        assert kb.find("governs", where={"law": "New York", "audit": True}).counts == {"alder": 1}
        assert kb.find("governs", where={"audit": "no"}).counts == {"birch": 1}
        in_process(capsys, "export", "cells.csv", "--workspace", "kb")
        assert "birch,law,New York,birch" in Path("cells.csv").read_text()
        assert "2 found" in in_process(capsys, "schema", "--workspace", "kb").out and problems(kb) == {}

        kb.change_schema(drop="law")
        assert not kb.cypher("MATCH (e:Entity) RETURN e").rows and problems(kb) == {}


def test_an_entity_in_a_cell_is_the_imported_one_of_that_name():
    Path("states.csv").write_text("subject,relation,object\nOhio,has_capital,Columbus\n")
    with reviewing() as (kb, _):
        kb.review(COLUMNS)
        kb.import_graph("states.csv")
        query = (
            "MATCH (c:ReviewCell)-[:NAMES_ENTITY]->()-[:FACT]->(e) RETURN c.document_id AS id, e.name AS city"
        )

        assert kb.cypher(query).rows == [{"id": "cedar", "city": "Columbus"}] and problems(kb) == {}
        kb.remove("states.csv")
        assert problems(kb) == {}


def test_a_column_never_widens_a_filter_on_metadata():
    with reviewing() as (kb, _):
        kb.index(notes(cedar=DEALS["cedar"]), metadata={"law": "New York"})
        kb.review(COLUMNS)

        assert kb.find("governs", where={"law": "New York"}).counts == {"cedar": 1}


def test_a_correction_stands_through_readings_edits_and_a_new_question_under_its_name():
    with reviewing() as (kb, _):
        kb.review(COLUMNS)
        cell = kb.correct("birch", "audit", "Yes", quote="notice  is")
        kb.correct("alder", "law", None)
        assert cell.citations[0].quote == "Notice is 60 days."
        for value, quote, cause in [("perhaps", None, "yes or no"), (True, "audit", "not in the document")]:
            with pytest.raises(HoptraceError, match=cause):
                kb.correct("birch", "audit", value, quote=quote)

        kb.index(notes(birch="The law of Ohio governs."))
        rows = kb.review(COLUMNS).rows
        assert rows[0].cells["law"].status == "absent" and rows[1].cells["law"].value == "Ohio"
        cell = rows[1].cells["audit"]
        assert (cell.value, cell.reading, cell.citations) == (
            True,
            "corrected",
            [],
        ) and "last changed" in cell.note

        other = kb.review({"audit": {"question": "May both audit?", "type": "boolean"}})
        assert other.rows[1].cells["audit"].value is None and "now under audit_2" in other.notes[0]
        assert kb.review(AUDIT).rows[1].cells["audit"].value is True and problems(kb) == {}


def test_cells_move_with_their_project_and_leave_with_a_purge():
    Path("old").mkdir()
    Path("old/alder.txt").write_text("The law of Zembla governs.")
    with ChatServer(script()) as server:
        with workspace("old/kb", server, index_model="none") as kb:
            kb.index("old")
            kb.review(COLUMNS)
            kb.correct("alder.txt", "audit", True)
        shutil.move("old", "new")
        with workspace("new/kb", server, index_model="none") as kb:
            kb.index("new")
            review = kb.review(COLUMNS)
            assert (
                list(grid(review).values()) == [[("Zembla", "found"), (True, "found")]]
                and not review.usage.calls
            )
            kb.remove("new/alder.txt", purge=True)

    assert files_holding("Zembla", Path("new/kb")) == []


@pytest.mark.parametrize(
    ("kind", "text", "reply", "value"),
    [
        ({}, "Ohio law governs.", {"value": "Ohio", "sentences": [7]}, None),
        ({}, "Ohio law governs.", {"value": "Ohio"}, None),
        ({}, "Ohio law governs.", {"value": "Texas", "sentences": [1]}, None),
        ({}, "Ohio law governs.", {"value": "Ohio", "sentences": [1], "unsure": True}, None),
        ({"type": "boolean"}, "Nobody may audit.", {"value": False, "sentences": [1]}, False),
        ({"type": "boolean"}, "Nobody may audit.", {"value": "at times", "sentences": [1]}, None),
        ({"unit": "USD"}, "The cap is $1.5 million.", {"value": "1,500,000", "sentences": [1]}, 1_500_000),
        ({"unit": "USD"}, "The cap is $1.5 million.", {"value": 2_500_000, "sentences": [1]}, None),
        ({"unit": "USD"}, "The fee is $0.", {"value": 0, "sentences": [1]}, 0),
        (
            {"unit": "months"},
            "It lasts two years.",
            {"value": "2*12", "written": "two years", "sentences": [1]},
            24,
        ),
        (
            {"unit": "months"},
            "It lasts two years.",
            {"value": 36, "written": "three years", "sentences": [1]},
            None,
        ),
        (
            {"type": "date"},
            "Made 3 May 2021.",
            {"value": "2021-05-03", "written": "3 May 2021", "sentences": [1]},
            "2021-05-03",
        ),
        (
            {"type": "date"},
            "Made 3 May 2021.",
            {"value": "2021-03-05", "written": "3 May 2021", "sentences": [1]},
            None,
        ),
        (
            {"choices": ["Mutual", "One-way"]},
            "Both are bound.",
            {"value": "mutual", "sentences": [1]},
            "Mutual",
        ),
        ({"choices": ["Mutual", "One-way"]}, "Both are bound.", {"value": "both", "sentences": [1]}, None),
        (
            {"type": "list"},
            "Between Alder and Birch.",
            {"value": ["Alder", "Birch"], "sentences": [1]},
            ["Alder", "Birch"],
        ),
        ({"type": "list"}, "Between Alder and Birch.", {"value": ["Alder", "Cedar"], "sentences": [1]}, None),
    ],
)
def test_a_value_that_its_quote_does_not_bear_out_is_unsure(kind, text, reply, value):
    with reviewing(notes(deal=text), {"CellsReply": {"cells": [{"document": 1, **reply}]}}) as (kb, _):
        cell = kb.review({"it": {"question": "What?", **(kind or {"type": "text"})}}).rows[0].cells["it"]

    assert (cell.value, cell.status) == (value, "unsure" if value is None else "found")
    assert bool(cell.note) == (value is None)


def test_a_document_that_replies_skip_is_unread_until_one_does_not():
    skipped = {"birch"}

    def skipping(request):
        texts = documents_in(request)
        return {
            "cells": [
                c
                for c in READER(request)["cells"]
                if not any(own in texts[c["document"] - 1] for own in skipped)
            ]
        }

    with reviewing(replies={"CellsReply": skipping}) as (kb, requests):
        review = kb.review(AUDIT)
        assert [row.cells["audit"].status for row in review.rows] == ["found", "unread", "found"]
        assert "left it out" in review.rows[1].cells["audit"].note and review.notes
        assert kb.sql("SELECT document FROM review WHERE NOT audit").rows == []

        skipped.clear(), requests.clear()
        assert grid(kb.review(AUDIT))["birch"] == [(None, "absent")] and names_read(requests) == ["birch"]


def test_values_with_other_numbers_never_merge():
    with reviewing(notes(a="The law of New York governs.", b="The law of New York 2 governs.")) as (kb, _):
        assert [row.cells["law"].value for row in kb.review(COLUMNS).rows] == ["New York", "New York 2"]


@settings(max_examples=6, phases=[Phase.generate], database=None)
@given(
    st.lists(st.tuples(st.integers(1, 40), st.floats(0, 1.5)), min_size=1, max_size=5),
    st.sampled_from([4096, 9000]),
)
def test_a_whole_reading_shows_every_sentence_and_finds_a_clause_anywhere(tmp_path_factory, shapes, context):
    texts = {}
    for number, (length, place) in enumerate(shapes):
        parts = [f"Part {number}-{at}. {FILLER}" for at in range(length)]
        texts[f"d{number}"] = "\n\n".join(
            p + " One may audit." * (at == int(place * length)) for at, p in enumerate(parts)
        )
    with (
        ChatServer(script()) as server,
        workspace(tmp_path_factory.mktemp("kb"), server, index_model="none", context_tokens=context) as kb,
    ):
        kb.index(notes(**texts))
        estimate, review = kb.estimate_review(AUDIT), kb.review(AUDIT)

    shown = "".join(request.user for request in server.requests)
    assert [row.cells["audit"].status for row in review.rows] == [
        "found" if place < 1 else "absent" for _, place in shapes
    ]
    assert (
        shown.count("keep minutes") == 12 * sum(length for length, _ in shapes)
        and estimate.calls == review.usage.calls
    )


def test_windows_that_disagree_are_read_side_by_side():
    def reader(request):
        amended = cells_by(law=r"amended: the law of (.*) governs")
        return (amended if "bears on it" in request.user else READER)(request)

    text = "\n\n".join(
        ["The law of Ohio governs.", *[FILLER] * 30, "It is amended: the law of Iowa governs."]
    )
    with reviewing(
        notes(a=text, b=text.replace("amended", "said")), {"CellsReply": reader}, context_tokens=4096
    ) as (kb, _):
        settled, differing = (row.cells["law"] for row in kb.review({"law": COLUMNS["law"]}).rows)

    assert (settled.value, differing.status, len(differing.citations)) == ("Iowa", "unsure", 2)
    assert "Ohio; Iowa" in differing.note


def test_a_limit_stops_it_and_the_next_run_goes_on():
    many = [Document(f"Deal {n}. {FILLER} One may audit.", id=f"d{n:03}") for n in range(120)]
    with reviewing(many, price=(1000, 1000), max_cost=25) as (kb, requests):
        first = kb.review(AUDIT)
        unread = sum(row.cells["audit"].status == "unread" for row in first.rows)
        assert first.stopped_at_limit and first.usage.cost <= 25 and 0 < unread < 120
        while kb.review(AUDIT).stopped_at_limit:
            pass

        assert sorted(names_read(requests)) == [document.id for document in many]


def test_after_a_kill_only_the_calls_in_flight_are_repeated():
    lines = (
        json.dumps({"id": f"d{n:03}", "text": f"Deal {n}. {FILLER * (40 if n < 2 else 1)}"})
        for n in range(60)
    )
    Path("deals.jsonl").write_text("\n".join(lines))
    Path("columns.json").write_text(json.dumps(AUDIT))
    stalled, killed = threading.Event(), threading.Event()

    def reader(request):
        if len(server.requests) == 5 and not killed.is_set():
            stalled.set()
            killed.wait(PATIENCE_SECONDS)
        return READER(request)

    with ChatServer(script(CellsReply=reader)) as server:
        with Workspace("kb", embedder=WordEmbeddings()) as kb:
            kb.index("deals.jsonl")
        program = (
            "from tests.support.typed_graph import *;"
            "Workspace('kb', model='scripted', embedder=WordEmbeddings(),"
            f" base_url={server.url!r}, concurrency=1, context_tokens=5000).review('columns.json')"
        )
        with subprocess.Popen(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": str(ROOT)}
        ) as run:
            assert stalled.wait(PATIENCE_SECONDS)
            run.kill()
        killed.set()
        with workspace("kb", server, context_tokens=5000) as kb:
            review = kb.review("columns.json")

    shown = [text.partition(": ")[2].strip() for request in server.requests for text in documents_in(request)]
    assert len(shown) - len(set(shown)) == len(documents_in(server.requests[4]))
    assert {row.cells["audit"].status for row in review.rows} == {"absent"}


def test_with_no_chat_model_each_cell_has_the_closest_quote_and_no_value():
    with Workspace("kb") as kb:
        kb.index(notes(**DEALS))
        review = kb.review(COLUMNS)

        assert (
            set(map(tuple, grid(review).values())) == {((None, "unsure"),) * 2}
            and "chat model" in review.notes[0]
        )
        assert review.rows[0].cells["audit"].citations[0].quote == "Alder may audit the books."
        assert kb.schema().columns == []


def test_a_table_is_saved_with_quotes_pages_and_statuses_and_no_formula():
    documents = [write_report(Path("farm.pdf")), *notes(**{"=1+1": "=cmd|'x'!A1 sowed acres of rye\x0b."})]
    with reviewing(documents) as (kb, _):
        review = kb.review({"crop": "Which crop?", "audit": AUDIT["audit"]})
    for name in ("r.XLSX", "r.csv", "r.json"):
        review.save(name)

    sheet = openpyxl.load_workbook("r.XLSX").worksheets[0]
    header, farm, _ = sheet.iter_rows(values_only=True)
    assert header[:6] == ("document", "crop", "crop status", "crop quote", "crop page", "audit")
    assert farm[1:7] == (
        "barley",
        "found",
        "Alder Farm sowed 7 acres of barley in the spring.",
        1,
        None,
        "absent",
    )
    assert sheet["A3"].value == "=1+1" and all(cell.data_type != "f" for row in sheet for cell in row)
    assert not any(
        cell.startswith("=") for row in csv.reader(Path("r.csv").read_text().splitlines()) for cell in row
    )
    assert json.loads(Path("r.json").read_text())["rows"][0]["cells"]["crop"]["citations"][0]["page"] == 1
    with pytest.raises(HoptraceError, match="End the name in"):
        review.save("r.pdf")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("law: Which law?\naudit:\n  question: May one?\n  type: maybe\n", "line 4: the type is one of"),
        ("law: Which law?\naudit:\n  qestion: May one?\n", "line 3: `qestion` is not a key"),
        ("law: Which law?\nLaw: Which law?\n", "line 2: the name Law is taken"),
        ("law: Which law?\nlaw: Again?\n", "line 2: law is given twice"),
        ('{"law": "Which?",\n "kind": {"question": "Which?", "type": "choice"}}', "line 2: a choice has 2"),
        ("law: Which law?\naudit:\n", "line 2: `question` is missing"),
        ("- Which law?\n", "line 1: columns are lines of the form"),
    ],
)
def test_a_mistake_in_a_file_of_columns_is_reported_with_its_line(text, problem):
    Path("columns.yaml").write_text(text)
    with reviewing() as (kb, requests), pytest.raises(HoptraceError, match=re.escape(problem)):
        kb.review("columns.yaml")
    assert not requests


def test_the_command_line_estimates_prints_saves_and_corrects(capsys, monkeypatch):
    Path("alder.txt").write_text(DEALS["alder"])
    Path("columns.yaml").write_text(
        "law: Which law governs?\naudit:\n  question: May a party audit?\n  type: Yes/No\n"
    )
    in_process(capsys, "index", "alder.txt")
    with ChatServer(script()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)

        def run(*arguments):
            return in_process(capsys, "review", *arguments, "--model", "m")

        assert "Reading 1 of 1 documents takes 1 call" in run("columns.yaml", "--dry-run").out
        assert run("columns.yaml", "--out", "nowhere/r.csv").status == 2 and not server.requests
        done = run("columns.yaml", "--out", "r.csv")
        assert "New York" in done.out and "Reading 1 of 1" in done.err and done.status == 0
        assert "Alder may audit the books." in Path("r.csv").read_text()
        assert in_process(capsys, "correct", "alder.txt", "law", "Ohio").status == 0
        assert run("law=Which law governs?", "--json").json["rows"][0]["cells"]["law"]["value"] == "Ohio"


def test_http_serves_a_review_as_json_a_stream_or_a_file():
    with reviewing() as (kb, _), serving(kb) as client:
        body = {"columns": COLUMNS, "documents": ["alder", "birch"]}
        assert client.post("/api/review/estimate", json=body).json()["to_read"] == 2
        *steps, (last, review) = events(client.post("/api/review", json=body | {"stream": True}))
        assert last == "review" and steps[0][1]["step"] == "estimate" and len(review["rows"]) == 2

        cell = {"document_id": "birch", "column": "audit", "value": True}
        assert client.put("/api/review/cell", json=cell).json()["reading"] == "corrected"
        assert client.post("/api/review", json=body).json()["rows"][1]["cells"]["audit"]["value"] is True
        assert client.post("/api/review", json=body | {"format": "xlsx"}).content.startswith(b"PK")
        assert client.post("/api/review", json={"columns": "columns.yaml"}).status_code == 422
