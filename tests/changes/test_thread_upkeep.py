import random
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
import pytest
from langgraph.checkpoint.memory import InMemorySaver

from hoptrace import Workspace
from hoptrace.domain.errors import InputError, UsageError, WorkspaceError
from hoptrace.stores.checkpoints import TURNS_KEPT, Checkpoints
from tests.support.commands import in_process
from tests.support.contents import files_holding
from tests.support.servers import Postgres
from tests.support.serving import serving
from tests.support.typed_graph import notes

QUESTION = "Who founded Acme?"
THREAD = {"configurable": {"thread_id": "long"}}
FILE = Path("kb/threads.sqlite")


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


def opened(**options):
    kb = Workspace("kb", reader="none", reranker="none", **options)
    kb.index(notes(a="Ada Byron founded Acme."))
    return kb


def turns_in(kb):
    return [state for state in kb.ask_graph.get_state_history(THREAD) if state.metadata["source"] == "input"]


def rows_in(url):
    tables = ("checkpoints", "checkpoint_blobs", "checkpoint_writes") if url else ("checkpoints", "writes")
    with closing(psycopg.connect(url) if url else sqlite3.connect(FILE)) as connection:
        return [connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables]


@pytest.mark.parametrize("in_postgres", [False, True])
def test_a_long_thread_keeps_every_message_and_the_steps_of_its_last_turns(request, in_postgres):
    url = request.getfixturevalue("postgres").url if in_postgres else None
    with opened(thread_store=url) as kb:
        kb.ask(QUESTION, thread="short")
        rows = []
        for _ in range(TURNS_KEPT + 4):
            kb.ask(QUESTION, thread="long")
            rows.append(rows_in(url))
        graph, turns = kb.ask_graph, turns_in(kb)

        # A further turn adds one row, its whole answer, and pruning takes none of those.
        assert rows[-1] == [rows[-3][0] + 2, *rows[-3][1:]]
        with serving(kb) as client:
            shown = client.get("/api/conversations/long").json()["turns"]
        assert [bool(turn["answer"]["citations"]) for turn in shown] == [True] * (TURNS_KEPT + 4)
        assert len(turns) == TURNS_KEPT and turns[-1].parent_config is None
        assert len(graph.get_state(THREAD).values["messages"]) == 2 * (TURNS_KEPT + 4)
        assert len(graph.get_state({"configurable": {"thread_id": "short"}}).values["messages"]) == 2

        # A fork of the oldest turn outlives the turn.
        graph.invoke({"messages": [("user", QUESTION)]}, turns[-1].config, interrupt_before=["answerer"])
        resumed = graph.invoke(None, THREAD)
        assert len(resumed["messages"]) == 2 * 5 and resumed["answer"].citations


def test_a_checkpointer_that_is_passed_in_is_never_pruned():
    for tenant in (None, "one"):
        with opened(tenant=tenant, checkpointer=InMemorySaver()) as kb:
            for _ in range(TURNS_KEPT + 1):
                kb.ask(QUESTION, thread="long")
            assert len(turns_in(kb)) == TURNS_KEPT + 1


@pytest.mark.parametrize("act", [Workspace.rebuild, lambda kb: kb.ask(QUESTION, thread="long")])
def test_a_file_that_was_never_pruned_shrinks(act, monkeypatch):
    with monkeypatch.context() as unpruned, opened() as kb:
        unpruned.setattr(Checkpoints, "prune_thread", lambda *_: None)
        for _ in range(4 * TURNS_KEPT):
            kb.ask(QUESTION, thread="long")
    before = FILE.stat().st_size
    with opened() as kb:
        act(kb)
        assert len(kb.ask_graph.get_state(THREAD).values["messages"]) >= 8 * TURNS_KEPT
    assert FILE.stat().st_size < 0.6 * before


@pytest.mark.parametrize("store", ["file", "postgres", "passed in"])
def test_each_tenant_lists_and_deletes_its_own_threads(request, store):
    options = {"checkpointer": InMemorySaver()} if store == "passed in" else {}
    if store == "postgres":
        options["thread_store"] = request.getfixturevalue("postgres").url
    with opened(tenant="one", **options) as one, opened(tenant="two", **options) as two:
        assert one.threads() == []
        for kb, thread in ((one, "a"), (one, "b: 100%"), (two, "a"), (one, "a")):
            kb.ask(QUESTION, thread=thread)
        assert [thread.name for thread in one.threads()] == ["a", "b: 100%"]
        assert abs(datetime.now(UTC) - datetime.fromisoformat(one.threads()[0].updated)) < timedelta(hours=1)

        one.delete_thread("a")

        assert [[thread.name for thread in kb.threads()] for kb in (one, two)] == [["b: 100%"], ["a"]]
        with pytest.raises(InputError, match="no thread"):
            two.delete_thread("b: 100%")


def test_a_second_server_on_the_same_postgres_has_the_whole_conversation(postgres):
    path = "/api/conversations/shared"
    with opened(thread_store=postgres.url) as kb, serving(kb) as client:
        turn = client.post(f"{path}/turns", json={"question": QUESTION}).json()
        client.patch(path, json={"title": "Founders"})
    with opened(thread_store=postgres.url) as kb, serving(kb) as client:
        assert client.get(path).json() == {"name": "shared", "title": "Founders", "turns": [turn]}
        assert files_holding(QUESTION, kb.path) == []
        kb.remove([], purge=True)
        assert client.get(path).status_code == 404 and kb.threads() == []


def test_the_threads_of_a_callers_checkpointer_are_left_to_the_caller():
    with Workspace("kb", checkpointer=InMemorySaver()) as kb, pytest.raises(UsageError, match="other graphs"):
        kb.delete_thread("a")


def test_the_command_lists_and_deletes(capsys):
    def threads(*flags):
        return in_process(capsys, "threads", "--workspace", "kb", *flags)

    with opened() as kb:
        kb.ask(QUESTION)
        assert threads().out == "No threads.\n" and not FILE.exists()
        kb.ask(QUESTION, thread="mine")
    assert "mine" in threads().out and [thread["name"] for thread in threads("--json").json] == ["mine"]
    assert threads("--delete", "mine", "--json").json == []
    assert "no thread 'mine'" in threads("--delete", "mine").complaint


def junk(path):
    path.write_bytes(random.Random(0).randbytes(9000) + b"xylophone")


def junk_past_the_first_page(path):
    whole = path.read_bytes()
    path.write_bytes(whole[:4096] + random.Random(0).randbytes(len(whole) - 4105) + b"xylophone")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:6000] + b"xylophone")


def junk_in_one_thread(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        sql = "UPDATE checkpoints SET checkpoint = ? WHERE thread_id = 'long'"
        connection.execute(sql, (b"\xc1xylophone",))


@pytest.mark.parametrize("damage", [junk, junk_past_the_first_page, cut_short, junk_in_one_thread])
def test_damaged_threads_stop_only_their_own_questions_and_rebuild_mends_them(damage, capsys):
    def run(*arguments):
        return in_process(capsys, *arguments, "--workspace", "kb")

    with opened() as kb:
        for thread in ("long", "other"):
            kb.ask(QUESTION, thread=thread)
    damage(FILE)

    with opened() as kb:
        assert kb.ask(QUESTION).citations
        with pytest.raises(WorkspaceError, match=r"damaged.*hoptrace rebuild"):
            kb.ask(QUESTION, thread="long")
        assert ("thread file is damaged" in run("status").err) == (damage is not junk_in_one_thread)
        checked = run("status", "--check")
        assert checked.status == 1 and "thread file" in checked.complaint

        assert "threads.damaged-" in run("rebuild").complaint

        assert [thread.name for thread in kb.threads()] == (["other"] if damage is junk_in_one_thread else [])
        assert kb.ask(QUESTION, thread="long").citations and kb.status(check=True)["ok"]
        assert files_holding("xylophone", kb.path)
        kb.remove([], purge=True)
        assert files_holding("xylophone", kb.path) == []


def test_a_purge_deletes_a_damaged_file_of_threads():
    with opened() as kb:
        junk(FILE)
        kb.remove("a", purge=True)
        assert files_holding("xylophone", kb.path) == []


@pytest.mark.parametrize("damage", [junk, junk_past_the_first_page, cut_short])
def test_a_damaged_anchor_index_is_warned_of_and_made_again(damage):
    Path("facts.tsv").write_text("Emma\twritten_by\tJane Austen\n")
    with Workspace("kb") as kb:
        kb.import_graph("facts.tsv")
        kb.ask("Who wrote Emma?")
        for mend in (kb.rebuild, lambda: kb.ask("Who wrote Emma?")):
            damage(kb.path / "anchors.sqlite")
            assert "anchor index is damaged" in kb.status()["warnings"][0] and not kb.status(check=True)["ok"]
            mend()
            assert kb.status(check=True)["ok"] and kb.ask("Who wrote Emma?").short == "Jane Austen"


@pytest.mark.parametrize("damage", [junk, junk_past_the_first_page, cut_short])
def test_a_damaged_ledger_gets_one_line_and_is_left_as_it_is(damage, capsys):
    opened().close()
    damage(ledger := Path("kb/ledger.sqlite"))
    before = ledger.read_bytes()
    for command in (["status"], ["status", "--check"], ["ask", QUESTION], ["rebuild"], ["threads"]):
        outcome = in_process(capsys, *command, "--workspace", "kb")
        assert outcome.status == 1 and "ledger" in outcome.complaint
    assert ledger.read_bytes() == before
