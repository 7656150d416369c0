"""A workspace of every format opens whole. Each archive was written by the hoptrace of its format."""

import json
import shutil
import sqlite3
import tarfile
from contextlib import chdir, closing
from pathlib import Path

import pytest

from hoptrace import Workspace
from hoptrace.domain.documents import Document
from hoptrace.stores.ledger.database import FORMAT_VERSION
from tests.formats.make_workspace import (
    ASKED_ONCE,
    DEALS,
    FILES,
    LAW,
    RENT,
    SHELF,
    Town,
    archive_of,
    documents_in,
    model,
    write_archive,
)
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.contents import problems
from tests.support.serving import serving
from tests.support.typed_graph import facts, notes

ACME = f"{SHELF}/acme.md"
TERMS = """MATCH ()-[f:FACT {relation: 'led_by'}]->(p)
RETURN p.name AS name, f.valid_from AS since, f.valid_to AS until ORDER BY since"""


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    """By format. Until the present one is released and stored, it is made here."""
    found = {version: archive_of(version) for version in range(1, FORMAT_VERSION + 1)}
    if not found[FORMAT_VERSION].exists():
        found[FORMAT_VERSION] = tmp_path_factory.mktemp("present") / "format.tar.xz"
        with chdir(found[FORMAT_VERSION].parent):
            write_archive(found[FORMAT_VERSION])
    return found


@pytest.fixture(autouse=True, params=range(1, FORMAT_VERSION + 1), ids="format {}".format)
def unpacked(request, archives, tmp_path):
    with tarfile.open(archives[request.param]) as archive:
        archive.extractall(tmp_path, filter="data")
    return request.param


def tables(folder):
    with closing(sqlite3.connect(Path(folder) / "ledger.sqlite")) as ledger:
        found = ledger.execute("SELECT name, coalesce(sql, '') FROM sqlite_schema")
        return {name: " ".join(sql.split()) for name, sql in found if not name.startswith("sqlite_stat")}


def test_once_opened_it_has_the_tables_of_a_new_workspace():
    for folder in ("kb", "new"):
        Workspace(folder).close()

    assert tables("kb") == tables("new"), "A change to the tables is a new format: see docs/design.md."


def test_it_answers_with_its_citations_and_remembers_its_thread():
    with Workspace("kb") as kb:
        assert kb.replay(json.loads(Path("kb/answer.json").read_text("utf-8"))).holds
        assert kb.search("Who is an engineer?", k=1)[0].document_id == "ben"
        assert kb.text(ACME) == FILES["acme.md"]

        answer = kb.ask("Who founded Acme?")
        [cited] = [citation for citation in answer.citations if "founded" in citation.quote]
        assert (answer.short, cited.document_id, cited.line, cited.title) == ("Ada Byron", ACME, 8, "Acme")
        assert FILES["acme.md"][cited.start : cited.end] == cited.quote == "Ada Byron founded Acme."
        assert kb.ask("Who wrote Emma?").short == "Jane Austen"

        saved = kb.ask_graph.get_state({"configurable": {"thread_id": "before"}}).values["answer"]
        assert saved.citations[0].document_id == ACME
        history = kb.ask_graph.get_state_history({"configurable": {"thread_id": "before"}})
        assert "Who founded Acme?" in [state.values.get("question") for state in history]
        assert kb.ask("When was she born?", thread="before").question == "When was Ada Byron born?"


@pytest.mark.parametrize("from_the_ledger_alone", [False, True])
def test_its_graph_is_whole(from_the_ledger_alone, capsys):
    for store in ("graph", "vectors") if from_the_ledger_alone else ():
        shutil.rmtree(Path("kb", store))

    assert in_process(capsys, "status", "--check", "--workspace", "kb").status == 0
    with Workspace("kb") as kb:
        assert [tuple(row.values()) for row in kb.cypher(TERMS).rows] == [
            ("Ada Byron", "2015", "2021"),
            ("Ben Okri", "2021", None),
        ]
        assert [(merge.name, merge.into) for merge in kb.merges()] == [("A. Byron", "Ada Byron")]
        assert [version.change for version in kb.schema().history][1:] == ["added relation sponsors"]
        assert {("Acme", "sponsors", "Rovers"), ("Emma", "written_by", "Jane Austen")} <= set(facts(kb))
        longest = "MATCH (a:Author)-[w:WROTE]->(b) WHERE b.pages > 800 RETURN a.name AS name, w.year AS year"
        assert kb.cypher(longest).rows == [{"name": "George Eliot", "year": 1871}]


def test_nothing_that_was_paid_for_is_paid_for_again_and_it_can_be_changed():
    with ChatServer(model) as server, Workspace("kb", model="scripted", base_url=server.url) as kb:
        assert kb.community(kb.communities()[0].id).summary.text.startswith("All about")
        assert kb._parts.chat.ask(ASKED_ONCE, Town).name == "Minna"
        assert kb.index([]).pending == 0 and kb.status()["calls"] > 0
        assert server.requests == []

        assert kb.index(notes(more="Ada Byron founded Borealis.")).extracted == 1
        kb.remove(["chief", f"{SHELF}/triples.tsv"])

        assert kb.cypher(TERMS).rows == [{"name": "Ada Byron", "since": "2015", "until": None}]
        assert ("Borealis", "founded_by", "Ada Byron") in facts(kb) and "Emma" not in str(facts(kb))
        assert problems(kb) == {}


def test_its_conversation_and_its_uploaded_original_are_there(unpacked):
    with Workspace("kb", tenant="Page" if unpacked > 1 else None) as kb, serving(kb) as client:
        if unpacked == 1:  # it has only a thread that was begun in Python
            [turn] = client.get("/api/conversations/before").json()["turns"]
            assert "Ada Byron" in turn["answer"]["text"]
            return
        [turn] = client.get("/api/conversations/kept").json()["turns"]
        assert turn["answer"]["citations"][0]["quote"] == RENT and kb.replay(turn["answer"]).holds
        assert turn["choice"]["documents"] == ["lease.pdf"]
        assert client.get("/api/original", params={"document_id": "lease.pdf"}).content.startswith(b"%PDF")


def test_its_tenant_is_there_and_apart(capsys, unpacked):
    tenants = in_process(capsys, "tenants", "--workspace", "kb", "--json").json
    assert tenants == ["North", "Page", "Review"][:unpacked]
    with Workspace("kb", tenant="North") as kb:
        assert [passage.document_id for passage in kb.search("Who founded Acme?")] == ["north"]
        assert problems(kb) == {}


@pytest.mark.parametrize("unpacked", range(3, FORMAT_VERSION + 1), indirect=True)
def test_its_review_and_its_corrections_stand():
    with (
        ChatServer(model) as server,
        Workspace("kb", tenant="Review", model="scripted", base_url=server.url) as kb,
        serving(kb) as client,
    ):
        assert kb.index(notes(**DEALS)).unchanged == 2
        alder, birch = (row.cells["law"] for row in kb.review(LAW).rows)

        assert (alder.value, birch.value) == ("Ohio", "Texas")
        assert alder.citations[0].quote == "It is under the law of Ohio."
        assert client.get("/api/reviews").json() == [{"id": "ab", "name": "Deals", "columns": 1}]
        assert server.requests == [] and problems(kb) == {}

        [retraction] = kb.corrections()
        assert retraction.reason == "He only worked there." and "Birch" not in str(facts(kb))
        kb.undo_correction(retraction.id)
        assert ("Birch", "founded_by", "Ben Okri") in facts(kb)


def test_its_terms_are_those_of_a_new_workspace(tmp_path):
    with Workspace("kb") as kb, Workspace("new") as new:
        new.index(documents_in(tmp_path))
        stored, fresh = (indexed_terms(workspace) for workspace in (kb, new))

    assert fresh and fresh.items() <= stored.items()


def test_its_documents_are_unchanged_when_they_are_indexed_again(tmp_path, unpacked):
    with Workspace("kb") as kb:
        report = kb.index(documents_in(tmp_path))

    # Format 1 read no metadata from front matter or records.
    assert report.added == 0 and report.unchanged >= 1 and (unpacked == 1 or report.changed == 0)


def test_a_tree_that_is_built_again_finds_its_paid_summary():
    with ChatServer(model) as server, Workspace("kb", model="scripted", base_url=server.url) as kb:
        kb._parts.ledger.database.run("UPDATE communities SET summary = NULL")

        assert kb.community(kb.communities()[0].id).summary.text.startswith("All about")
        assert server.requests == []


def test_terms_that_format_1_broke_are_made_again_from_the_stored_text(tmp_path):
    text = "Der SystemAdmin prüft die Verträge. ลาพักร้อน"
    with tarfile.open(archive_of(1)) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    with closing(sqlite3.connect("old/kb/ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE passages SET text = ?, heading = '' WHERE document_id = 'ben'", (text,))

    with Workspace("old/kb") as kb, Workspace("new") as new:
        new.index([Document(id="ben", text=text)])
        [fresh] = indexed_terms(new).values()
        assert fresh in indexed_terms(kb).values()
        assert len(kb._parts.ledger.words.holding(fresh[0].split())) == 1
        assert kb._parts.ledger.words.holding(["minna"]) == []


def indexed_terms(workspace):
    rows = workspace._parts.ledger.database.rows("SELECT id, terms, length FROM passages")
    return {id: (terms, length) for id, terms, length in rows}
