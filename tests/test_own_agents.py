"""A user's agent in any role."""

from typing import get_args

import pytest
from langchain_core.documents import Document

from hoptrace import HoptraceError, Workspace
from hoptrace.domain.own_agents import Role
from tests.support.chat_server import ChatServer
from tests.support.scripted_asker import Script, quote_everything, written
from tests.support.scripted_builder import scripted_builder

LEASE = Document("The Harbour lease ends in 2031. Mara Holt signed it.", id="lease")
QUESTION = "When does the Harbour lease end?"


def test_an_answerer_needs_no_model_and_its_citations_are_still_checked():
    replies = iter(
        [written("It ends in 2031.", ["P1.1"], "2031"), *[written("Never.", ["P9.9"], "never")] * 2]
    )
    with Workspace("kb", agents={"answerer": lambda request: next(replies)}) as kb:
        kb.index(LEASE)
        proven, unproven = kb.ask(QUESTION), kb.ask(QUESTION)

    assert (proven.short, proven.citations[0].quote) == ("2031", "The Harbour lease ends in 2031.")
    assert unproven.abstained and "Never" not in unproven.text


def test_an_agent_can_ask_the_model_and_change_its_reply():
    def answerer(request):
        assert request.role == "answerer" and "claims" in request.reply_schema["properties"]
        return request.ask_model() | {"short": "in 2031"}

    with (
        ChatServer(Script(AnswerReply=quote_everything)) as server,
        Workspace(
            "kb", model="m", index_model="none", base_url=server.url, agents={"answerer": answerer}
        ) as kb,
    ):
        kb.index(LEASE)
        answer = kb.ask(QUESTION)

    assert answer.short == "in 2031" and answer.usage.calls == len(server.requests) == 2


def test_every_role_that_calls_the_model_goes_through_its_agent():
    asked = []

    def agent(request):
        asked.append(request.role)
        return request.ask_model()

    asker = Script(AnswerReply=quote_everything)
    with (
        ChatServer(lambda r: asker(r) if r.form in asker.replies else scripted_builder(r)) as server,
        Workspace("kb", model="m", base_url=server.url, agents=dict.fromkeys(get_args(Role), agent)) as kb,
    ):
        kb.index(LEASE)
        kb.ask(QUESTION, effort="deep")

    assert len(asked) == len(server.requests)
    assert {"extractor", "decomposer", "answerer", "verifier", "judge"} <= set(asked)


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        ({"poet": print}, "The roles are"),
        ({"judge": lambda request: {"sufficient": "perhaps"}}, "judge's reply is wrong at sufficient"),
        ({"judge": lambda request: request.ask_model()}, "none is named"),
    ],
)
def test_a_mistake_is_named(agents, message):
    with pytest.raises(HoptraceError, match=message), Workspace("kb", agents=agents) as kb:
        kb.index(LEASE)
        kb.ask(QUESTION)
