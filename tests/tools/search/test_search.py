import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from tests.support.commands import in_process


def test_a_link_brings_in_the_passage_that_shares_no_rare_word_with_the_question(example):
    found = example.search("Where did the father of the author of Note G die?", k=3)

    assert {passage.document_id.rpartition("/")[2] for passage in found} == {
        "note-g.txt",
        "ada-lovelace.md",
        "byron",
    }


def test_results_are_ranked_and_as_many_as_asked_for(example):
    scores = [passage.score for passage in example.search("punched cards", k=7)]

    assert len(scores) == 7 and scores == sorted(scores, reverse=True)
    with pytest.raises(HoptraceError, match="at least 1"):
        example.search("cards", k=0)


def test_a_search_as_of_a_date_leaves_out_later_documents():
    with Workspace("kb") as workspace:
        workspace.index(
            [Document(f"The fare is {y[-1]} euros.", id=y, metadata={"date": y}) for y in ("2021", "2023")]
        )

        assert [passage.document_id for passage in workspace.search("fare", as_of="2022-06")] == ["2021"]


def test_recall_on_real_data_meets_its_target_and_beats_the_baselines(shared_data, capsys):
    systems = in_process(capsys, "eval", shared_data / "2wiki_dev", "--search-only", "--json").json["systems"]

    assert systems["hoptrace"]["recall_at_5"] >= 98
    assert 65 < systems["hybrid"]["recall_at_5"] < systems["hoptrace"]["recall_at_5"] - 12


def workshop(**notes):
    """The notes, among others that use the same plain words."""
    others = {f"other {n}": f"The director of site {n} is the person who signed a lease." for n in range(12)}
    workspace = Workspace("kb")
    workspace.index([Document(text, id=id) for id, text in (notes | others).items()])
    return workspace


@pytest.mark.parametrize("called", ["Robert Z. Lindqvist", "R. Z. Lindqvist", "Zigmund Lindqvist"])
def test_a_person_is_found_under_initials_or_a_middle_name(called):
    life = "Sir Robert Zigmund Lindqvist III (1889 – 1968) was a surveyor."
    with workshop(life=life, deed=f"The deed was drawn up by {called}.") as workspace:
        query = "MATCH (p:Passage)-[:ABOUT]->(n:Name)<-[:MENTIONS]-(:Sentence {document_id: 'deed'})"
        linked = workspace.cypher(f"{query} WHERE p.document_id <> 'deed' RETURN p.document_id AS id").rows

    assert linked == [{"id": "life"}]


def test_of_two_passages_with_the_same_words_the_one_that_has_them_by_the_name_wins():
    filler = "The weather stayed fine all week, roads were dry, trains ran well and shops opened early."
    with workshop(
        lease="The lease of Quay Seven was signed by Ingrid Halvorsen.",
        apart=f"{filler} A guest sat by Ingrid Halvorsen. {filler} {filler} A sister of a cook came late.",
        beside=f"{filler} A guest sat by a cook. {filler} {filler} A sister of Ingrid Halvorsen came late.",
    ) as workspace:
        found = workspace.search("Who is the sister of the person who signed the lease of Quay Seven?", k=20)

    scores = {passage.document_id: passage.score for passage in found}
    assert scores["beside"] > 2 * scores["apart"]
