"""The ask graph's chat agents over text, against a real HTTP server with scripted replies."""

import threading

import pytest

from hoptrace import HoptraceError, Workspace
from tests.support.chat_server import ChatServer, HttpError
from tests.support.needs import PATIENCE_SECONDS
from tests.support.scripted_asker import Script, cite, lacking, question_in, written

QUESTION = "Where was the designer of Colossus born?"


def right(request):
    return {
        "claims": [
            {"text": "Tommy Flowers designed Colossus.", "evidence": [cite(request, "designed by Tommy")]},
            {"text": "He was born in Poplar.", "evidence": [cite(request, "born in Poplar")]},
        ],
        "short": "Poplar",
    }


@pytest.fixture
def ask(example_copy):
    def run(script, question=QUESTION, settings=None, **options):
        with (
            ChatServer(script) as server,
            Workspace(example_copy, model="m", base_url=server.url, **settings or {}) as kb,
        ):
            answer = kb.ask(question, **options)
        return answer, [request.form for request in server.requests]

    return run


def test_the_chat_answerer_writes_the_answer_and_its_citations_are_exact(ask, example):
    answer, calls = ask(Script(AnswerReply=right))

    assert calls == ["AnswerReply", "Checks"]
    assert answer.text == "Tommy Flowers designed Colossus. [1] He was born in Poplar. [2]"
    assert answer.short == "Poplar" and len(answer.witness) == 2
    assert [example.text(c.document_id)[c.start : c.end] for c in answer.citations] == [
        c.quote for c in answer.citations
    ]
    assert answer.usage.calls == 2 and answer.usage.input_tokens > 0


def test_asking_again_is_answered_from_the_cache(ask):
    first, _ = ask(Script(AnswerReply=right))
    second, calls = ask(Script())

    assert calls == [] and second.text == first.text


def test_fast_makes_one_call_even_when_the_evidence_lacks(ask):
    answer, calls = ask(Script(AnswerReply=lacking("Who?")), effort="fast")

    assert calls == ["AnswerReply"]
    assert answer.abstained and "The birthplace is not given." in answer.text


def test_fast_makes_one_call_even_when_the_reply_is_unusable(example_copy):
    with (
        ChatServer(lambda _: "Certainly!") as server,
        Workspace(example_copy, model="m", base_url=server.url) as kb,
    ):
        with pytest.raises(HoptraceError, match="no usable reply"):
            kb.ask(QUESTION, effort="fast")
        assert len(server.requests) == 1


def test_auto_asks_again_when_the_first_reply_is_unusable(ask):
    answer, calls = ask(Script(AnswerReply=["Certainly!", right]))

    assert answer.short == "Poplar" and calls == ["AnswerReply", "AnswerReply", "Checks"]


def test_deep_runs_the_decomposer_verifier_and_judge(ask):
    answer, calls = ask(Script(AnswerReply=right), effort="deep")

    assert calls == ["DecomposerReply", "AnswerReply", "Checks", "Judgement"]
    assert set(answer.usage.by_agent) == {"decomposer", "answerer", "verifier", "judge"}


def test_the_answerer_asks_for_its_own_next_move_with_no_other_call(ask):
    events = []
    script = Script(
        AnswerReply=[lambda r: right(r) | {"moves": lacking("Where did Lord Byron die?")["moves"]}, right]
    )

    answer, calls = ask(script, on_progress=events.append, settings={"reranker": "none"})

    assert calls == ["AnswerReply", "AnswerReply", "Checks"] and answer.short == "Poplar"
    assert [event.detail for event in events if event.step == "search"] == [
        QUESTION,
        "Where did Lord Byron die?",
    ]


def test_a_later_sub_question_gets_the_earlier_answer(ask):
    parts = {
        "question": QUESTION,
        "moves": [
            {"move": "search", "text": text} for text in ("Who designed Colossus?", "Where was #1 born?")
        ],
    }
    first = lambda r: written("Tommy Flowers.", [cite(r, "designed by Tommy")], "Tommy Flowers; Max Newman")  # noqa: E731
    events = []

    ask(Script(DecomposerReply=parts, AnswerReply=[first, right]), effort="deep", on_progress=events.append)

    assert "Where was Tommy Flowers born?" in [event.detail for event in events if event.step == "search"]


def test_independent_sub_questions_run_at_the_same_time(ask):
    texts = ["Who designed Colossus?", "Who built the Z3?", "Where were #1 and #2 born?"]
    both = threading.Barrier(2, timeout=PATIENCE_SECONDS)

    def reply(request):
        if question_in(request) == QUESTION:
            return right(request)
        both.wait()  # breaks unless the other call is in flight too
        return {"claims": [], "short": "someone"}

    parts = {"question": QUESTION, "moves": [{"move": "search", "text": text} for text in texts]}
    assert ask(Script(DecomposerReply=parts, AnswerReply=reply), effort="deep")[0].short == "Poplar"
    assert not both.broken


def test_the_decomposer_resolves_a_follow_up_from_the_thread(ask):
    ask(Script(AnswerReply=right), thread="t")
    seen = []

    def parts(request):
        seen.append(request.user)
        return {"question": "When was Tommy Flowers born?", "moves": []}

    reply = lambda r: written("In 1905.", [cite(r, "born in Poplar")], 1905)  # noqa: E731
    answer, _ = ask(Script(DecomposerReply=parts, AnswerReply=reply), "and when?", effort="deep", thread="t")

    assert f"Earlier question: {QUESTION}\nIts answer: Tommy Flowers designed" in seen[0]
    assert (answer.question, answer.short) == ("When was Tommy Flowers born?", "1905")


@pytest.mark.parametrize(
    ("reply", "is_marked"),
    [
        (lambda r: written("He was born in Leeds.", [cite(r, "born in Poplar")], "Leeds"), True),
        (lambda r: written("He was born in 1907.", [cite(r, "born in Poplar")], "1907"), True),
        (lambda r: written("He was born in Poplars.", [cite(r, "born in Poplar")], "Poplars"), True),
        (lambda r: written("He had 7 children.", [cite(r, "born in Poplar")], "7"), True),
        (lambda r: written("He was born there.", [cite(r, "born in Poplar")], "Leeds"), False),
    ],
    ids=["name", "number", "near name", "small number", "short"],
)
def test_at_fast_effort_what_the_cited_text_lacks_is_marked_and_is_no_short_answer(ask, reply, is_marked):
    answer, _ = ask(Script(AnswerReply=reply), effort="fast")

    assert answer.short is None and ("(Unverified.)" in answer.text) == is_marked


def test_a_claim_with_no_id_that_exists_is_never_the_answer(ask):
    answer, calls = ask(
        Script(AnswerReply=written("He was born in Poplar.", ["P99.1", "Q7", "nonsense"], "Poplar"))
    )

    assert answer.abstained and answer.related and "Checks" not in calls


def test_a_claim_that_the_verifier_rejects_is_removed(ask):
    def padded(request):
        reply = right(request)
        reply["claims"].insert(
            1, {"text": "He disliked it.", "evidence": [cite(request, "designed by Tommy")]}
        )
        return reply

    verdicts = ["supported", "not stated", "supported"]
    checks = {"checks": [{"claim": n, "verdict": verdict} for n, verdict in enumerate(verdicts, 1)]}
    answer, _ = ask(Script(AnswerReply=padded, Checks=checks), effort="deep")

    assert answer.short == "Poplar" and "disliked" not in answer.text and "left out" in answer.text


def test_sources_that_conflict_are_both_shown(ask):
    def both(request):
        sides = [
            ("It was completed in 1943.", "completed in 1943"),
            ("It was completed in 1941.", "completed in 1941"),
        ]
        return {"claims": [{"text": t, "evidence": [cite(request, w)], "disputed": True} for t, w in sides]}

    answer, _ = ask(Script(AnswerReply=both), "When were Colossus and the Z3 completed?")

    assert len(answer.citations) == 2 and answer.text.count("(Sources disagree.)") == 2


def test_open_mode_marks_what_the_model_knows_by_itself(ask):
    script = Script(
        AnswerReply=written("Paris is its capital.", [], "Paris", missing="France is not mentioned.")
    )

    opened, _ = ask(script, "What is the capital of France?", mode="open", effort="fast")
    rejected, _ = ask(script, "What is the capital of France?", effort="fast")

    assert opened.short == "Paris" and "Paris is its capital. (Not from the sources.)" in opened.text
    assert rejected.abstained and "Paris" not in rejected.text


def test_no_call_is_made_after_a_move_that_repeats_or_finds_nothing_new(ask):
    assert ask(Script(AnswerReply=lacking(QUESTION)))[1] == ["AnswerReply", "Checks"]

    follow_ups = [lacking(f"Colossus {'again ' * n}") for n in range(1, 9)]
    answer, calls = ask(Script(AnswerReply=follow_ups), "Who made Colossus?")
    assert answer.abstained and calls.count("AnswerReply") < 4


def test_the_cap_on_passes_ends_the_reflection(ask):
    assert ask(Script(AnswerReply=lacking("Where did Lord Byron die?")), settings={"passes": 1})[1] == [
        "AnswerReply",
        "Checks",
    ]


def test_at_deep_effort_the_judge_can_ask_for_a_move(ask):
    more = {"sufficient": False, "moves": [{"move": "read", "documents": ["tommy-flowers.md"]}]}
    answer, calls = ask(Script(AnswerReply=right, Judgement=[more, {"sufficient": True}]), effort="deep")

    assert calls.count("AnswerReply") == 2 and answer.route == "search+read" and answer.short == "Poplar"


def test_a_model_that_fails_fails_the_run(ask):
    with pytest.raises(HoptraceError, match="401"):
        ask(lambda _: HttpError(401, "bad key"))


def test_a_key_in_the_environment_spends_nothing_until_a_model_is_named(example_folder, monkeypatch):
    with ChatServer(Script(AnswerReply=right)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
        with Workspace(example_folder) as workspace:
            assert workspace.ask(QUESTION).short == "Poplar"
        assert server.requests == []


def test_the_model_decides_what_is_a_greeting(ask):
    answer, calls = ask(Script(AnswerReply={"claims": [], "greeting": True}), "Grüß Gott!")

    assert answer.text.startswith("Hello") and calls == ["AnswerReply"]
