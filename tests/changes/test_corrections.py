"""A correction overrules the documents, lasts, can be undone, and is told to the reader."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hoptrace import HoptraceError
from tests.support.chat_server import ChatServer
from tests.support.commands import in_process
from tests.support.contents import files_holding, problems
from tests.support.serving import serving
from tests.support.staff import after, follow, memo, staff_script
from tests.support.typed_graph import facts, names, snapshot, workspace

FALSE = memo("b", "2021-03-01", "Sam Roy now reports to Ann Dale. The lift is out of order.")
MEMOS = [memo("a", "2020-01-06", "Sam Roy reports to Bea Cole. Bea Cole reports to Ann Dale."), FALSE]


@pytest.fixture
def server():
    with ChatServer(staff_script(AnswerReply=after(follow("Sam Roy", "reports_to")))) as server:
        yield server


@pytest.fixture
def kb(server):
    with workspace("kb", server, reranker="none") as kb:
        kb.index(MEMOS)
        yield kb


def managers(kb):
    return [(fact.object, fact.time) for fact in kb.facts("Sam Roy") if fact.subject == "Sam Roy"]


def retract_the_false_one(kb):
    [false] = [fact for fact in kb.facts("Sam Roy") if fact.object == "Ann Dale"]
    return kb.retract(false.id, reason="a slip")


def test_a_retracted_fact_is_no_history_and_stays_out_until_a_later_memo_states_it(kb, server):
    before, made = snapshot(kb), retract_the_false_one(kb)
    answer = kb.ask("Who does Sam Roy report to?")

    assert answer.short == "Bea Cole" and answer.notes == [str(made)] and "(a slip)" in answer.text
    assert "A user overrules the documents: “Sam Roy reports_to Ann Dale”" in server.requests[-1].user
    kb.index(memo("b", "2021-03-01", "The lift is mended. Sam Roy reports to Ann Dale."))
    kb.rebuild()
    assert managers(kb) == [("Bea Cole", "from 2020-01-06")]

    kb.index([FALSE, memo("c", "2024-01-01", "Sam Roy now reports to Ann Dale.")])
    assert managers(kb)[1] == ("Ann Dale", "from 2024-01-01")
    kb.remove("c")
    kb.undo_correction(made.id)
    assert snapshot(kb) == before and kb.corrections() == [] and problems(kb) == {}


def test_an_added_fact_joins_the_timeline(kb):
    made = kb.add_fact("sam roy", "Reports to", "Zed Orr", valid_from="2022-05")

    assert managers(kb)[1:] == [("Ann Dale", "from 2021-03-01, until 2022-05"), ("Zed Orr", "from 2022-05")]
    with pytest.raises(HoptraceError, match="undo it"):
        kb.retract(kb.facts("Zed Orr")[0].id)
    assert kb.corrections() == [made]
    kb.undo_correction(made.id)
    assert "Zed Orr" not in names(kb) and problems(kb) == {}


def test_a_mention_is_split_off_with_its_facts_and_entities_are_merged(kb):
    second = next(own for own in kb.mentions("Sam Roy") if own.document_id == "b")
    kb.split("Sam Roy", second.id)

    assert names(kb).count("Sam Roy") == 2 and all(fact.valid_to is None for fact in kb.facts("Sam Roy"))
    with pytest.raises(HoptraceError, match="Several entities are called Sam Roy"):
        kb.merge("Sam Roy", "Bea Cole")
    kb.merge(next(own.entity for own in kb.mentions("Sam Roy") if own.id == second.id), "Bea Cole")
    assert facts(kb) == [("Bea Cole", "reports_to", "Ann Dale"), ("Sam Roy", "reports_to", "Bea Cole")]


def test_an_imported_fact_is_retracted_and_an_imported_name_merged(kb):
    Path("t.tsv").write_text("subject\trelation\tobject\nS. R.\tknows\tZed Orr\nZed Orr\tknows\tYu Lin\n")
    kb.import_graph("t.tsv")
    before = snapshot(kb)
    made = [kb.merge("S. R.", "Sam Roy"), kb.retract(kb.facts("Yu Lin")[0].id)]
    kb.import_graph("t.tsv")

    assert [fact for fact in facts(kb) if fact[1] == "knows"] == [("Sam Roy", "knows", "Zed Orr")]
    for own in made:
        kb.undo_correction(own.id)
    assert snapshot(kb) == before and problems(kb) == {}


def test_a_purge_takes_the_corrections_that_name_what_is_gone(kb):
    retract_the_false_one(kb)
    kb.remove(["a", "b"], purge=True)

    assert files_holding("Sam Roy", Path("kb")) == []


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda kb: kb.retract("nothing"), "no fact"),
        (lambda kb: kb.add_fact("Sam Roy", " ", "Ann Dale"), "needs a subject"),
        (lambda kb: kb.add_fact("Sam Roy", "knows", "sam roy"), "two different ends"),
        (lambda kb: kb.add_fact("A", "knows", "B", valid_from="May"), "not a date"),
        (lambda kb: kb.add_fact("A", "knows", "B", valid_from="2021", valid_to="2020"), "before it starts"),
        (lambda kb: kb.merge("Sam Roy", "Nobody"), "No entity is called Nobody"),
        (lambda kb: kb.split("Sam Roy", ["x"]), "has no mention x"),
        (lambda kb: kb.undo_correction("x"), "no correction"),
    ],
)
def test_a_wrong_correction_is_refused_and_leaves_nothing(kb, change, told):
    with pytest.raises(HoptraceError, match=told):
        change(kb)
    assert kb.corrections() == []


def test_corrections_over_http(kb):
    with serving(kb) as client:
        found = client.get("/api/facts", params={"entity": "Sam Roy"}).json()
        made = client.post("/api/corrections", json={"kind": "retract", "fact": found[1]["id"]}).json()

        assert found[1]["citations"][0]["quote"] == "Sam Roy now reports to Ann Dale."
        assert client.get("/api/corrections").json() == [made] and len(managers(kb)) == 1
        assert (
            client.post("/api/corrections", json={"kind": "merge", "first": "A", "second": "B"}).status_code
            == 400
        )
        assert client.delete(f"/api/corrections/{made['id']}").status_code == 204 and len(managers(kb)) == 2


def test_corrections_at_the_command_line(capsys):
    def run(*arguments):
        return in_process(capsys, *arguments, "--workspace", "imported")

    Path("t.tsv").write_text("subject\trelation\tobject\nEmma\twritten by\tEliot\n")
    run("import", "t.tsv")
    run("corrections", "--retract", run("facts", "Emma", "--json").json[0]["id"], "--reason", "a slip")
    listed = run("corrections", "--add", "Emma", "written by", "Austen", "--from", "1815").out

    assert "a slip" in listed and "from 1815 is added" in listed
    assert "Emma written by Austen" in (shown := run("facts", "Emma").out) and "Eliot" not in shown


PEOPLE = st.sampled_from(["Ann Dale", "Bea Cole", "Sam Roy", "Sam", "Cy Eden"])
VERBS = st.sampled_from(
    ["reports to", "now reports to", "has left the team of", "mentors", "(in sales) reports to"]
)
TEXTS = st.lists(st.builds("{} {} {}.".format, PEOPLE, VERBS, PEOPLE), min_size=1, max_size=3).map(" ".join)
DOCUMENTS = st.builds(
    memo, st.sampled_from("abcd"), st.sampled_from([None, "2020-01-06", "2022-01-03"]), TEXTS
)
KINDS = st.sampled_from(["index", "remove", "import", "retract", "add", "merge", "split", "undo"])


@settings(max_examples=12)
@given(
    st.lists(DOCUMENTS, min_size=2, max_size=4),
    st.lists(st.tuples(KINDS, DOCUMENTS, PEOPLE, PEOPLE), min_size=4, max_size=9),
)
@pytest.mark.slow
def test_after_any_changes_the_graph_is_that_of_a_fresh_index_with_the_standing_corrections(first, changes):
    held, is_imported = {own.id: own for own in first}, False
    for folder in ("grown", "fresh"):
        shutil.rmtree(folder, ignore_errors=True)
    with ChatServer(staff_script()) as server, workspace("grown", server) as kb:
        kb.index(list(held.values()))
        for kind, document, one, other in changes:
            if kind == "index":
                kb.index(document)
                held[document.id] = document
            elif kind == "remove" and len(held) > 1 and held.pop(document.id, None):
                kb.remove(document.id)
            elif kind == "import":
                Path("t.tsv").write_text(f"subject\trelation\tobject\n{one}\tknows\t{other}\n")
                is_imported = bool(kb.import_graph("t.tsv"))
            elif kind not in ("index", "remove"):
                corrected(kb, kind, one, other)
        kb.index([])  # a removal makes no call, so pairs that it opened wait for the next run
        with workspace("fresh", server) as fresh:
            for row in kb._parts.ledger.database.rows(
                "SELECT id, ruling, summary, reason, made_at FROM corrections"
            ):
                fresh._parts.ledger.database.run("INSERT INTO corrections VALUES (?, ?, ?, ?, ?, NULL)", *row)
            if is_imported:
                fresh.import_graph("t.tsv")
            fresh.index(list(held.values()))

            assert snapshot(kb) == snapshot(fresh)


def corrected(kb, kind, one, other):
    try:
        if kind == "retract":
            [kb.retract(fact.id) for fact in kb.facts(one)[:1]]
        elif kind == "add":
            kb.add_fact(one, "reports_to", other, valid_from="2021")
        elif kind == "merge":
            kb.merge(one, other)
        elif kind == "split":
            kb.split(one, [mention.id for mention in kb.mentions(one)[:1]])
        else:
            [kb.undo_correction(own.id) for own in kb.corrections()[:1]]
    except HoptraceError as refusal:
        assert any(why in str(refusal) for why in ("entit", "different ends", "undo it", "Name the mentions"))
