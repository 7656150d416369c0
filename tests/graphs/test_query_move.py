"""One call plans and writes a query, over a labelled graph or the rows of a table."""

import re
from pathlib import Path

import pytest

from hoptrace import Workspace
from hoptrace.stores.cypher_guard import allowed
from hoptrace.stores.graph.embedded import FUNCTIONS
from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import Script, written
from tests.support.typed_graph import workspace

NODES = """\
:ID,:LABEL,name,surname,joined,fee,grade
1,Member,Ivo,Marsh,9/03/2021,9,full member
2,Member,Ivo,Quill,25/02/2021,100,full member
3,Member,Una,Marsh,1/12/2020,20,on trial
4,Member,Pia,Roe,10/03/2021,35,on trial
5,Coach,Tam,Marsh,,,
"""
EDGES = ":START_ID,:TYPE,:END_ID\n1,KNOWS,2\n4,KNOWS,3\n5,TRAINS,1\n"
FROM_ROWS = written("These are they.", ["Q1"], "Q1.found")


def plan(cypher, **parameters):
    given = [{"name": name, "value": value} for name, value in parameters.items()]
    return {"answer_type": "list", "subplans": [{"cypher": cypher, "parameters": given}]}


def ask_the_club(question, **replies):
    Path("n.csv").write_text(NODES)
    Path("r.csv").write_text(EDGES)
    with ChatServer(Script(**{"AnswerReply": FROM_ROWS, **replies})) as server, workspace("kb", server) as kb:
        kb.import_graph(["n.csv", "r.csv"])
        answer = kb.ask(question)
    return answer, [r.form for r in server.requests], {r.form: r.user for r in server.requests}


def test_one_call_plans_and_writes_and_sees_every_value_on_each_property():
    query = "MATCH (m:Member {surname: 'Marsh'}) RETURN m.name AS found ORDER BY found"
    answer, forms, prompts = ask_the_club("Which Marsh is on trial since 01/12/2020?", Plan=plan(query))

    assert answer.short == "Ivo; Una" and forms[:2] == ["Plan", "AnswerReply"]
    assert 'Coach.surname = "Marsh" x1; Member.surname = "Marsh" x2' in prompts["Plan"]
    assert 'Member.grade = "on trial" x2' in prompts["Plan"]
    assert 'Member.joined = "1/12/2020" x1' in prompts["Plan"]
    assert 'one of "full member"|"on trial"' in prompts["Plan"]
    assert "all that match" in prompts["AnswerReply"] and "rows of context" not in prompts["AnswerReply"]


@pytest.mark.parametrize(
    ("form", "name", "greatest"), [("day/month/year", "joined", "10/03/2021"), ("number", "fee", "100")]
)
def test_the_recipe_that_is_shown_orders_values_held_as_text(form, name, greatest):
    def by_recipe(request):
        recipe = re.search(rf"^{form}: (.*)", request.user, re.MULTILINE)[1]
        return plan(f"MATCH (m:Member) WITH m.{name} AS x RETURN x AS found ORDER BY {recipe} DESC LIMIT 1")

    answer, _, prompts = ask_the_club("Which is greatest?", Plan=by_recipe)

    assert answer.short == greatest
    assert "more may match" in prompts["AnswerReply"] and "all that match" not in prompts["AnswerReply"]


def test_a_compiled_path_runs_either_way_from_every_holder_and_gives_whole_names():
    def path(request):
        anchor = int(re.search(r'^A(\d) "Marsh" matches Member', request.user, re.MULTILINE)[1])
        return {"answer_type": "list", "subplans": [{"anchor": anchor, "path": ["KNOWS"]}]}

    answer, forms, _ = ask_the_club(
        "Who knows a Marsh?", Plan=path, AnswerReply=written("They.", ["Q1"], "Q1.target")
    )

    assert answer.short == "Ivo Quill; Pia Roe" and "Cypher" not in forms


@pytest.mark.parametrize(("surname", "repairs"), [("Roe", 0), ("Rowe", 1)])
def test_no_rows_earn_one_repair_and_none_if_every_value_is_stored(surname, repairs):
    query = "MATCH (c:Coach)-[:TRAINS]->(m:Member) WHERE m.surname = $surname RETURN c.name AS found"
    again = [plan(query, surname=f"Row{n}")["subplans"][0] for n in range(5)]
    answer, forms, _ = ask_the_club(
        "Who trains Roe?",
        Plan=plan(query, surname=surname),
        Cypher=again,
        AnswerReply=written("Nobody.", ["Q1"]),
    )

    assert forms.count("Cypher") == repairs and answer.witness[0].rows == []


def test_the_functions_that_are_offered_are_allowed_and_exist():
    import ladybug

    database = ladybug.Database(":memory:", buffer_pool_size=1 << 26, max_db_size=1 << 30)
    rows = ladybug.Connection(database).execute("CALL show_functions() RETURN name").get_all()

    assert set(FUNCTIONS.split()) <= allowed.FUNCTIONS & {name.lower() for (name,) in rows}


@pytest.mark.parametrize(
    ("question", "short"), [("Who founded Alder Mill?", "Oda Brandt"), ("How many saw mills are there?", "2")]
)
def test_names_in_ids_and_labels_of_two_words_need_no_model(question, short):
    Path("n.csv").write_text("id:ID,:LABEL\nOda Brandt,Person\nAlder Mill,Saw Mill\nBeck Mill,Saw Mill\n")
    Path("r.csv").write_text(":START_ID,:TYPE,:END_ID\nOda Brandt,FOUNDED,Alder Mill\n")
    with Workspace("kb") as kb:
        kb.import_graph(["n.csv", "r.csv"])

        assert kb.ask(question).short == short
