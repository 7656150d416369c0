import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from hoptrace.tools.search.search import Bounds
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


@pytest.mark.slow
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


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    for firm in ("Delta", "Omega"):
        for quarter in (1, 2, 3):
            topics = [
                f"{firm} sold goods of kind {n}. " + "Trade was as it has been. " * 30 for n in range(4)
            ]
            text = "\n\n".join([*topics, f"The revenue of {firm} was {quarter}00 crowns."])
            (folder / f"2023 Q{quarter} {firm[0]}X.txt").write_text(text)
    with Workspace(folder / "kb") as workspace:
        workspace.index(folder)
        yield workspace


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("What was Delta's revenue in Q2 2023?", {"Q2 DX"}),
        ("What is the revenue in the latest report of Omega?", {"Q3 OX"}),
        ("Compare the latest revenue of Delta and Omega", {"Q3 DX", "Q3 OX"}),
        ("What was the current revenue of Omega in Q1?", {"Q1 OX"}),
    ],
)
def test_the_report_that_is_meant_comes_first_and_no_other_is_barred(reports, question, first):
    found = reports.search(question, k=40)

    assert {passage.document_id[-9:-4] for passage in found[: len(first)]} == first
    assert all("crowns" in passage.text for passage in found[: len(first)])
    assert len({passage.document_id for passage in found}) == 6


def test_a_folder_a_date_or_metadata_tells_equal_texts_apart(tmp_path):
    for folder, date, team in (("alpha", "2021-03-01", "legal"), ("beta", "2022-07-01", "sales")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "limits.md").write_text(f"The upload limit is {len(folder)} MB.")
        with Workspace("kb") as workspace:
            workspace.index(tmp_path / folder, metadata={"team": team})
            workspace.index(Document("The rent was paid.", id=str(len(folder)), metadata={"date": date}))
    with Workspace("kb") as workspace:
        for question, wanted in {
            "upload limit in alpha": "5 MB",
            "upload limit in beta": "4 MB",
            "upload limit for legal": "5 MB",
            "upload limit for sales": "4 MB",
        }.items():
            assert wanted in workspace.search(question)[0].text
        assert [workspace.search(f"rent in {month}")[0].document_id for month in ("March", "July")] == [
            "5",
            "4",
        ]


def test_an_imported_fact_links_passages_that_share_no_name(tmp_path):
    def place(workspace):
        found = workspace.search("Where was the builder of the Kestrel born?", k=20)
        return [passage.document_id for passage in found].index("life")

    births = {f"born {n}": f"A builder was born in town {n}." for n in range(5)}
    facts = [("Kestrel", "builder", "Ingrid Moe", "glider"), ("Ingrid Moe", "born in", "Tromsø", "life")]
    facts.append(("Ingrid Moe", "grew up in", "Tromsø", "life"))
    (tmp_path / "t.tsv").write_text(
        "\n".join(map("\t".join, [("subject", "relation", "object", "passage"), *facts]))
    )
    with workshop(glider="The Kestrel was her first.", life="She came from Tromsø.", **births) as workspace:
        before = place(workspace)
        workspace.import_graph("t.tsv")

        assert place(workspace) <= 1 < before


def test_the_reranker_changes_the_order_and_can_be_removed(reports):
    def scores(**settings):
        with Workspace(reports.path, **settings) as workspace:
            return [passage.score for passage in workspace.search("How much money did Delta take in?")]

    assert scores() != scores(reranker="none")
    with pytest.raises(HoptraceError, match="has no config"):
        scores(reranker=str(reports.path))


def test_the_likeliest_documents_come_best_first_and_within_the_bounds(reports):
    likeliest = reports._parts.search.likeliest_documents
    best, *others = likeliest("Delta's revenue in Q2 2023", Bounds(), 3)

    assert best.endswith("Q2 DX.txt") and len(others) == 2
    assert set(likeliest("Delta's revenue in Q2 2023", Bounds(documents=tuple(others)), 3)) == set(others)
    assert likeliest("zeppelins", Bounds(), 3) == []
