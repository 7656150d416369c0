"""No limit is silent, and no prompt outgrows the context. Scripted replies prove only control flow."""

import random
import re
from itertools import count

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.tools import tool

from hoptrace import HoptraceError, Workspace
from hoptrace.domain.reviews import Review
from hoptrace.models.tokens import cautious_tokens
from hoptrace.tools.evidence.claim_check import Support
from tests.support.chat_server import ChatServer, HttpError
from tests.support.scripted_asker import Script, all_supported, asking, cite, quote_everything, written
from tests.support.scripted_reviewer import cells_by, columns_like, documents_in
from tests.support.typed_graph import WordEmbeddings, workspace

LENGTHS = {"memo": 3, "lease": 60, "deed": 150, "will": 150, "code": 700}  # in sentences
FIRMS = 100
questions = (f"What does clause {n} say?" for n in count())  # a new one is never answered from the cache


def sentences(name):
    return [f"Clause {n} of the {name} sets a fee of {7 * n} euros." for n in range(LENGTHS[name])]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    long = [Document("\n\n".join(sentences(name)), id=name) for name in LENGTHS]
    firms = [
        Document(f"Deal {n} is with Firm{n}. It has a penalty.", id=f"deal-{n:03}") for n in range(FIRMS)
    ]
    with Workspace(folder, embedder=WordEmbeddings()) as kb:
        kb.index([*long, *firms])
    return folder


@pytest.fixture
def ask(folder):
    def run(script, options=None, **chosen):
        with ChatServer(script) as server, workspace(folder, server, reranker="none", **chosen) as kb:
            answer = kb.ask(next(questions), **options or {})
            assert answer.abstained or kb.replay(answer).holds
        return answer, [r.user for r in server.requests if r.form == "AnswerReply"], server.requests

    return run


def read(*names):
    return {"move": "read", "documents": list(names)}


def review(text):
    return {"move": "review", "text": text, "documents": ["deal-*"]}


BOOLEANS = columns_like(**{name: {"type": "boolean"} for name in ("fee", "firm", "penalty")})
REVIEWING = {"ColumnsReply": BOOLEANS, "CellsReply": cells_by(fee="a fee", firm="Firm", penalty="a penalty")}


def size_of(request):
    return cautious_tokens(request.system + request.user) + request.body["max_tokens"]


@tool
def ramble(lines: int) -> str:
    """Says much."""
    return "\n".join(f"Line {n} of the ramble." for n in range(lines))


names = st.lists(st.sampled_from([*LENGTHS, "deal-00*", "nowhere"]), max_size=3)
moves = st.one_of(
    st.builds(lambda chosen: read(*chosen), names),
    st.builds(
        lambda n, way: {"move": "read", way: f"P{n}"},
        st.integers(0, 40),
        st.sampled_from(["around", "on_from"]),
    ),
    st.builds(
        lambda n, chosen: {"move": "search", "text": f"fee {n}", "documents": chosen},
        st.integers(0, 9),
        names,
    ),
    st.builds(lambda chosen: {"move": "review", "text": "A fee?", "documents": chosen or ["memo"]}, names),
    st.sampled_from([{"move": "sql", "text": text} for text in ("", "SELECT * FROM review", "SELEC")]),
    st.builds(lambda lines: {"move": "ramble", "lines": lines}, st.sampled_from([0, 5, 3000, "many"])),
    st.sampled_from(
        [{"move": "calculate", "text": "1 + 1"}, {"move": "survey"}, {"move": "fly"}, "read", {}]
    ),
)


@settings(max_examples=15, phases=[Phase.generate])
@given(
    st.lists(st.lists(moves, min_size=1, max_size=10), min_size=1, max_size=4),
    st.sampled_from([4096, 4500, 6000, 9000, 16_384, 60_000]),
    st.sampled_from(["auto", "deep"]),
    st.integers(0, 999).map(random.Random),
)
@pytest.mark.slow
def test_for_any_moves_prompts_fit_ids_hold_and_only_what_was_shown_was_read(
    folder, passes, context, effort, dice
):
    left, shown_last = [*passes, [], *passes[:1]], []

    def answerer(request):
        shown = re.findall(r"^([PQ]\d+(?:\.\d+)?):? ", request.user, re.MULTILINE)
        ids = [*dice.sample(shown, min(len(shown), 5)), *(f"Q{n}" for n in range(1, 9)), "P7.1", "P30"]
        shown_last[:] = [request.user]
        return {
            "claims": [{"text": "So.", "evidence": [id]} for id in ids],
            "moves": left.pop(0) if left else [],
        }

    script, thread = (
        Script(
            AnswerReply=answerer,
            **REVIEWING,
            Summaries={"groups": [{"group": 1, "name": "x", "summary": "y"}]},
        ),
        next(questions),
    )
    with (
        ChatServer(script) as server,
        workspace(folder, server, reranker="none", context_tokens=context, tools=[ramble]) as kb,
    ):
        for _ in ("a question", "its follow-up"):
            answer = kb.ask(next(questions), effort=effort, thread=thread)
            for name in re.findall(r"read (\w+) whole", " ".join(hop.description for hop in answer.witness)):
                assert all(sentence in shown_last[0] for sentence in sentences(name))
            shown = " ".join(request.user for request in server.requests)
            stored = {
                c.quote
                for t in answer.tables
                if isinstance(t, Review)
                for row in t.rows
                for own in row.cells.values()
                for c in own.citations
            }
            for quote in {citation.quote for citation in answer.citations} - stored:
                assert quote in shown or not quote.startswith("Clause")

    meanings = {}
    for request in server.requests:
        assert size_of(request) <= context
        if request.form in ("AnswerReply", "Checks"):
            for id, text in re.findall(r"^([PQ]\d+(?:\.\d+ |: ))(.*)", request.user, re.MULTILINE):
                assert meanings.setdefault(id, text) == text
            for name in re.findall(
                r"(?:^## |: read )([a-z]+)(?:; shown| ) ?whole$", request.user, re.MULTILINE
            ):
                assert all(sentence in request.user for sentence in sentences(name))


def test_a_document_that_was_cut_from_the_prompt_cannot_be_cited_as_read(ask):
    script = Script(AnswerReply=[asking(read("deed"), read("will")), written("No.", ["Q1", "Q2"])])

    answer, prompts, _ = ask(script, context_tokens=10_000)

    assert "deed whole" not in prompts[1] and "Q1 did not fit: repeat the move alone" in prompts[1]
    assert answer.abstained and "did not fit the model's context" in answer.text
    script = Script(
        AnswerReply=[asking(read("deed"), read("will")), asking(read("deed")), written("No.", ["Q1"])]
    )
    assert [hop.description for hop in ask(script, context_tokens=10_000)[0].witness] == ["read deed whole"]


def test_a_document_too_long_for_the_context_is_read_on_from_where_it_was_cut(ask):
    def onward(request):
        cut = re.search(r"read on from (P\d+)", request.user)
        return asking({"move": "read", "on_from": cut[1] if cut else cite(request, "Clause 0 of the code")})

    _, prompts, _ = ask(
        Script(AnswerReply=[asking(read("code")), *[onward] * 3, asking()]), context_tokens=13_000
    )

    assert "code is too long to read whole" in prompts[1]
    assert all(any(sentence in prompt for prompt in prompts) for sentence in sentences("code"))


@pytest.mark.parametrize(("profile", "is_whole"), [({"max_input_tokens": 200_000}, True), (None, False)])
def test_the_context_comes_from_the_models_profile(folder, profile, is_whole):
    seen = []

    def answerer(request):
        seen.append(request.material)
        return asking(read("code"))

    model = GenericFakeChatModel(messages=iter(['{"checks": []}']), profile=profile)
    with Workspace(
        folder, model=model, embedder=WordEmbeddings(), reranker="none", agents={"answerer": answerer}
    ) as kb:
        kb.ask("What?")

    assert ("## code; shown whole" in seen[1]) == is_whole


def test_after_an_overflow_the_prompt_is_sent_smaller(ask):
    script = Script(
        AnswerReply=[asking(read("code")), lambda r: written("So.", [cite(r, "Clause 1 of the code")])]
    )

    def small(request):
        return (
            HttpError(400, "Too long", "context_length_exceeded")
            if size_of(request) > 9000
            else script(request)
        )

    answer, prompts, _ = ask(small, context_tokens=100_000)

    assert answer.citations and "did not fit the model's context" in answer.text
    assert "shown whole" in prompts[1] and "read code whole" not in prompts[-1]


def test_instructions_that_leave_no_room_are_refused_before_any_call(folder):
    with (
        ChatServer(Script()) as server,
        workspace(folder, server, reranker="none", context_tokens=4096) as kb,
    ):
        with pytest.raises(HoptraceError, match="too long for a context of 4,096"):
            kb.ask("What?", instructions="Be kind. " * 2000)
        assert server.requests == []


@pytest.mark.parametrize(
    ("move", "told"),
    [
        ({"move": "fly"}, "No tool named fly is open"),
        ({"move": "query", "text": "Who?"}, "No tool named query is open"),
        ({"move": "search", "text": "fee", "by": "smell"}, "Its argument by is wrong"),
        ({"move": "calculate", "text": "1 / 0"}, "it divides by zero"),
        ({"move": "read", "around": "P999"}, "There is no passage P999"),
        ({"move": "search", "text": "fee " * 9000}, "A move may have 20,000 characters"),
    ],
    ids=["unknown", "closed", "argument", "calculation", "id", "long"],
)
def test_a_move_that_cannot_be_made_is_reported_to_the_model(ask, move, told):
    assert told in ask(Script(AnswerReply=[asking(move), asking()]))[1][1]


def test_a_step_with_no_answer_or_with_several_is_reported(ask):
    texts = ["Which fee?", "Which firm?", "Who set #1?", "Who owns #2?"]
    parts = {"question": "Who?", "moves": [{"move": "search", "text": text} for text in texts]}

    def answerer(request):
        return {"claims": [], "short": "Firm1; Firm2"} if request.user.endswith("Which firm?") else asking()

    answer, prompts, _ = ask(Script(DecomposerReply=parts, AnswerReply=answerer), {"effort": "deep"})

    assert "since move 1 gave no answer" in prompts[-1]
    assert "“Who owns Firm1?”" in prompts[-1] and "Ask the same of: Firm2" in prompts[-1]
    assert "Only Firm1 was followed up." in answer.notes


def test_what_a_pass_did_not_use_is_named_and_comes_back_under_its_ids(ask):
    script = Script(
        AnswerReply=[asking(read("lease")), asking(read("memo")), asking(read("lease")), asking()]
    )

    _, (_, first, between, again), _ = ask(script)

    line = re.search(r"^P\d+\.\d+ Clause 9 of the lease.*", first, re.MULTILINE)[0]
    assert "of the lease" not in between and re.search(
        r"read in lease: Not shown again, unless you repeat it: Q1; lease", between
    )
    assert line in again and "Q1: read lease whole" in again


def test_the_instructions_are_the_same_in_every_pass(ask):
    script = Script(AnswerReply=[asking(read("lease")), asking()])

    first, second, _check = ask(script, passes=2)[2]

    assert (first.system, first.body["response_format"]) == (second.system, second.body["response_format"])


@pytest.mark.parametrize("context", [4096, 16_384])
def test_a_list_of_a_hundred_claims_is_whole_and_verified(ask, context, monkeypatch):
    made, of = [], Support.of
    monkeypatch.setattr(Support, "of", lambda *given: made.append(1) or of(*given))

    def items(request):
        id = re.search(r"^(P\d+\.1) ", request.user, re.MULTILINE)[1]
        return {"claims": [{"text": f"- Item {n}", "evidence": [id]} for n in range(100)]}

    answer, _, requests = ask(Script(AnswerReply=items), context_tokens=context)

    assert answer.text.count("- Item") == 100 and "Unverified" not in answer.text
    assert sum(len(all_supported(request)["checks"]) for request in requests) == 100
    assert len(made) == 1, "The cited evidence is gone through once, and not once for each claim."


def test_code_lists_every_row_of_a_result_with_its_quote(ask):
    listing = {"claims": [{"text": "These do:", "kind": "rows", "evidence": ["Q1"], "columns": ["document"]}]}

    answer, _, _ = ask(Script(AnswerReply=[asking(review("A firm?")), listing], **REVIEWING))

    items = re.findall(r"^- deal-(\d+) \[(\d+)\]$", answer.text, re.MULTILINE)
    assert len(items) == FIRMS
    assert all(
        answer.citations[int(at) - 1].quote == f"Deal {int(n)} is with Firm{int(n)}." for n, at in items
    )


@pytest.mark.parametrize(
    "claim", [{"evidence": ["Q1.1", "Q1.999"]}, {"evidence": ["Q1"], "columns": ["price"]}]
)
def test_a_list_of_rows_or_columns_that_are_not_there_is_not_shown(ask, claim):
    script = Script(
        AnswerReply=[asking(review("A firm?")), {"claims": [{"text": "These:", "kind": "rows", **claim}]}],
        **REVIEWING,
    )

    assert ask(script)[0].abstained


def test_each_review_states_its_own_coverage(ask):
    def skipping(request):
        texts, cells = documents_in(request), cells_by(name="Firm", fine="a penalty")(request)["cells"]
        return {
            "cells": [c for c in cells if c["column"] == "name" or "deal-099" not in texts[c["document"] - 1]]
        }

    both = {
        "claims": [
            {"text": "All name a firm.", "evidence": ["Q1"]},
            {"text": "99 have one.", "evidence": ["Q2"]},
        ]
    }
    typed = columns_like(name={"type": "boolean"}, fine={"type": "boolean"})
    answer, prompts, _ = ask(
        Script(
            AnswerReply=[asking(review("A name?"), review("A fine?")), both],
            ColumnsReply=typed,
            CellsReply=skipping,
        )
    )

    assert "“A name?”: 100 checked" in answer.text and "“A fine?”: 99 of 100 checked" in answer.text
    assert answer.coverage.unread == ["deal-099"] and "1 documents were not read. Repeat it" in prompts[1]
    assert {citation.document_id for citation in answer.citations} >= {f"deal-{n:03}" for n in range(100)}


def test_a_scope_that_a_filter_rules_out_is_told_to_the_reader(ask):
    answer, _, _ = ask(Script(AnswerReply=quote_everything), {"scope": "global", "documents": ["memo"]})

    assert answer.citations and "Communities draw on all documents" in answer.notes[0]


def test_a_statement_that_cannot_be_read_makes_the_answer_partial(ask):
    def garbled(request):
        return {
            "claims": [*quote_everything(request)["claims"][:1], {"evidence": ["P1.1"]}],
            "status": "answered",
        }

    answer, _, _ = ask(Script(AnswerReply=garbled))

    assert answer.citations and "1 of the answer's statements could not be read" in answer.missing
