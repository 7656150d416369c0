"""Metadata and names come back with what was found, and nothing is overwritten silently."""

import json
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from hoptrace.text.document_names import display_names
from tests.support.commands import in_process
from tests.support.contents import problems


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")
    return path


def record(path, **fields):
    return write(path, json.dumps(fields) + "\n")


def test_each_kind_of_metadata_is_on_listings_passages_citations_and_retrieved_documents():
    write("a.md", "---\nowner: Ops\n---\n\nThe boiler was built by Anna Berg.\n")
    record("b.jsonl", id="b", text="The kiln is in Hull.", site="Hull", metadata={"floor": 2})
    given = Document("The loom is blue.", id="c", metadata={"page": 7, "seen": date(2024, 1, 2)})
    with Workspace("kb") as kb:
        kb.index(["a.md", "b.jsonl", given], metadata={"team": "legal"})

        assert {item.name: item.metadata for item in kb.documents()} == {
            "a.md": {"owner": "Ops", "team": "legal"},
            "b": {"site": "Hull", "floor": 2, "team": "legal"},
            "c": {"page": 7, "seen": "2024-01-02", "team": "legal"},
        }
        assert kb.search("kiln", k=1)[0].metadata["site"] == "Hull"
        assert kb.ask("Who built the boiler?").citations[0].metadata["owner"] == "Ops"
        found = kb.as_retriever(k=1).invoke("loom")[0].metadata
        assert (found["page"], found["team"], found["document_id"]) == (7, "legal", "c")


def test_given_metadata_outlives_an_edit_until_it_is_taken_away(capsys):
    def index(*flags):
        report = in_process(capsys, "index", "a.txt", "--workspace", "kb", "--json", *flags).json
        with Workspace("kb") as kb:
            return report["changed"], report["embedded"], kb.documents()[0].metadata

    write("a.txt", "One.")
    index("--meta", "team=legal", "--meta", "tag=a", "--meta", "tag=b=c")
    write("a.txt", "Two.")

    assert index() == (1, 1, {"team": "legal", "tag": ["a", "b=c"]})
    assert index("--meta", "tag=") == (1, 0, {"team": "legal"})
    assert index() == (0, 0, {"team": "legal"})


def test_metadata_that_is_no_mapping_is_refused():
    with Workspace("kb") as kb, pytest.raises(HoptraceError, match="must be a mapping"):
        kb.index([], metadata="team=legal")


def test_files_of_one_name_are_shown_with_their_folders():
    write("docs/v1/limits.md", "The upload limit was set by Anna Berg.")
    write("docs/v2/limits.md", "Nothing is capped.")
    write("docs/v2/intro.md", "Welcome.")
    with Workspace("kb") as kb:
        kb.index("docs")

        assert [item.name for item in kb.documents()] == ["v1/limits.md", "intro.md", "v2/limits.md"]
        assert kb.ask("Who set the upload limit?").citations[0].name == "v1/limits.md"


@given(
    st.sets(st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map("/".join)),
    st.sampled_from(["", "a"]),
)
def test_no_two_documents_share_a_name(paths, title):
    documents = [(f"/{path}", "", f"/{path}") for path in paths] + [(f"r{path}", title, "") for path in paths]

    assert len(set(display_names(documents).values())) == len(documents)


def test_an_id_that_another_file_holds_is_refused_in_a_later_run_too():
    with Workspace("kb") as kb:
        kb.index(record("z.jsonl", id=1, text="The first."))
        for paths in (record("a.jsonl", id=1, text="The second."), ["a.jsonl", "z.jsonl"]):
            [failure] = kb.index(paths).failures

            assert "a.jsonl" in failure.source and "z.jsonl" in failure.reason
            assert kb.text("1") == "The first."


def test_a_record_may_move_to_another_file():
    with Workspace("kb") as kb:
        kb.index(record("z.jsonl", id=1, text="The first."))
        Path("z.jsonl").rename("a.jsonl")

        assert kb.index("a.jsonl").failures == ()
        assert Path(kb.documents()[0].source).name == "a.jsonl"


@pytest.mark.parametrize("new", ["renamed", "archive/project"])
def test_a_project_that_moves_with_its_workspace_is_followed(new):
    write("project/docs/rent.txt", "The rent is 400.")
    write("project/docs/gone.txt", "This will go.")
    record("project/docs/r.jsonl", id="r", text="A record.")
    with Workspace("project/kb") as kb:
        kb.index("project/docs", metadata={"team": "legal"})
    Path(new).parent.mkdir(exist_ok=True)
    Path("project").rename(new)
    write(f"{new}/docs/rent.txt", "The rent is 500.")
    Path(new, "docs/gone.txt").unlink()

    with Workspace(f"{new}/kb") as kb:
        assert kb.index(f"{new}/docs", sync=True).failures == ()
        assert sorted(kb.text(item.id) for item in kb.documents()) == ["A record.", "The rent is 500."]
        assert all(item.metadata == {"team": "legal"} and new in item.source for item in kb.documents())
        assert problems(kb) == {}


def test_an_encoding_can_be_named(capsys):
    Path("a.txt").write_bytes("Šťastný".encode("cp1250"))

    assert in_process(capsys, "index", "a.txt", "--encoding", "nope", "--workspace", "kb").status == 2
    for encoding, text in (("cp1250", "Šťastný"), ("cp1251", "Љќastnэ")):
        in_process(capsys, "index", "a.txt", "--encoding", encoding, "--workspace", "kb")
        with Workspace("kb") as kb:
            assert kb.text(kb.documents()[0].id) == text
