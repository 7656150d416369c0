import json

import pytest

from hoptrace.evaluation import metrics
from tests.support.commands import in_process
from tests.support.labelled import CORPUS, QUESTIONS, write_lines
from tests.support.scripted_asker import Script, cite, written

CLAUSE = "The tenant has no right to sublet, and must give 30 days of notice in writing."
UNANSWERABLE = {"question": "Who sold the Z3?", "answers": []}


@pytest.mark.parametrize(
    ("short", "reference", "is_right"),
    [
        ("the Eiffel tower", "Eiffel Tower", True),
        ("Paris, France", "Paris", True),
        ("1200 million", "$1,200 million dollars", True),
        ("12 million dollars", "13 million dollars", False),
        ("1.5", "15", False),
        ("-4.2%", "4.2%", False),
        ("York", "New York Stock Exchange", False),
        ("30 days", CLAUSE, True),
        ("3 days", CLAUSE, False),
        ("no", CLAUSE, False),
        ("no", "No. 10", False),
        ("Yes.", "yes", True),
        ("yes", "Yes, by 8%", True),
        ("yes it is", "yes", False),
    ],
)
def test_when_a_short_answer_is_right(short, reference, is_right):
    assert metrics.is_right(short, [reference]) is is_right


def plain(request):
    if "Question: Where" in request.user:
        return {"text": "The passages do not say.", "declined": True}
    return {"text": "It was Konrad Zuse.", "short": "Konrad Zuse"}


def ours(request):
    if "Question: Who sold" in request.user:
        return written("Unknown.", [], missing="The seller.")
    if "Question: Where" in request.user:
        return written("Tommy Flowers was born in Poplar.", [cite(request, "Poplar")], "Poplar")
    return written("Konrad Zuse built it.", [cite(request, "Zuse")], "Konrad Zuse")


def test_right_wrong_and_abstained_are_told_apart_for_hoptrace_and_plain_rag(data, tmp_path, capsys, serve):
    write_lines(data / "corpus.jsonl", [*CORPUS[:2], CORPUS[2] | {"date": "1941-05-12"}])
    built = QUESTIONS[1] | {"answers": ["Zuse"]}
    write_lines(data / "questions.jsonl", [QUESTIONS[0], built, UNANSWERABLE, QUESTIONS[1]])
    server = serve(Script(AnswerReply=ours, PlainAnswer=plain))
    arguments = "eval", data, "--effort", "fast", "--out", "out"
    in_process(capsys, *arguments)
    server.requests.clear()

    assert in_process(capsys, *arguments, "--baseline", "rag", "--dry-run", "--json").json["calls"] == 4
    systems = in_process(capsys, *arguments, "--baseline", "rag", "--price", "1,1", "--json").json["systems"]

    measures = "right", "wrong", "abstained", "unanswerable_declined", "short_given", "short_precision"
    assert [systems["hoptrace"][name] for name in measures] == [50, 25, 25, 100, 75, 66.7]
    assert [systems["rag"][name] for name in measures] == [25, 50, 25, 0, 75, 33.3]
    assert {request.form for request in server.requests} == {"PlainAnswer"}
    assert "Z3 | 1941-05-12\nThe Z3 was built" in server.requests[0].user
    assert systems["rag"]["tokens"] > 0 and systems["rag"]["cost"] > 0
    for file, text in (("full", "Konrad Zuse built it"), ("rag", "It was Konrad Zuse")):
        saved = json.loads((tmp_path / "out" / f"{file}.jsonl").read_text().splitlines()[1])
        assert saved["short"] == "Konrad Zuse" and text in saved["text"]
    assert "\nrag " in in_process(capsys, *arguments, "--baseline", "rag").out


def test_the_grader_decides_whether_a_reply_declines_an_unanswerable_question(data, capsys, serve):
    write_lines(data / "questions.jsonl", [UNANSWERABLE])
    server = serve(
        Script(AnswerReply=ours, PlainAnswer={"text": "No seller is named."}, Grade={"correct": True})
    )
    arguments = "eval", data, "--effort", "fast", "--baseline", "rag", "--json"

    assert in_process(capsys, *arguments).json["systems"]["rag"]["wrong"] == 100
    systems = in_process(capsys, *arguments, "--judge").json["systems"]

    for name in ("hoptrace", "rag"):
        assert [systems[name][measure] for measure in ("judged", "unanswerable_declined", "wrong")] == [
            100,
            100,
            0,
        ]
    [graded] = [request.user for request in server.requests if request.form == "Grade"]
    assert "No seller is named." in graded and "References" not in graded


def test_both_systems_see_the_earlier_turns(data, capsys, serve):
    history = [
        {"role": "user", "content": "Name a computer."},
        {"role": "assistant", "content": "A relay one."},
    ]
    write_lines(data / "questions.jsonl", [QUESTIONS[1] | {"history": history}])
    server = serve(Script(AnswerReply=ours, PlainAnswer=plain))

    in_process(capsys, "eval", data, "--effort", "fast", "--baseline", "rag")

    told = {r.form for r in server.requests if "Name a computer." in r.user and "A relay one." in r.user}
    assert told >= {"AnswerReply", "PlainAnswer"}


def test_plain_rag_needs_a_chat_model(data, capsys):
    assert "--model" in in_process(capsys, "eval", data, "--baseline", "rag").err
