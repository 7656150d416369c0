"""Stores that hold junk, and a workspace that may only be read."""

import json
import os
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from hoptrace import Workspace
from tests.formats.make_workspace import archive_of
from tests.support.commands import in_process
from tests.support.contents import problems
from tests.support.needs import ROOT

PASSAGES = "MATCH (p:Passage) RETURN p.id AS id ORDER BY id"
QUESTION = "Who designed Colossus?"
DATABASES = ["graph/graph.lbug", "vectors/chroma.sqlite3"]
OTHERS = ["graph/graph.crc", "graph/stamp", "graph.stamp", "graph.lock", "vectors/stamp", "vectors.lock"]


def spoil(file, keep=0.0):
    whole = file.read_bytes()
    kept = whole[: int(len(whole) * keep)]
    file.write_bytes(kept + random.Random(0).randbytes(max(len(whole) - len(kept), 200)))


@pytest.mark.parametrize(
    ("name", "keep"), [*((name, 0) for name in DATABASES + OTHERS), *((name, 0.1) for name in DATABASES)]
)
def test_a_store_with_junk_in_it_is_made_again_on_its_next_use(
    example, example_copy, caplog, name, keep, monkeypatch
):
    monkeypatch.setattr("hoptrace.tools.search.search.MOST_UNINDEXED", 0)  # so that search uses the index
    spoil(example_copy / name, keep)

    with Workspace(example_copy) as kb:
        assert kb.cypher(PASSAGES) == example.cypher(PASSAGES)
        assert kb.search(QUESTION) == example.search(QUESTION)
        assert problems(kb) == {}
    assert "made again" in caplog.text or name not in DATABASES


@pytest.mark.parametrize("name", DATABASES)
def test_status_warns_of_a_store_that_does_not_open_and_indexing_mends_it(example_copy, tmp_path, name):
    spoil(example_copy / name)
    (tmp_path / "new.txt").write_text("The quay was rebuilt in stone.")

    with Workspace(example_copy) as kb:
        assert [w for w in kb.status()["warnings"] if "rebuild" in str(w)]
        kb.index(tmp_path / "new.txt")

        assert not [w for w in kb.status()["warnings"] if "rebuild" in str(w)]
        assert problems(kb) == {}


def test_rebuild_mends_them_all_at_once(example_copy, capsys):
    for name in DATABASES + OTHERS:
        spoil(example_copy / name)

    assert in_process(capsys, "rebuild", "--workspace", example_copy).status == 0
    assert in_process(capsys, "status", "--check", "--workspace", example_copy).status == 0


def as_a_reader(folder, *arguments):
    """Root may write anywhere, unless it gives that right up."""
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    Path("scratch").mkdir(exist_ok=True)
    return subprocess.run(
        [*powerless, sys.executable, "-m", "hoptrace", *arguments, "--workspace", folder],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT), "TMPDIR": str(Path("scratch").resolve())},
        check=False,
    )


def test_a_read_only_workspace_answers_and_refuses_a_change(example, example_copy, tmp_path):
    (tmp_path / "new.txt").write_text("The quay was rebuilt in stone.")

    asked = as_a_reader(example_copy, "ask", QUESTION, "--thread", "t", "--json")
    changed = as_a_reader(example_copy, "index", tmp_path / "new.txt")

    assert json.loads(asked.stdout)["text"] == example.ask(QUESTION).text
    assert changed.returncode == 1 and "is read-only" in changed.stderr and "Traceback" not in changed.stderr
    assert not list(Path("scratch").glob("hoptrace-*"))


def test_a_read_only_workspace_of_format_1_is_searched(tmp_path):
    with tarfile.open(archive_of(1)) as archive:
        archive.extractall(tmp_path, filter="data")

    found = as_a_reader(tmp_path / "kb", "search", "Who is an engineer?", "--json")

    assert json.loads(found.stdout)[0]["document_id"] == "ben"
