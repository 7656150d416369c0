"""The conversations of a format 2 workspace become threads."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from hoptrace import Workspace
from tests.changes.test_damage import as_a_reader
from tests.formats.make_workspace import RENT, archive_of
from tests.support.contents import files_holding
from tests.support.servers import Postgres
from tests.support.serving import serving

OLD = Path("kb/tenants/%50age/conversations.sqlite")
KILLED_AT_A_WRITE = """
import itertools, os, sys
from hoptrace import Workspace
from hoptrace.stores.checkpoints import Checkpoints

put, writes = Checkpoints.put, itertools.count(1)
Checkpoints.put = lambda *given: (put(*given), next(writes) == int(sys.argv[1]) and os._exit(9))[0]
Workspace("kb", tenant="Page").threads()
"""


@pytest.fixture(autouse=True)
def unpacked(tmp_path):
    with tarfile.open(archive_of(2)) as archive:
        archive.extractall(tmp_path, filter="data")


def opened(**options):
    return Workspace("kb", tenant="Page", reader="none", reranker="none", **options)


def in_the_old_file(sql):
    with closing(sqlite3.connect(OLD)) as old, old:
        return old.execute(sql).fetchall()


def quotes_in(kb, thread):
    with serving(kb) as client:
        turns = client.get(f"/api/conversations/{thread}").json()["turns"]
    return [turn["answer"]["citations"][0]["quote"] for turn in turns]


@pytest.mark.parametrize("in_postgres", [False, True])
def test_it_keeps_its_title_time_and_answers_and_can_be_followed_up(in_postgres, request):
    url = request.getfixturevalue("postgres").url if in_postgres else None
    in_the_old_file("UPDATE conversations SET title = 'Lease', updated = '2024-05-06T07:08:09.5+00:00'")
    in_the_old_file(
        "UPDATE exchanges SET exchange = replace(exchange, 'What is the rent?', 'What is the rent of Acme?')"
    )

    with opened(thread_store=url) as kb, serving(kb) as client:
        [thread] = kb.threads()
        assert (thread.name, thread.title, thread.updated) == ("kept", "Lease", "2024-05-06T07:08:09+00:00")
        [turn] = client.get("/api/conversations/kept").json()["turns"]
        assert turn["steps"] and turn["seconds"] and turn["names"] == {"lease.pdf": "lease.pdf"}

        asked = {"question": "Where is it?", "choice": turn["choice"]}
        followed = client.post("/api/conversations/kept/turns", json=asked).json()
        assert followed["number"] == 2 and "Acme" in followed["answer"]["question"]
        assert not OLD.exists() and client.get("/api/conversations/kept").json()["turns"][0] == turn


@pytest.fixture
def postgres():
    with Postgres() as server:
        yield server


@pytest.mark.parametrize("writes", [1, 2, 3])
def test_after_a_kill_it_is_there_once_and_beside_a_thread_of_its_name(writes):
    with opened() as kb:
        kb.ask_graph.invoke({"messages": [("user", "How much?")]}, {"configurable": {"thread_id": "kept"}})

    assert subprocess.run([sys.executable, "-c", KILLED_AT_A_WRITE, str(writes)], check=False).returncode == 9

    with opened() as kb:
        assert {t.name: t.title for t in kb.threads()} == {"kept": "How much?", "kept-2": "What is the rent?"}
        assert quotes_in(kb, "kept-2") == [RENT]


def test_a_read_only_workspace_shows_it_and_is_left_as_it_is():
    before = OLD.read_bytes()

    listed = as_a_reader(Path("kb"), "threads", "--tenant", "Page", "--json")

    assert [thread["title"] for thread in json.loads(listed.stdout)] == ["What is the rent?"]
    assert OLD.read_bytes() == before and not OLD.with_name("threads.sqlite").exists()


def test_it_does_not_move_into_a_checkpointer_that_may_end_with_the_process():
    with opened(checkpointer=InMemorySaver()) as kb:
        assert kb.threads() == []
    with opened() as kb:
        assert quotes_in(kb, "kept") == [RENT]


def test_a_damaged_file_is_set_aside_with_a_warning(caplog):
    OLD.write_bytes(b"junk" * 2000)
    with opened() as kb:
        assert kb.threads() == [] and "conversations.damaged.sqlite" in caplog.text
    assert OLD.with_suffix(".damaged.sqlite").read_bytes() == b"junk" * 2000


@pytest.mark.parametrize("is_migrated", [False, True])
def test_a_purge_takes_it_from_the_disk(is_migrated):
    shutil.copy(OLD, OLD.with_name("conversations.damaged-1.sqlite"))
    with opened() as kb:
        assert not is_migrated or kb.threads()
        kb.remove([], purge=True)
        assert files_holding("What is the rent", OLD.parent) == [] and kb.threads() == []
