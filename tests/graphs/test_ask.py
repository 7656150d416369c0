"""The ask graph over text, with no chat model."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from tests.support.needs import EXAMPLE

QUESTIONS = [
    json.loads(line) for line in (EXAMPLE.parent / "questions.jsonl").read_text("utf-8").splitlines()
]
TWO_HOPS = "Where was the designer of Colossus born?"


@pytest.mark.parametrize("case", QUESTIONS, ids=lambda case: case["answer"])
def test_a_question_that_spans_documents_is_answered_with_exact_quotes(example, case):
    answer = example.ask(case["question"])

    assert answer.short == case["answer"]
    assert len({citation.document_id for citation in answer.citations}) == case["documents"]
    for citation in answer.citations:
        assert example.text(citation.document_id)[citation.start : citation.end] == citation.quote
    assert answer.usage.calls == 0


def test_each_hop_of_the_witness_is_a_query_that_returns_its_quote(example):
    answer = example.ask(TWO_HOPS)

    assert [hop.rows[0]["name"] for hop in answer.witness] == ["Colossus", "Tommy Flowers"]
    for hop, citation in zip(answer.witness, answer.citations, strict=True):
        assert example.cypher(hop.cypher, hop.parameters).rows == hop.rows
        assert hop.rows[0]["sentence"] == citation.quote


def test_a_citation_names_the_line_of_its_file(example):
    citations = example.ask("Which programming language did the builder of the Z3 design?").citations

    assert [(c.source.rsplit("/", 1)[1], c.line) for c in citations] == [("z3.md", 3), ("others.jsonl", 1)]


@pytest.mark.parametrize("question", ["Who invented the telephone?", "Who was the wife of Tommy Flowers?"])
def test_quotes_that_are_only_near_the_question_say_so(example, question):
    answer = example.ask(question)

    assert answer.short is None and "may not hold the answer" in answer.text


@pytest.mark.parametrize("question", ["What is the capital of France?", "Who painted the Mona Lisa?"])
def test_a_question_about_something_absent_gets_an_abstention(example, question):
    answer = example.ask(question)

    assert (answer.abstained, answer.short, answer.citations) == (True, None, [])
    assert answer.missing in answer.text


def test_open_mode_shows_the_nearest_quotes_and_says_that_they_do_not_settle_it(example):
    answer = example.ask("Who painted the Mona Lisa?", mode="open")

    assert not answer.abstained and answer.short is None
    assert answer.citations and "do not settle" in answer.text


@pytest.mark.parametrize("question", [TWO_HOPS.lower(), "Where was the designer of Colosus born?"])
def test_lower_case_and_a_misspelt_name_change_nothing(example, question):
    assert example.ask(question).short == "Poplar"


def test_a_greeting_is_greeted_and_cites_nothing(example):
    answer = example.ask("Hello!")

    assert answer.text.startswith("Hello") and not answer.citations


def test_a_how_question_gets_quotes_and_no_short_answer(example):
    answer = example.ask("How did Colossus read its input?")

    assert answer.short is None and not answer.abstained
    assert "paper tape" in answer.citations[0].quote


def test_without_the_reader_the_answer_is_the_chain_of_quotes(example_folder):
    with Workspace(example_folder, reader="none") as workspace:
        answer = workspace.ask(TWO_HOPS)

    assert answer.short is None and not answer.abstained
    assert "designed by Tommy Flowers" in answer.text and "born in Poplar" in answer.text


def test_a_thread_remembers_earlier_turns_after_the_workspace_is_reopened(example_copy):
    with Workspace(example_copy) as workspace:
        assert workspace.ask("Who wrote Note G?", thread="t").short == "Ada Lovelace"
    with Workspace(example_copy) as workspace:
        assert workspace.ask("and her father?", thread="t").short == "Lord Byron"
        assert workspace.ask("Where did he die?", thread="t").short == "Missolonghi"
        assert workspace.ask("Where did he die?", thread="other").question == "Where did he die?"


def test_moves_and_options_of_one_question_do_not_reach_the_next(example):
    graph, config = example.ask_graph, {"configurable": {"thread_id": "leak"}}
    graph.invoke({"messages": [("user", TWO_HOPS)], "mode": "open"}, config)

    second = graph.invoke({"messages": [("user", "What is the capital of France?")]}, config)

    assert second["answer"].abstained and len(second["messages"]) == 4
    findings = graph.get_state(config).values["findings"]
    assert all("France" in finding.move.text for finding in findings if finding.round)


def test_invoke_ainvoke_and_stream_agree_with_and_without_a_thread(example):
    given = {"messages": [("user", TWO_HOPS)]}
    plain = example.ask_graph.invoke(given)
    awaited = asyncio.run(example.ask_graph.ainvoke(given, {"configurable": {"thread_id": "async"}}))
    updates = list(example.ask_graph.stream(given))

    assert set(plain) == {"messages", "answer"}
    assert plain["messages"][-1].content.startswith(plain["answer"].text + "\n\nSources:\n[1] ")
    assert plain["answer"] == awaited["answer"] == updates[-1]["respond"]["answer"]
    assert {"decomposer", "search", "answerer", "verifier", "judge"} <= {name for u in updates for name in u}


def test_it_works_inside_a_running_event_loop(example):
    async def caller():
        return example.ask(TWO_HOPS).short

    assert asyncio.run(caller()) == "Poplar"


def test_steps_are_told_as_they_happen(example):
    events = []
    example.ask(TWO_HOPS, on_progress=events.append)

    assert events[0].step == "decomposer" and events[-1].step == "judge"
    assert "Where was Tommy Flowers born?" in [event.detail for event in events]


def test_threads_may_share_a_workspace(example):
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda case: example.ask(case["question"]).short, QUESTIONS))

    assert answers == [case["answer"] for case in QUESTIONS]


def test_prose_without_titles_is_linked_by_its_names():
    texts = ["The Kestrel is a glider made by Glasflügel.", "Glasflügel was founded by Eugen Hänle in 1962."]
    with Workspace("kb") as workspace:
        workspace.index([Document(text, id=str(n)) for n, text in enumerate(texts)])
        answer = workspace.ask("Who founded the company that makes the Kestrel?")

    assert answer.short == "Eugen Hänle"
    assert [citation.document_id for citation in answer.citations] == ["0", "1"]


def test_a_chinese_question_is_answered_with_chinese_quotes():
    texts = ["《红楼梦》是清代的长篇小说。它的作者是曹雪芹。", "长江是亚洲最长的河流。它流入东海。"]
    with Workspace("kb") as workspace:
        workspace.index([Document(text, id=str(n)) for n, text in enumerate(texts)])

        assert "曹雪芹" in workspace.ask("《红楼梦》的作者是谁？").text
        assert workspace.ask("火星上有多少卫星？").text.startswith("在现有资料中未找到")


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        (" ", {}, "empty"),
        ("why " * 2000, {}, "limit is 4,000"),
        ("Who?", {"mode": "loose"}, "mode must be"),
        ("Who?", {"as_of": "2020-13"}, "not a date"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(example, question, options, cause):
    with pytest.raises(HoptraceError, match=cause):
        example.ask(question, **options)


@pytest.mark.parametrize(
    "question", ["???", "the of and", "{} #1 '\"\\ $x 😀", "Which is older, {0} or {a}?"]
)
def test_an_odd_question_gets_an_abstention(example, question):
    assert example.ask(question).abstained


def test_a_word_such_as_latest_hides_no_document(tmp_path):
    for name, fact in {
        "fan-f1": "The latest firmware for the fan is 7.3.",
        "oven-o2": "The oven is grey.",
    }.items():
        filler = [
            f"Step {n}. " + f"Check the {name[:-3]} bolts and seals before each shift. " * 20
            for n in range(10)
        ]
        (tmp_path / f"{name}.txt").write_text("\n\n".join([*filler, fact]))
    with Workspace("kb") as workspace:
        workspace.index(list(tmp_path.glob("*.txt")))

        assert "7.3" in workspace.ask("What is the latest firmware for the fan?").text


def test_the_answer_to_a_move_is_a_node(example):
    updates = example.ask_graph.stream({"messages": [("user", TWO_HOPS)]}, subgraphs=True)

    assert "step_answerer" in {name for _, update in updates for name in update}


@pytest.mark.parametrize(
    ("earlier", "question", "understood"),
    [
        (TWO_HOPS, "When was he born?", "When was the designer of Colossus born?"),
        ("Tell me about Ada Lovelace.", "Who was her father?", "Who was Ada Lovelace's father?"),
        ("What is Colossus?", "How did it read its input?", "How did Colossus read its input?"),
        ("What is Colossus?", "Can a machine change its own program?", None),
        ("What is Colossus?", "Did engineers share their designs?", None),
        ("What is Colossus?", "How long does it take to build computers?", None),
    ],
)
def test_a_pronoun_looks_back_only_where_the_question_needs_it(example, earlier, question, understood):
    first = example.ask_graph.invoke({"messages": [("user", earlier)]})["messages"]

    answer = example.ask_graph.invoke({"messages": [*first, ("user", question)]})["answer"]

    assert answer.question == (understood or question)
