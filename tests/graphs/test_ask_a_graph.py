"""The same ask graph over imported triples, and over a labelled property graph."""

import shutil
from dataclasses import asdict

import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from hoptrace.evaluation.subject import EvaluatedWorkspace
from hoptrace.models.tokens import estimate_tokens
from tests.support.chat_server import ChatServer
from tests.support.library import write_labelled, write_triples
from tests.support.scripted_asker import Script, lacking, written


def imported(tmp_path_factory, write):
    folder = tmp_path_factory.mktemp("graph")
    with Workspace(folder / "kb") as workspace:
        workspace.import_graph(write(folder))
        yield workspace


@pytest.fixture(scope="module")
def triples(tmp_path_factory):
    yield from imported(tmp_path_factory, write_triples)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    yield from imported(tmp_path_factory, write_labelled)


@pytest.fixture
def ask(tmp_path_factory):
    def run(workspace, script, question, **settings):
        copy = shutil.copytree(workspace.path, tmp_path_factory.mktemp("copy") / "kb")
        with (
            ChatServer(script) as server,
            EvaluatedWorkspace(copy, model="m", base_url=server.url, **settings) as kb,
        ):
            answer = kb.ask(question, effort="deep")
            assert kb.cypher("MATCH (n) RETURN count(*) AS n") == workspace.cypher(
                "MATCH (n) RETURN count(*) AS n"
            )
        return answer, server.requests

    return run


def forms(requests):
    return [request.form for request in requests]


def cypher(text, **parameters):
    return {
        "cypher": text,
        "parameters": [{"name": name, "value": value} for name, value in parameters.items()],
    }


BY_GOAL = {"answer_type": "list", "subplans": [{"goals": ["find the long books"]}]}
LONG_BOOKS = "MATCH (b:`Printed Book`) WHERE b.pages > $pages RETURN b.title AS title ORDER BY title"
FROM_ROWS = written("These are they.", ["Q1"], "Q1.title")


@pytest.mark.parametrize(
    ("question", "short"),
    [
        ("Who wrote Emma?", "Jane Austen"),
        ("who wrote middlemarch", "George Eliot"),
        ("Who wrote Midlemarch?", "George Eliot"),
        ("Who wrote Delete Me?", "George Eliot"),
        ("Where was Austen born?", "Steventon"),
        ("Which books were written by Jane Austen?", "Emma; Persuasion"),
        ("How many books were written by Jane Austen?", "2"),
        ("Where was the writer of Emma born?", "Steventon"),
        ("Which books have the same writer as Emma?", "Persuasion"),
        ("Did Jane Austen write Emma?", "yes"),
        ("Did Jane Austen write Middlemarch?", "no"),
    ],
)
def test_local_agents_answer_from_triples_with_real_cypher(triples, question, short):
    answer = triples.ask(question)

    assert answer.short == short
    assert triples.replay(answer).holds
    assert not any("Austen" in hop.cypher or "Delete" in hop.cypher for hop in answer.witness)


@pytest.mark.parametrize(
    ("question", "short"),
    [
        ("Who wrote Emma?", "Jane Austen"),
        ("How many pages does Emma have?", "474"),
        ("When was the author who wrote Middlemarch born?", "1819"),
        ("How many authors are there?", "2"),
    ],
)
def test_local_agents_answer_from_a_labelled_graph(labelled, question, short):
    assert labelled.ask(question).short == short


@pytest.mark.parametrize(
    "question",
    ["Who wrote Dracula?", "What is the price of Emma?", "Which book did Jane Austen write first?"],
)
def test_local_agents_abstain_where_no_path_says_what_is_asked(triples, question):
    assert triples.ask(question).abstained


def test_path_search_connects_two_anchors(triples):
    answer = triples.ask("How is Emma connected to Nuneaton?")

    assert answer.route == "query"
    assert [hop.rows[0]["target"] for hop in answer.witness] == [
        "Jane Austen",
        "Steventon",
        "England",
        "Nuneaton",
    ]


def test_the_entity_and_triple_routes_bring_different_evidence(triples, ask):
    def evidence(route):
        parts = {
            "question": "",
            "moves": [{"move": "query", "text": "Where was the writer of Emma born?", "route": route}],
        }
        script = Script(
            DecomposerReply=parts,
            Plan={"answer_type": "entity", "subplans": []},
            AnswerReply=lacking(),
            Judgement={"sufficient": False},
        )
        return next(r.user for r in ask(triples, script, "Where?")[1] if r.form == "AnswerReply")

    assert "Steventon" in evidence("triple") and "Steventon" not in evidence("entity")
    assert "Jane Austen" in evidence("entity")


def test_a_plain_path_is_compiled_with_no_call_and_one_query_for_each_hop(triples, ask):
    plan = {
        "answer_type": "list",
        "subplans": [{"anchor": 1, "path": ["written_by>", "<written_by", "publication_year>"]}],
    }
    script = Script(Plan=plan, AnswerReply=written("In 1817.", ["Q1"], "Q1.target"))

    answer, requests = ask(triples, script, "When did the others by the same hand as Emma appear?")

    assert forms(requests) == ["DecomposerReply", "Plan", "AnswerReply", "Checks", "Judgement"]
    assert answer.short == "1817"
    assert [hop.rows[0]["target"] for hop in answer.witness] == ["Jane Austen", "Persuasion", "1817"]


def test_the_generator_writes_filters_and_its_values_become_parameters(labelled, ask):
    inline = (
        "```cypher\nMATCH (b:`Printed Book`) WHERE b.pages > $pages AND"
        " b.title <> 'Emma' RETURN b.title AS title\n```"
    )
    answer, requests = ask(
        labelled,
        Script(Plan=BY_GOAL, Cypher=cypher(inline, pages=300), AnswerReply=FROM_ROWS),
        "Which are long?",
    )

    assert answer.short == "Middlemarch"
    assert answer.witness[0].parameters == {"pages": 300, "value1": "Emma"}
    assert not any("0.123456" in request.user for request in requests)


@pytest.mark.parametrize(
    ("broken", "problem"),
    [
        ("MATCH (b:`Printed Book`) RETURN b.name AS title", "name"),
        ("MATCH (b:`Printed Book`) RETURN c.title AS title", "c"),
        ("MATCH (b:`Printed Book`)-[:WROTE]->(a:Author) RETURN b.title AS title", ""),
        ("MATCH (b:`Printed Book`) WHERE b.pages > 9000 RETURN b.title AS title", "no rows"),
        ("MATCH (b:Printed Book) RETURN b.title AS title", ""),
        ("MATCH (n) DETACH DELETE n", "refused"),
        ("MATCH (a), (b) RETURN a.id AS title", "cap"),
    ],
    ids=["property", "unbound", "arrow", "empty", "spaces", "write", "cap"],
)
def test_a_bad_query_is_repaired_and_the_witness_says_so(labelled, ask, broken, problem):
    script = Script(
        Plan=BY_GOAL, Cypher=[cypher(broken), cypher(LONG_BOOKS, pages=300)], AnswerReply=FROM_ROWS
    )

    answer, _ = ask(labelled, script, "Which are long?", query_rows=10)

    [repair] = answer.witness[0].repairs
    assert answer.short == "Emma; Middlemarch"
    assert repair.cypher == broken and problem in repair.problem.lower()


def test_no_rows_can_be_the_true_answer(labelled, ask):
    replies = [cypher(LONG_BOOKS, pages=9000), {"cypher": None}]
    answer, _ = ask(
        labelled,
        Script(Plan=BY_GOAL, Cypher=replies, AnswerReply=written("None is.", ["Q1"])),
        "Which are long?",
    )

    assert not answer.abstained and answer.witness[0].rows == []


def test_an_answer_says_when_the_row_cap_cut_it(labelled, ask):
    replies = [cypher("MATCH (a), (b) RETURN a.id AS title ORDER BY title"), {"cypher": None}]
    answer, _ = ask(
        labelled, Script(Plan=BY_GOAL, Cypher=replies, AnswerReply=FROM_ROWS), "Which?", query_rows=10
    )

    assert answer.witness[0].capped and "row cap" in answer.text


def test_when_repairs_run_out_the_planner_hears_why(labelled, ask):
    wrong = [cypher(f"MATCH (b:Missing{n}) RETURN b") for n in range(3)]
    plans = [BY_GOAL, {"answer_type": "list", "subplans": [{"goals": ["another shape"]}]}]
    script = Script(Plan=plans, Cypher=[*wrong, cypher(LONG_BOOKS, pages=300)], AnswerReply=FROM_ROWS)

    answer, requests = ask(labelled, script, "Which are long?", repairs=2)

    assert forms(requests)[1:7] == ["Plan", "Cypher", "Cypher", "Cypher", "Plan", "Cypher"]
    assert "Missing2" in requests[5].user and answer.short == "Emma; Middlemarch"


def test_endless_well_formed_nonsense_ends_in_an_abstention_within_the_caps(labelled, ask):
    count = iter(range(10_000))
    script = Script(
        DecomposerReply=lambda _: {
            "question": "x",
            "moves": [{"move": "query", "text": f"Emma #7 {next(count)}"}] * 9,
        },
        Plan=lambda _: {
            "answer_type": "count",
            "subplans": [{"anchor": 99, "path": ["?"] * 9, "goals": [f"{next(count)}"]}],
        },
        Cypher=lambda _: cypher(f"LOAD FROM 'x{next(count)}' RETURN *"),
        AnswerReply=lambda _: written(
            "Zzz Qqq.", ["Q9"], "Zzz", moves=[{"move": "query", "text": f"again {next(count)}"}]
        ),
        Judgement=lambda _: {"sufficient": True, "moves": [{"move": "query", "text": f"more {next(count)}"}]},
    )

    answer, requests = ask(labelled, script, "Which are long?", repairs=1, passes=2)

    assert answer.abstained
    assert len(requests) <= 2 * (1 + 4 * (1 + 2 * (1 + 2)) + 3)


def test_endless_prose_ends_in_a_clear_error(labelled, ask):
    with pytest.raises(HoptraceError, match="no usable reply"):
        ask(labelled, lambda _: "Lovely weather.", "Who wrote Emma?")


def test_the_explorer_asks_for_other_spellings_only_when_nothing_anchors(triples, ask):
    plan = {"answer_type": "entity", "subplans": [{"anchor": 1, "path": ["born_in>"]}]}
    script = Script(
        Spellings={"names": ["George Eliot"]}, Plan=plan, AnswerReply=written("There.", ["Q1"], "Q1.target")
    )

    assert ask(triples, script, "Where was Mary Ann Evans born?")[0].short == "Nuneaton"
    assert "Spellings" not in forms(ask(triples, script, "Where was George Eliot born?")[1])


def test_each_ablation_takes_its_part_out(triples, ask):
    query = cypher("MATCH (e:Entity) WHERE e.name = $name RETURN e.name AS title", name="Emma")
    script = Script(Plan=BY_GOAL, Cypher=query, AnswerReply=FROM_ROWS)

    def prompts(*without):
        return {r.form: r.user for r in ask(triples, script, "Who wrote Emma?", without=without)[1]}

    whole = prompts()
    assert (
        "written_by" in whole["DecomposerReply"] and "written_by" not in prompts("schema")["DecomposerReply"]
    )
    assert "A1" in whole["Plan"] and "A1" not in prompts("explorer")["Plan"]
    assert set(prompts("decomposer", "routes", "explorer", "planner", "verifier")) == {
        "Cypher",
        "AnswerReply",
    }


@pytest.mark.slow
def test_a_hub_never_floods_the_prompt(tmp_path, ask):
    edges = [f"Grand Hub\trelation {n % 300}\tspoke {n}\n" for n in range(20_000)]
    (tmp_path / "hub.tsv").write_text("subject\trelation\tobject\n" + "".join(edges))
    script = Script(
        Plan={"answer_type": "list", "subplans": []}, AnswerReply=lacking(), Judgement={"sufficient": False}
    )
    with Workspace("kb") as workspace:
        workspace.import_graph("hub.tsv")
        _, requests = ask(workspace, script, "What is near the Grand Hub?")

    assert all(estimate_tokens(request.user) < 2000 for request in requests)


def test_rows_with_provenance_are_cited_by_their_sentences(tmp_path):
    (tmp_path / "t.jsonl").write_text(
        '{"subject": "Emma", "relation": "written by", "object": "Jane Austen", "passage": "a"}\n'
        '{"subject": "Persuasion", "relation": "written by", "object": "Jane Austen", "passage": "b"}\n'
    )
    texts = {
        "a": "It rained. Jane Austen wrote Emma.",
        "b": "Persuasion was the last by Jane Austen. It is short.",
    }
    with Workspace("kb") as workspace:
        workspace.index([Document(text, id=id) for id, text in texts.items()])
        workspace.import_graph("t.jsonl")
        answer = workspace.ask("What was written by Jane Austen?")

    assert answer.short == "Emma; Persuasion"
    assert [c.quote for c in answer.citations] == [
        "Jane Austen wrote Emma.",
        "Persuasion was the last by Jane Austen.",
    ]


def test_replay_notices_a_changed_graph_and_refuses_a_write(tmp_path):
    [file] = write_triples(tmp_path)
    with Workspace("kb") as workspace:
        workspace.import_graph(file)
        saved = asdict(workspace.ask("Who wrote Emma?"))
        file.write_text(file.read_text().replace("Emma\twritten_by\tJane Austen", "Emma\twritten_by\tA Lady"))
        workspace.import_graph(file)

        replay = workspace.replay(saved)
        assert not replay.holds and "1 of its 1 rows are gone" in replay.checks[0].problem
        saved["witness"][0]["cypher"] = "MATCH (n) DETACH DELETE n"
        with pytest.raises(HoptraceError, match="refused"):
            workspace.replay(saved)


def test_labels_that_are_taken_are_imported_under_another_name(tmp_path):
    (tmp_path / "n.csv").write_text(":ID,:LABEL,name,size\n1,Document;Draft,Plan,3\n2,Team,Blue,big\n")
    (tmp_path / "r.csv").write_text(":START_ID,:TYPE,:END_ID\n1,MENTIONS,2\n")
    with Workspace("kb") as workspace:
        report = workspace.import_graph(["n.csv", "r.csv"])
        rows = workspace.cypher(
            "MATCH (d:Document_imported)-[:MENTIONS_imported]->(t:Team) RETURN d.labels AS l, t.name AS n"
        )

    assert report.renamed == {"Document": "Document_imported", "MENTIONS": "MENTIONS_imported"}
    assert rows.rows == [{"l": ["Document", "Draft"], "n": "Blue"}]


def test_a_query_stops_at_its_time_limit(triples):
    runaway = "MATCH (a)-[*1..30]-(b), (c)-[*1..30]-(d) RETURN count(*)"
    with (
        Workspace(triples.path, query_seconds=0.2) as workspace,
        pytest.raises(HoptraceError, match=r"limit of 0\.2 s"),
    ):
        workspace.cypher(runaway)
