"""Other processes: killed, out of room, writing while we ask, or of a newer version."""

import sqlite3
import subprocess
import sys
import tarfile
import threading
from contextlib import closing

import pytest

from hoptrace import HoptraceError
from hoptrace.stores import write_lock
from tests.formats.make_workspace import archive_of
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.contents import problems
from tests.support.crashes import Migration, Trial
from tests.support.needs import PATIENCE_SECONDS
from tests.support.scripted_builder import scripted_builder
from tests.support.typed_graph import notes, workspace

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="it forks")]


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    with ChatServer(scripted_builder) as server:
        yield Trial(tmp_path_factory.mktemp("trial"), server)


@pytest.mark.parametrize(("share", "is_update"), [(0.2, False), (0.5, True)])
def test_a_killed_run_leaves_a_sound_workspace_that_the_next_one_finishes(trial, tmp_path, share, is_update):
    trial.prepare(tmp_path / "kb", is_update)
    while not trial.kill_at(share, tmp_path / "kb"):
        trial.prepare(tmp_path / "kb", is_update)
        share /= 2

    assert trial.faults_after(tmp_path / "kb") == {}


def test_a_run_with_no_room_to_write_says_so_and_the_next_one_finishes(trial, tmp_path):
    trial.prepare(tmp_path / "kb", is_update=True)
    process = trial.start(tmp_path / "kb", most_bytes=1_000_000)
    process.join()

    assert process.exitcode == 1 and trial.faults_after(tmp_path / "kb") == {}


def test_one_process_asks_while_another_indexes_and_a_second_writer_is_told(trial, tmp_path, monkeypatch):
    extracting, go_on = threading.Event(), threading.Event()

    def held_up(request):
        extracting.set()
        go_on.wait(PATIENCE_SECONDS)
        return scripted_builder(request)

    def founder_is_cited():
        return any("founded" in c.quote for c in kb.ask("Who founded Firm3?", mode="open").citations)

    monkeypatch.setattr(trial.server, "reply", held_up)
    monkeypatch.setattr(write_lock, "PATIENCE_SECONDS", 0.1)
    trial.prepare(tmp_path / "kb", is_update=True)
    with workspace("kb", trial.server, model=None, reader="none") as kb:
        writer = trial.start(kb.path)
        try:
            assert extracting.wait(PATIENCE_SECONDS) and founder_is_cited()
            with pytest.raises(HoptraceError, match="Another process is writing"):
                kb.index(notes(late="Ada founded Acme."))
        finally:
            go_on.set()
        while writer.is_alive():
            assert founder_is_cited()

        assert writer.exitcode == 0 and kb.documents() == trial.expected["documents"] and problems(kb) == {}


@pytest.mark.parametrize("verb", [["status", "--check"], ["rebuild"], ["remove", "--purge"], ["ask", "Who?"]])
def test_a_newer_format_is_refused_untouched(example_copy, capsys, verb):
    def files():
        return {file: file.read_bytes() for file in example_copy.rglob("*") if file.is_file()}

    with closing(sqlite3.connect(example_copy / "ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 999")
    before = files()
    outcome = in_process(capsys, *verb, "--workspace", example_copy)

    assert outcome.status == 1 and "Upgrade hoptrace" in outcome.complaint and files() == before


def test_a_migration_that_is_killed_half_way_is_done_again(tmp_path):
    with tarfile.open(archive_of(1)) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    migration = Migration(tmp_path, tmp_path / "old" / "kb")
    migration.prepare(tmp_path / "kb")
    program = (
        "import os, hoptrace, hoptrace.stores.ledger.migrations as migrations;"
        "migrations.indexed_terms = lambda *_: os.kill(os.getpid(), 9); hoptrace.Workspace('kb')"
    )

    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -9
    assert migration.faults_after(tmp_path / "kb") == {}
