"""The knowledge tree in a workspace, and questions about the whole corpus."""

import re
import shutil

import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from hoptrace.evaluation.subject import EvaluatedWorkspace
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.harbour import SUBJECTS, notes, summaries
from tests.support.library import write_labelled, write_triples
from tests.support.scripted_asker import Script, asking

EVERYTHING = "What are the main themes?"
LEAVES = "MATCH (n:Name)-[:MEMBER_OF]->(c:Community) RETURN n.name AS name, c.id AS leaf"


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("tree")) as workspace:
        workspace.index(notes())
        yield workspace


@pytest.fixture
def copy(grown, tmp_path):
    return shutil.copytree(grown.path, tmp_path / "copy")


def leaves(workspace):
    return {row["name"]: row["leaf"] for row in workspace.cypher(LEAVES).rows}


def subjects_cited(answer):
    return {citation.document_id.partition("-")[0] for citation in answer.citations}


def cite_every_passage(request):
    ids = re.findall(r"^(P\d+\.\d+) ", request.user, re.MULTILINE)
    return {"claims": [{"text": "It concerns this.", "evidence": [id]} for id in ids]}


def test_names_that_occur_together_share_a_community(grown):
    found = leaves(grown)

    groups = [{found[name] for name in names} for names, _ in SUBJECTS.values()]
    assert all(len(group) == 1 for group in groups) and len(set.union(*groups)) == 3


def test_cypher_reaches_the_tree_from_its_root_to_its_keywords(grown):
    rows = grown.cypher(
        "MATCH (root:Community {depth: 0})-[:CONTAINS_COMMUNITY]->(c:Community)<-[:KEYWORD_OF]-(k:Keyword) "
        "RETURN root.size AS members, count(k) AS keywords"
    ).rows

    assert rows == [{"members": 15, "keywords": 15}]


@pytest.mark.parametrize("method", ["leiden", "dual"])
def test_every_imported_entity_is_in_exactly_one_leaf(tmp_path, method):
    with Workspace("kb", communities=method) as workspace:
        workspace.import_graph(write_triples(tmp_path))
        rows = workspace.cypher(
            "MATCH (e:Entity) OPTIONAL MATCH (e)-[m:MEMBER_OF]->() RETURN e.id AS id, count(m) AS n"
        ).rows
        answer = workspace.ask("What is this about?")

        assert len(rows) == 14 and {row["n"] for row in rows} == {1}
        assert (
            "Jane Austen" in answer.text and "George Eliot" in answer.text and workspace.replay(answer).holds
        )


def test_the_method_changes_the_tree_and_is_remembered(tmp_path, capsys):
    with Workspace("kb") as workspace:
        workspace.import_graph(write_triples(tmp_path))
    before = in_process(capsys, "communities", "--workspace", "kb", "--json").json
    dual = in_process(
        capsys, "communities", "--rebuild", "--method", "dual", "--workspace", "kb", "--json"
    ).json

    assert dual != before
    assert in_process(capsys, "communities", "--rebuild", "--workspace", "kb", "--json").json == dual


@pytest.mark.parametrize("question", [EVERYTHING, "Give me the gist of the corpus", "what's in these files?"])
def test_a_question_about_everything_quotes_every_top_level_community(grown, question):
    answer = grown.ask(question)

    assert answer.route == "survey" and subjects_cited(answer) == set(SUBJECTS)
    assert grown.replay(answer).holds


def test_each_scope_can_be_forced_and_reads_something_else(grown):
    question = "Who is a partner of Cider Barn?"
    answers = {scope: grown.ask(question, scope=scope) for scope in ("local", "global", "hybrid")}

    assert [answer.route for answer in answers.values()] == ["search", "survey", "survey"]
    assert subjects_cited(answers["hybrid"]) == {"orchard"}
    assert len({repr((answer.text, answer.witness)) for answer in answers.values()}) == 3
    assert grown.ask(EVERYTHING, scope="local").abstained


def test_without_communities_a_broad_question_is_searched_like_any_other(grown):
    with EvaluatedWorkspace(grown.path, without={"communities"}) as workspace:
        assert workspace.ask(EVERYTHING).abstained


def test_a_broad_question_about_something_absent_gets_an_abstention(grown):
    assert grown.ask("Give me an overview of volcanic eruptions").abstained


def test_with_a_model_the_model_sends_a_question_to_the_communities(copy):
    script = Script(Summaries=summaries, AnswerReply=[asking({"move": "survey"}), cite_every_passage])
    with ChatServer(script) as server, Workspace(copy, model="m", base_url=server.url) as workspace:
        answer = workspace.ask("Worum geht es hier?")

    assert "survey" in answer.route and subjects_cited(answer) == set(SUBJECTS)


def test_with_a_model_no_rule_sends_a_question_to_the_communities(copy):
    with (
        ChatServer(Script(AnswerReply=cite_every_passage)) as server,
        Workspace(copy, model="m", base_url=server.url) as workspace,
    ):
        assert workspace.ask(EVERYTHING).route == "search"


def test_a_past_date_gets_its_own_communities():
    dated = [
        Document(n.page_content, id=n.id, metadata={"date": "2024" if "orchard" in n.id else "2020"})
        for n in notes()
    ]
    with Workspace("kb") as workspace:
        workspace.index(dated)
        today = workspace.communities()

        answer = workspace.ask(EVERYTHING, as_of="2022")
        assert subjects_cited(answer) == {"harbour", "observatory"} and "Cider" not in answer.text
        assert workspace.communities() == today


def test_summaries_are_written_when_a_question_needs_them_and_then_reused(copy):
    with ChatServer(Script(Summaries=summaries, AnswerReply=cite_every_passage)) as server:
        with Workspace(copy, model="m", index_model="none", base_url=server.url) as workspace:
            workspace.index([])
            assert server.requests == []
            first = workspace.ask(EVERYTHING, scope="global")
            workspace.ask("What is this about?", scope="global")
            names = workspace.cypher("MATCH (c:Community {depth: 1}) RETURN c.name AS name").rows

        assert [request.form for request in server.requests] == ["Summaries", *["AnswerReply", "Checks"] * 2]
    assert subjects_cited(first) == set(SUBJECTS)
    assert all(row["name"].startswith("Around ") for row in names)


def test_a_claim_that_cites_only_a_summary_is_no_answer(copy):
    script = Script(Summaries=summaries, AnswerReply={"claims": [{"text": "Ships.", "evidence": ["Topic"]}]})
    with ChatServer(script) as server, Workspace(copy, model="m", base_url=server.url) as workspace:
        assert workspace.ask(EVERYTHING, effort="fast", scope="global").abstained
        assert len(server.requests) == 1


def test_eager_summaries_write_parents_from_their_children_and_survive_a_rebuild(copy):
    script = Script(Summaries=summaries, Extraction={"passages": []})
    with ChatServer(lambda r: script(r) if r.form == "Summaries" else {"passages": []}) as server:
        with Workspace(copy, model="m", base_url=server.url, summaries="eager") as workspace:
            workspace.index([])
            written = [request for request in server.requests if request.form == "Summaries"]
            workspace.rebuild_communities()
            opened = workspace.community(workspace.communities()[1].id)

        assert len(written) == 2 and written[1].user.count("All about") == 3
        assert sum(request.form == "Summaries" for request in server.requests) == 2
    assert opened.summary.text.startswith("All about") and opened.summary.points[0].span


def test_a_group_that_the_model_leaves_out_is_asked_for_again_and_never_made_up(copy):
    with (
        ChatServer(Script(Summaries={"groups": []})) as server,
        Workspace(copy, model="m", base_url=server.url) as kb,
    ):
        with pytest.raises(HoptraceError, match="wrote no summary"):
            kb.ask(EVERYTHING, scope="global")
        assert len(server.requests) == 2


def test_a_new_name_joins_its_neighbours_in_place_until_much_has_changed(copy):
    addition = Document("Apple Press is a partner of Cider Barn and of Pear Walk.", id="new")
    with Workspace(copy) as workspace:
        before = leaves(workspace)
        workspace.index(addition)

        assert leaves(workspace) == before | {"Apple Press": before["Cider Barn"]}
        assert workspace.communities()[0].size == 16
    with Workspace(copy, rebuild_share=0.05) as workspace:
        workspace.index([])

        assert leaves(workspace)["Cider Barn"] != before["Cider Barn"]


def test_a_summary_goes_with_a_passage_that_it_was_written_from(copy):
    with ChatServer(Script(Summaries=summaries, AnswerReply=cite_every_passage)) as server:
        with Workspace(copy, model="m", index_model="none", base_url=server.url) as workspace:
            workspace.ask(EVERYTHING, scope="global")
            workspace.index(
                [Document(n.page_content.replace("week", "day"), id=n.id) for n in notes(["orchard"])]
            )
            workspace.ask(EVERYTHING, scope="global")

        again = [request.user for request in server.requests if request.form == "Summaries"][1]
    assert "every day" in again and "ships" not in again


@pytest.mark.parametrize(("text", "members"), [("it rained all day.", 0), ("Lisbon is a city.", 1)])
def test_no_names_or_one_give_a_valid_tree(text, members):
    with Workspace("kb") as workspace:
        workspace.index(Document(text, id="only"))

        assert [community.size for community in workspace.communities()] == [1] * members
        assert workspace.ask("What is this about?").abstained == (not members)


def test_a_forced_scope_without_a_tree_names_the_cause(tmp_path):
    with Workspace("kb") as workspace:
        workspace.import_graph(write_labelled(tmp_path))
        with pytest.raises(HoptraceError, match="needs communities"):
            workspace.ask(EVERYTHING, scope="global")


def test_the_command_shows_the_tree_and_opens_a_community(grown, capsys):
    tree = in_process(capsys, "communities", "--workspace", grown.path).out
    leaf = leaves(grown)["Cider Barn"]
    opened = in_process(capsys, "communities", leaf, "--workspace", grown.path).out

    assert "(15 members)" in tree and f"  {leaf}  " in tree
    assert "trees bear fruit" in opened and "Members: " in opened
    assert "no community" in in_process(capsys, "communities", "nope", "--workspace", grown.path).complaint
