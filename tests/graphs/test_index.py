"""The index graph with no chat model."""

import asyncio
import shutil

import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from tests.support.needs import EXAMPLE
from tests.support.typed_graph import WordEmbeddings

MENTIONS = (
    "MATCH (s:Sentence)-[:MENTIONS]->(n:Name) RETURN s.text AS sentence,"
    " n.name AS name ORDER BY sentence, name"
)


def test_passages_have_exact_offsets(example):
    for passage in example.search("computer", k=12):
        assert example.text(passage.document_id)[passage.start : passage.end] == passage.text


def test_the_graph_runs_by_invoke_and_by_ainvoke_on_a_thread():
    with Workspace("kb") as workspace:
        first = workspace.index_graph.invoke({"paths": [str(EXAMPLE / "machines")]})["report"]
        config = {"configurable": {"thread_id": "t"}}
        second = asyncio.run(workspace.index_graph.ainvoke({"paths": [str(EXAMPLE)]}, config))["report"]

        assert (first.added, second.added, second.unchanged) == (4, 7, 4)
        assert workspace.index_graph.get_state(config).values["report"].added == 7


def test_a_run_that_stopped_resumes_from_its_checkpoint():
    config = {"configurable": {"thread_id": "t"}}
    with Workspace("kb") as workspace:
        workspace.index_graph.invoke({"paths": [str(EXAMPLE)]}, config, interrupt_before=["link"])
    with Workspace("kb") as workspace:
        assert workspace.status()["mentions"] == 0
        assert workspace.index_graph.invoke(None, config)["report"].added == 11
        assert workspace.status()["mentions"] > 0


def test_a_file_has_one_id_however_its_path_is_typed(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.txt").write_text("Porto lies on the Douro.")
    with Workspace("kb") as workspace:
        workspace.index("docs")
        report = workspace.index(["./docs/../docs/a.txt", tmp_path / "docs"])

        assert (report.added, report.unchanged, report.embedded) == (0, 1, 0)
        assert workspace.search("Porto")[0].document_id == str((tmp_path / "docs" / "a.txt").resolve())


def test_a_subject_that_arrives_later_links_to_the_passages_that_mention_it():
    older = Document("The crew trained in a wind tunnel.", id="older")
    newer = Document("A wind tunnel is a tube with a fan.", id="newer", metadata={"title": "Wind tunnel"})
    with Workspace("stepwise") as stepwise, Workspace("at once") as at_once:
        stepwise.index(older)
        stepwise.index(newer)
        at_once.index([older, newer])

        rows = stepwise.cypher(MENTIONS).rows
        assert {"sentence": older.page_content, "name": "wind tunnel"} in rows
        assert rows == at_once.cypher(MENTIONS).rows


def test_a_long_document_is_split_and_its_passages_follow_one_another():
    text = "\n\n".join(
        f"Paragraph {n} speaks of matter {n}. " + "It goes on for a while. " * 20 for n in range(30)
    )
    with Workspace("kb") as workspace:
        count = workspace.index(Document(text, id="long")).passages

        assert count > 10
        assert workspace.cypher("MATCH (:Passage)-[:NEXT]->(:Passage) RETURN count(*) AS n").rows == [
            {"n": count - 1}
        ]
        assert "matter 17" in workspace.search("Which paragraph speaks of matter 17?")[0].text


def test_two_records_with_one_id_are_reported_and_the_first_is_kept(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"id": 1, "text": "First."}\n{"id": 1, "text": "Second."}\n')
    with Workspace("kb") as workspace:
        [failure] = workspace.index("a.jsonl").failures

        assert "line 2" in failure.source and "already used" in failure.reason
        assert workspace.text("1") == "First."


def test_an_open_workspace_sees_what_another_indexed(example_copy):
    with Workspace(example_copy) as reader, Workspace(example_copy) as writer:
        reader.ask("Who built the Z3?")
        writer.index(Document("ENIAC was built in Philadelphia.", id="eniac"))

        assert reader.ask("Where was ENIAC built?").short == "Philadelphia"


@pytest.mark.parametrize("store", ["graph", "vectors"])
def test_a_lost_projection_is_made_again_from_the_ledger(example_copy, store):
    shutil.rmtree(example_copy / store)
    with Workspace(example_copy) as workspace:
        assert workspace.ask("Who built the Z3?").witness[0].rows


def test_another_embedder_is_refused(example_copy):
    with (
        Workspace(example_copy, embedder="someone/else") as workspace,
        pytest.raises(HoptraceError, match="rebuild"),
    ):
        workspace.search("Z3")


def test_langchain_documents_are_known_by_their_source_and_pieces_of_one_are_all_kept():
    def piece(text, **metadata):
        return Document(text, metadata=metadata)

    with Workspace("kb") as workspace:
        workspace.index([piece("Old.", source="a"), piece("One.", source="b"), piece("Two.", source="b")])
        report = workspace.index([piece("New.", source="a"), piece("Page.", source="c", page=0)])

        assert (report.changed, workspace.status()["documents"]) == (1, 4)
        assert (workspace.text("a"), workspace.text("c#page=0")) == ("New.", "Page.")


def test_linking_on_all_cores_gives_the_same_names(monkeypatch):
    def mentions(folder):
        with Workspace(folder, embedder=WordEmbeddings()) as kb:
            kb.index(EXAMPLE)
            query = "MATCH (s:Sentence)-[:MENTIONS]->(n:Name) RETURN s.id, n.name ORDER BY s.id, n.name"
            return kb.cypher(query).rows

    alone = mentions("alone")
    monkeypatch.setattr("hoptrace.ingest.link.PASSAGES_PER_BATCH", 3)
    monkeypatch.setattr("hoptrace.ingest.link.PASSAGES_FOR_ALL_CORES", 0)

    assert len(alone) > 20 and mentions("shared") == alone
