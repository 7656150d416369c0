import json
import sqlite3
from contextlib import closing
from cProfile import Profile

import pytest

from hoptrace import HoptraceError, Workspace
from tests.support import harbour
from tests.support.commands import in_process
from tests.support.contents import files_holding, problems
from tests.support.library import write_labelled, write_triples
from tests.support.typed_graph import facts, names, notes, workspace

WORD = "Zorblax"
SECRET = f"{WORD} founded Cider Barn. {WORD} has led Pear Walk since 2020. {WORD} was born in 1970."


def ids(kb):
    return [listing.id for listing in kb.documents()]


def everything_said(kb):
    said = [kb.ask("What are the main themes?"), kb.ask("Who founded Cider Barn?", thread="t")]
    said += [kb.ask("And when was he born?", thread="t"), kb.search("founder of Cider Barn", k=20)]
    said += [kb.community(community.id) for community in kb.communities()]
    return repr([said, kb.merges(), kb.cypher("MATCH (n) RETURN n").rows])


@pytest.mark.parametrize("model", [None, "scripted"])
def test_a_removed_word_is_never_said_again_and_a_purge_clears_it_from_every_file(server, model):
    with workspace("kb", server, model=model) as kb:
        kb.index([*harbour.notes(), *notes(other="Ada founded Pear Walk.", secret=f"{WORD} was here.")])
        kb.index(notes(secret=SECRET))
        assert WORD in everything_said(kb)

        kb.remove("secret")
        server.requests.clear()

        assert WORD not in everything_said(kb)
        assert not any(WORD in request.user for request in server.requests)
        assert "threads.sqlite" in " ".join(files_holding(WORD, kb.path))

        kb.remove([], purge=True)

        assert files_holding(WORD, kb.path) == []
        assert not kb.ask("Who founded Pear Walk?", thread="t").abstained and problems(kb) == {}


def test_a_purge_reaches_a_type_that_only_the_removed_document_taught(server):
    with workspace("kb", server, type_support=1) as kb:
        kb.index(notes(a="Acme sponsors Borealis."))
        assert "sponsors" in repr(kb.schema())
        kb.remove("a", purge=True)

        assert files_holding("sponsors", kb.path) == []
        assert not any(kb.status()[name] for name in ("documents", "names", "entities", "communities"))


def test_a_fact_outlives_one_of_its_two_sources_and_goes_with_the_other(server):
    with workspace("kb", server) as kb:
        kb.index(notes(a="Ada founded Acme.", b="In March, Ada founded Acme.", c="Ben works for Cobalt."))
        kb.remove("a")

        assert ("Acme", "founded_by", "Ada") in facts(kb)
        assert {c.document_id for c in kb.ask("Who founded Acme?").citations} <= {"b", "c"}

        kb.remove(["b"])

        assert names(kb) == ["Ben", "Cobalt"]
        with closing(sqlite3.connect(kb.path / "ledger.sqlite")) as ledger:
            kept = [ledger.execute(f"SELECT count(*) FROM {t}").fetchone()[0] for t in ("vectors", "replies")]
        assert kept == [1, 1]


def test_a_path_however_typed_removes_its_file_its_records_or_its_folder(docs, server):
    (docs / "inner").mkdir()
    for name in ("a.txt", "inner/a.txt", "inner-not.txt"):
        (docs / name).write_text("Ada founded Acme.")
    (docs / "r.jsonl").write_text("\n".join(json.dumps({"id": id, "text": "Ben sails."}) for id in "xyz"))
    with workspace("kb", server, model=None) as kb:
        kb.index(docs)
        (docs / "a.txt").unlink()

        for unknown in ("nope", ""):
            with pytest.raises(HoptraceError, match="nothing was removed"):
                kb.remove(["x", unknown])
        assert kb.remove(["x", "docs/inner/../a.txt"]).documents == (str(docs / "a.txt"), "x")
        assert kb.remove(docs / "r.jsonl").documents == ("y", "z")
        kb.remove("docs/inner/")
        assert ids(kb) == [str(docs / "inner-not.txt")]


def test_an_imported_file_can_be_removed(tmp_path):
    triples, labelled = write_triples(tmp_path), write_labelled(tmp_path)
    with Workspace("kb") as kb:
        kb.import_graph(triples)
        kb.import_graph(labelled)
        assert problems(kb) == {}
        kb.remove(triples)

        assert kb.status()["facts"] == 0 and kb.cypher("MATCH (n) RETURN n").rows
        kb.remove(labelled)
        assert kb.cypher("MATCH (n) RETURN n").rows == [] and problems(kb) == {}


def test_the_command_removes_and_names_what_it_cannot_find(example_copy, capsys):
    def run(*arguments):
        return in_process(capsys, *arguments, "--workspace", example_copy)

    first, *rest = (listing["id"] for listing in run("status", "--documents", "--json").json["listings"])

    assert run("remove").status == 2
    assert run("remove", first, "--json").json == {"documents": [first], "imports": [], "purged": False}
    assert (again := run("remove", first)).status == 1 and first in again.complaint
    assert run("status", "--json").json["documents"] == len(rest)


@pytest.mark.parametrize("step", ["remake_projections", "vacuum_database"])
def test_the_same_command_finishes_a_purge_that_was_cut_short(step, docs, server, monkeypatch):
    def ctrl_c(*_):
        raise KeyboardInterrupt

    (docs / f"{WORD}.txt").write_text(SECRET)
    command = [f"docs/{WORD}.txt", "note"]
    with workspace("kb", server, model=None) as kb, monkeypatch.context() as patch:
        kb.index([docs, *notes(note=f"{WORD} was here.", other="Ada founded Pear Walk.")])
        patch.setattr(f"hoptrace.operations.remove.{step}", ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            kb.remove(command, purge=True)

    with workspace("kb", server, model=None) as kb:
        assert ids(kb) == ["other"]
        assert files_holding(WORD, kb.path) or step == "vacuum_database"
        with pytest.raises(HoptraceError, match="no document or imported file 'mistyped'"):
            kb.remove([*command, "mistyped"], purge=True)

        assert kb.remove(command, purge=True).purged
        assert files_holding(WORD, kb.path) == [] and problems(kb) == {}
        with pytest.raises(HoptraceError, match="no document"):
            kb.remove(command, purge=True)


@pytest.mark.parametrize("command", ["remove", "sync"])
def test_work_grows_in_step_with_the_number_of_paths(command, docs, server):
    def calls_for(count):
        paths = [f"docs/{count}-{n}.txt" for n in range(count)]
        for path in paths:
            (docs.parent / path).write_text("Ada sails.")
        with workspace(f"kb{count}", server, model=None) as kb, Profile() as profile:
            profile.disable()
            kb.index(paths)
            profile.enable()
            if command == "remove":
                assert len(kb.remove(paths).documents) == count
            else:
                assert kb.index(paths, sync=True).unchanged == count
        return sum(entry.callcount for entry in profile.getstats() if "hoptrace" in str(entry.code))

    assert calls_for(200) < 4.5 * calls_for(50)
