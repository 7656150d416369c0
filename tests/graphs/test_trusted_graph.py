"""Time, identity, types outside the schema, and a quote for every fact behind an answer."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.chat_server import ChatServer
from tests.support.contents import problems
from tests.support.scripted_asker import asking
from tests.support.staff import after, follow, memo, staff_script
from tests.support.typed_graph import facts, names, workspace

MEMOS = [
    memo("a", "2020-01-06", "Bea Cole reports to Ann Dale. Cy Eden reports to Bea Cole."),
    memo("b", "2020-06-01", "Di Fox reports to Cy Eden."),
    memo("c", "2021-03-01", "Cy Eden now reports to Ann Dale."),
    memo("d", "2022-02-07", "Di Fox has left the team of Cy Eden."),
]


@contextmanager
def indexed(memos=MEMOS, settings=None, **replies):
    script = staff_script(**replies)
    with ChatServer(script) as server, workspace("kb", server, reranker="none", **(settings or {})) as kb:
        kb.index(memos)
        kb.script, kb.requests = script, server.requests
        yield kb


def asked(kb, *moves, question="Who?", **options):
    kb.script.replies["AnswerReply"] = after(*moves)
    return kb.ask(question, **options)


def quotes(answer):
    return sorted(citation.quote for citation in answer.citations)


def test_a_learned_relation_has_one_value_at_a_time_and_ends_when_a_memo_says_so():
    with indexed() as kb:
        assert [(f.subject, f.object, f.time) for f in kb.facts("cy eden")] == [
            ("Cy Eden", "Bea Cole", "from 2020-01-06, until 2021-03-01"),
            ("Cy Eden", "Ann Dale", "from 2021-03-01"),
            ("Di Fox", "Cy Eden", "from 2020-06-01, until 2022-02-07"),
        ]


@pytest.mark.parametrize(
    ("move", "short", "cited"),
    [
        (follow("Ann Dale", "<reports_to*", on="2020-07-01"), "Bea Cole; Cy Eden; Di Fox", 3),
        (follow("Ann Dale", "<reports_to*"), "Bea Cole; Cy Eden", 2),
        (follow("Di Fox", "reports_to*", on="2021"), "Cy Eden; Ann Dale", 2),
        (follow("Di Fox", "reports_to", "reports_to", on="2020-12"), "Bea Cole", 2),
        (follow("Di Fox", "reports_to", on="ever"), "Cy Eden", 2),
    ],
)
def test_a_path_holds_on_its_day_and_cites_each_fact_in_three_calls(move, short, cited):
    with indexed() as kb:
        answer = asked(kb, move)

        assert (answer.short, len(answer.citations), answer.usage.calls) == (short, cited, 3)
        assert kb.replay(answer).holds
        kb.remove("b")
        assert not kb.replay(answer).holds or "Di Fox" not in str(answer.witness)


def test_as_of_bounds_a_path_and_hides_its_later_end():
    with indexed() as kb:
        answer = asked(kb, follow("Cy Eden", "reports_to", on="ever"), as_of="2020-12")

        assert answer.short == "Bea Cole" and "2021-03" not in str([r.user for r in kb.requests[-3:]])


@pytest.mark.parametrize(
    ("move", "told"),
    [
        (follow("Ann Dael", "reports_to"), "The nearest names: Ann Dale"),
        (follow("Ann Dale", "reports"), "It has: reports_to"),
        (follow("Ann Dale", "reports_to", on="May"), "is not a date"),
        (follow("Ann Dale"), "from 1 to 8 steps"),
    ],
)
def test_a_wrong_path_is_told_to_the_model(move, told):
    with indexed(AnswerReply=[asking(move), asking()]) as kb:
        assert kb.ask("Who?").abstained and any(told in request.user for request in kb.requests)


WHERE = "WHERE boss.name = $name"
QUERIES = [
    f"MATCH (p:Entity)-[:FACT*1..9]->(boss:Entity) {WHERE} RETURN count(DISTINCT p) AS name",
    f"MATCH (p:Entity)-[r:FACT*1..9]->(boss:Entity) {WHERE} RETURN DISTINCT p.name AS name ORDER BY name",
    f"MATCH (m:Entity)-[:FACT]->(boss:Entity) {WHERE} WITH DISTINCT m "
    "MATCH (p:Entity)-[:FACT*1..9]->(m) WITH m, collect(p.name) AS team RETURN size(team) AS name",
]


@pytest.mark.parametrize("cypher", QUERIES)
def test_code_finds_the_quotes_behind_a_query_that_a_model_wrote(cypher):
    subplan = {"cypher": cypher, "parameters": [{"name": "name", "value": "Ann Dale"}]}
    crowd = [memo(f"m{n}", "2020-02-03", f"Pat {chr(65 + n) * 4} reports to Cy Eden.") for n in range(20)]
    with indexed([*MEMOS, *crowd], Plan={"answer_type": "list", "subplans": [subplan]}) as kb:
        answer = asked(kb, {"move": "query", "text": "Who is under Ann Dale?", "on": "2020-07-01"})

    said = [own for m in (*MEMOS[:2], *crowd) for own in m.page_content.replace(". ", ".|").split("|")]
    assert quotes(answer) == sorted(said) and answer.notes == []


def test_a_date_in_the_question_bounds_the_facts_of_the_first_look():
    with indexed(AnswerReply=asking()) as kb:
        kb.ask("Who did Cy Eden report to on 5 May 2020?")

    first = next(request.user for request in kb.requests if request.form == "AnswerReply")
    assert '"Cy Eden" | "reports_to" | "Bea Cole"' in first
    assert '"Cy Eden" | "reports_to" | "Ann Dale"' not in first


@pytest.mark.parametrize("more", [0, 2])
def test_relations_that_run_opposite_ways_share_one_timeline(more):
    later = [
        memo("e", "2023-01-02", "Bea Cole manages Cy Eden."),
        memo("f", None, "Gil Ray manages Hal Ito."),
    ]
    later += [
        memo(f"g{n}", None, f"Gil Ray manages Kim {['Abe', 'Lux', 'Moe'][n]}.") for n in range(more * 3 // 2)
    ]
    with indexed([*MEMOS, *later]) as kb:
        assert {relation for _, relation, _ in facts(kb)} == {"reports_to"}
        assert asked(kb, follow("Cy Eden", "reports_to")).short == "Bea Cole"

        kb.remove(["a", "b", "c", "d"])
        assert ("Bea Cole", "manages", "Cy Eden") in facts(kb) and problems(kb) == {}


def test_a_type_of_one_document_is_followed_and_marked_and_what_was_dropped_is_listed():
    lone = memo("e", "2023-01-02", "Ann Dale mentors Eve Gray. Ann Dale never advised Eve Gray.")
    with indexed([*MEMOS, lone]) as kb:
        answer = asked(kb, follow("Bea Cole", "reports_to", "mentors"))

        assert answer.short == "Eve Gray" and "mentors are outside the schema" in answer.notes[0]
        assert [(f.outside_schema, f.time) for f in kb.facts("Eve Gray")] == [(True, "as of 2023-01-02")]
        assert "mentors" in [proposal.name for proposal in kb.schema().waiting]
        assert [(own.item, own.reason) for own in kb.dropped()] == [
            ("Ann Dale advises Eve Gray", "fact negated or hypothetical")
        ]
        kb.change_schema(reject="mentors")
        assert kb.facts("Eve Gray") == [] and "Ann Dale mentors Eve Gray" in str(kb.dropped())


def test_namesakes_in_one_passage_stay_apart_and_later_mentions_find_their_own():
    chart = "Dan Chen (in sales) reports to Ann Dale. Dan Chen (in payroll) reports to Bea Cole."
    later = [
        memo("f", None, "Dan Chen mentors Eve Gray in payroll."),
        memo("g", None, "Dan Chen mentors Gil Ray."),
    ]
    with indexed([memo("e", None, chart), *later]) as kb:
        assert names(kb).count("Dan Chen") == 3  # nothing says which one mentors Gil Ray
        assert asked(kb, follow("Eve Gray", "<mentors", "reports_to")).short == "Bea Cole"


def test_a_short_name_joins_its_one_full_name_and_no_longer_once_there_are_two():
    with indexed(
        [memo("a", None, "Tom Baker reports to Ann Dale."), memo("b", None, "Tom mentors Eve Gray.")]
    ) as kb:
        assert len(names(kb)) == 3
        kb.index(memo("c", None, "Tom Hart reports to Ann Dale."))
        assert {"Tom", "Tom Baker", "Tom Hart"} < set(names(kb))
        kb.remove("c")
        assert len(names(kb)) == 3 and problems(kb) == {}


def test_imported_triples_meet_the_entities_that_are_there_in_either_order():
    Path("t.tsv").write_text("subject\trelation\tobject\nCY EDEN\tknows\tZed Orr\n")
    with indexed() as kb:
        kb.import_graph("t.tsv")
        met = facts(kb)
        assert ("Cy Eden", "knows", "Zed Orr") in met and "CY EDEN" not in names(kb)

        kb.remove([own.id for own in MEMOS])
        assert facts(kb) == [("CY EDEN", "knows", "Zed Orr")]
        kb.index(MEMOS)
        assert facts(kb) == met
        kb.remove("t.tsv")
        assert names(kb) == ["Ann Dale", "Bea Cole", "Cy Eden", "Di Fox"] and problems(kb) == {}


GROW = {"move": "review", "relations": ["who reports to whom"]}


def test_a_question_grows_a_relation_that_later_ones_reuse_and_keep_up():
    def extracted():
        return [request.user for request in kb.requests if request.form == "ExtractionReply"]

    with indexed(settings={"index_model": "none"}) as kb:
        assert facts(kb) == []
        first = asked(kb, GROW, follow("Di Fox", "reports_to*", on="2020-07"))
        assert first.short == "Cy Eden; Bea Cole; Ann Dale" and len(first.citations) == 3
        assert asked(kb, follow("Cy Eden", "reports_to"), question="And?").usage.calls == 3

        kb.index(memo("e", "2023-01-02", "Cy Eden now reports to Eve Gray."))
        assert asked(kb, follow("Cy Eden", "reports_to"), question="Now?").short == "Eve Gray"
        assert len(extracted()) == 2 and "Bea Cole" not in extracted()[1] and problems(kb) == {}


def test_a_relation_that_is_too_dear_is_not_read_and_the_reader_is_told():
    many = [
        memo(f"m{n}", None, f"Pat reports to Ann Dale. {'The lift is out of order. ' * 40}{n}")
        for n in range(20)
    ]
    with indexed(
        many, {"index_model": "none", "sweep_tokens": 5000}, AnswerReply=[asking(GROW), asking()]
    ) as kb:
        answer = kb.ask("Who reports to Ann Dale?")

    assert answer.abstained and "20 passages were not read for reports_to" in answer.text
    assert all(request.form != "ExtractionReply" for request in kb.requests)


def test_an_item_of_a_nested_list_is_tied_only_to_what_it_stands_under():
    chart = "- Ann Dale\n  - Bea Cole\n    - Cy Eden\n  - Di Fox\n    - Eve Gray"
    said = [("Cy Eden", "Bea Cole", 3), ("Di Fox", "Ann Dale", 4), ("Eve Gray", "Bea Cole", 5)]
    passage = {
        "passage": 1,
        "entities": [{"name": line.strip("- "), "type": "Person"} for line in chart.splitlines()],
        "facts": [
            {"subject": a, "relation": "reports_to", "object": b, "sentence": n, "confidence": 1}
            for a, b, n in said
        ],
    }
    with indexed([]) as kb:
        kb.script.replies["ExtractionReply"] = {"passages": [passage]}
        kb.index(memo("chart", None, chart))
        answer = asked(kb, follow("Cy Eden", "reports_to"))

        assert "<3> (indent 4) - Cy Eden" in kb.requests[0].user
        assert [(a, b) for a, _, b in facts(kb)] == [own[:2] for own in said[:2]]
        assert (
            quotes(answer) == ["- Bea Cole\n    - Cy Eden"]
            and "1 facts of reports_to did not pass" in answer.text
        )
