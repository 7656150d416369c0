"""Each provider's real client against a replay of its replies. Keys and addresses come only from `.env`."""

import json
import os
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import BaseModel

from hoptrace import Workspace
from hoptrace.domain.errors import ModelError, UsageError
from hoptrace.models.budget import Budget, metered
from hoptrace.models.replies import BadReply
from hoptrace.prompts.prompt import Prompt
from hoptrace.settings import load_settings
from hoptrace.wiring.cluster import Cluster
from hoptrace.wiring.models import make_chat
from tests.support.chat_server import Raw, in_turn
from tests.support.provider_replies import (
    KEY,
    PROVIDERS,
    Anthropic,
    Azure,
    Bedrock,
    Google,
    Ollama,
    OpenAI,
    Responses,
    Said,
    anthropic_error,
    google_error,
    replaying,
)
from tests.support.scripted_asker import all_supported, cite


class City(BaseModel):
    name: str


PROMPT = Prompt("geographer", "Name the capital.", "France", reply_tokens=150)
PARIS = {"name": "Paris"}
WHOLE = json.dumps(PARIS)
HAIKU = "anthropic:claude-haiku-4-5"
NOVA = "bedrock_converse:amazon.nova-pro-v1:0"


def each(*providers):
    return pytest.mark.parametrize("provider", providers, ids=lambda provider: type(provider).__name__)


def chat_with(model, **settings):
    chat = make_chat(load_settings(settings), model, None, None)
    chat._service._backoff = 0
    return chat


def counted(usage):
    return usage.calls, usage.input_tokens, usage.output_tokens


def billed(server):
    return len(server.paid), sum(said.sent for said in server.paid), sum(said.written for said in server.paid)


def thinking_for(tokens):
    return lambda asked: Said(WHOLE, tokens) if asked.cap > tokens else Said("", asked.cap)


def answer_or_check(asked):
    if '"checks"' in asked.system:
        return all_supported(asked)
    claim = {"text": "Flowers came from Poplar.", "evidence": [cite(asked, "born in Poplar")]}
    return {"claims": [claim], "short": "Poplar"}


@pytest.mark.parametrize(
    ("provider", "model"),
    [*((provider, provider.model) for provider in PROVIDERS), (Anthropic(), HAIKU), (Bedrock(), NOVA)],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_whole_question_is_answered_and_counted(provider, model, example_copy, monkeypatch):
    with Workspace(example_copy) as kb:
        kb.search("Colossus")  # gets the local models, before only loopback is in reach
    with (
        replaying(provider, answer_or_check, monkeypatch) as server,
        Workspace(example_copy, model=model) as kb,
    ):
        answer = kb.ask("Where was the designer of Colossus born?")
        in_status = kb.status()["usage"]["asking"]

    assert answer.short == "Poplar" and "born in Poplar" in answer.citations[0].quote
    assert counted(answer.usage) == billed(server)
    assert (in_status["calls"], in_status["input_tokens"], in_status["output_tokens"]) == billed(server)
    assert len(server.requests) == answer.usage.calls == 2
    assert all(KEY in request.headers[provider.key_header] for request in server.requests)


@each(*PROVIDERS)
@pytest.mark.parametrize("streamed", [False, True])
def test_a_reply_cut_while_thinking_is_counted_and_asked_for_again_with_more_room(
    provider, streamed, monkeypatch
):
    seen, needed = [], 5000 if isinstance(provider, Ollama) else 30_000
    with replaying(provider, thinking_for(needed), monkeypatch) as server, metered() as meter:
        chat = chat_with(provider.model)
        for _ in range(2):  # with one try, as `--effort fast` has
            assert chat.ask(PROMPT, City, 1, seen.append if streamed else None).name == "Paris"

    assert [said.text for said in server.paid] == ["", WHOLE, WHOLE]
    assert counted(meter.usage) == billed(server)
    assert seen[-1:] == [WHOLE] * streamed
    assert provider.read(server.requests[-1]).temperature is None


@each(*PROVIDERS)
def test_after_an_overflow_the_prompt_is_made_smaller(provider, monkeypatch):
    def small_context(asked):
        return provider.overflow if len(asked.user) > 8000 else PARIS

    with replaying(provider, small_context, monkeypatch) as server, metered() as meter:
        chat = chat_with(provider.model).for_questions()
        reply = chat.ask_within(lambda room: replace(PROMPT, material="word " * min(room, 2000)), City)

    assert reply.name == "Paris"
    assert [len(provider.read(request).user.split()) for request in server.requests] == [2000, 1200]
    assert counted(meter.usage) == billed(server)


@each(*PROVIDERS)
def test_a_429_is_waited_out_and_a_lasting_one_gets_ten_requests(provider, monkeypatch):
    replies = in_turn(provider.rate_limit, PARIS, provider.rate_limit)
    with replaying(provider, replies, monkeypatch) as server, metered() as meter:
        chat = chat_with(provider.model)
        assert chat.ask(PROMPT, City).name == "Paris"
        with pytest.raises(ModelError, match="stays over its rate limit"):
            chat.ask(PROMPT, City)

    assert len(server.requests) == 2 + 10
    assert counted(meter.usage) == billed(server)


@each(*PROVIDERS)
def test_a_stream_that_breaks_off_is_counted(provider, monkeypatch):
    def broken_once(request):
        whole = provider.reply(request, Said(WHOLE))
        if server.requests[1:]:
            return whole
        pieces = list(whole.body)
        short = {**whole.headers, "Content-Length": str(sum(map(len, pieces)))}
        return Raw(iter(pieces[:-1] if len(pieces) < 5 else pieces[:-3]), 200, short)

    with replaying(provider, None, monkeypatch) as server, metered() as meter:
        server.reply = broken_once
        assert chat_with(provider.model).ask(PROMPT, City, on_text=print).name == "Paris"

    assert meter.usage.calls == len(server.requests) == 2


def test_a_reply_that_azures_filter_stopped_is_counted(monkeypatch):
    choice = {"index": 0, "message": {"role": "assistant"}, "finish_reason": "content_filter"}
    with (
        replaying(Azure(), in_turn(Raw({"choices": [choice]})), monkeypatch) as server,
        metered() as meter,
        pytest.raises(BadReply, match="content filter"),
    ):
        chat_with(Azure.model).ask(PROMPT, City)

    assert meter.usage.calls == len(server.requests) == 3


@each(*PROVIDERS[:-1])
def test_a_model_whose_profile_says_that_it_thinks_has_room_at_once(provider, monkeypatch):
    with replaying(provider, thinking_for(11_000), monkeypatch) as server:
        chat_with(provider.model).ask(PROMPT, City)

    [request] = server.requests
    assert provider.read(request).temperature is None
    assert ("max_tokens" in request.body) == isinstance(provider, Anthropic)  # OpenAI's would reject it


@each(*PROVIDERS)
def test_the_effort_is_sent_in_the_providers_own_words(provider, monkeypatch):
    monkeypatch.setenv("HOPTRACE_REASONING_EFFORT", "low")
    with replaying(provider, thinking_for(11_000), monkeypatch) as server:
        chat_with(provider.model).ask(PROMPT, City)

    assert [provider.read(request).effort for request in server.requests] == [provider.low_effort]


@each(OpenAI(), Ollama())
def test_an_effort_of_none_leaves_no_room_to_think(provider, monkeypatch):
    with replaying(provider, in_turn(PARIS), monkeypatch) as server:
        chat_with(provider.model, reasoning_effort="none").ask(PROMPT, City)

    asked = provider.read(server.requests[0])
    assert (asked.cap, asked.temperature) == (150, 0) and asked.effort in ("none", False)


def test_an_effort_that_the_model_lacks_is_refused_with_those_that_it_has(monkeypatch):
    with (
        replaying(Anthropic(), in_turn(PARIS), monkeypatch) as server,
        pytest.raises(UsageError, match="one of low, medium, high"),
    ):
        chat_with(Anthropic.model, reasoning_effort="minimal").ask(PROMPT, City)
    assert server.requests == []


def test_a_model_that_does_not_reason_is_sent_no_effort_with_a_warning(monkeypatch, caplog):
    with replaying(OpenAI(), in_turn(PARIS), monkeypatch) as server:
        chat_with("gpt-4o-mini", reasoning_effort="high").ask(PROMPT, City)

    assert server.requests[0].body.items() >= {"max_tokens": 150, "temperature": 0}.items()
    assert "reasoning_effort" not in server.requests[0].body and "takes no reasoning effort" in caplog.text


def test_another_effort_is_not_answered_from_the_cache(example_copy, monkeypatch):
    calls = []
    with replaying(OpenAI(), in_turn(PARIS), monkeypatch) as server:
        for effort in (None, "high", "high", None):
            with Workspace(example_copy, model=OpenAI.model, reasoning_effort=effort) as kb:
                kb._parts.chat.ask(PROMPT, City)
            calls.append(len(server.requests))

    assert calls == [1, 2, 2, 2]


@pytest.mark.parametrize("limit", [Budget(tokens=6000), Budget(cost=0.06)])
def test_under_a_small_limit_the_room_to_think_shrinks_to_fit(limit, monkeypatch):
    with (
        replaying(Anthropic(), lambda asked: Said(WHOLE, asked.cap - 4, sent=50), monkeypatch) as server,
        metered(limit) as meter,
    ):
        assert chat_with(Anthropic.model).ask(PROMPT, City).name == "Paris"

    assert server.paid[0].written > 4000 and limit.covers(meter.usage)


@pytest.mark.parametrize("model", ["claude-opus-5-5", "claude-sonnet-5-6-20270101"])
@pytest.mark.filterwarnings("ignore:You are attempting to use structured output")
def test_claudes_reply_in_text_is_read_where_no_tool_can_be_forced(model, monkeypatch):
    """The first one's profile does not say so, and the second has none."""
    with replaying(Anthropic(), in_turn(PARIS), monkeypatch) as server, metered() as meter:
        assert chat_with(f"anthropic:{model}").ask(PROMPT, City).name == "Paris"

    assert meter.usage.calls == len(server.requests) == 1
    assert "tool_choice" not in server.requests[0].body


@each(Anthropic(), Bedrock())
def test_the_instructions_are_marked_for_the_cache_and_priced_as_it_bills_them(provider, monkeypatch):
    costs, replies = [], in_turn(Said(WHOLE), Said(WHOLE, stored=2000), Said(WHOLE, cached=2000))
    with replaying(provider, replies, monkeypatch) as server:
        chat = chat_with(provider.model)
        for _ in range(3):
            with metered() as meter:
                chat.ask(PROMPT, City, on_text=print)
            costs.append(meter.usage.cost)

    body, price = server.requests[0].body, chat.price
    assert "cache" in json.dumps(body["system"]) and "cache" not in json.dumps(body["messages"])
    assert price.cache_read < price.input < price.cache_write
    assert [cost - costs[0] for cost in costs[1:]] == pytest.approx(
        [(rate - price.input) * 0.002 for rate in (price.cache_write, price.cache_read)]
    )


@each(OpenAI(), Responses(), Google())
def test_what_a_provider_caches_unasked_is_priced_as_cached(provider, monkeypatch):
    said = Said(WHOLE, cached=2000)
    with replaying(provider, in_turn(said), monkeypatch), metered() as meter:
        chat = chat_with(provider.model, price="1,2")
        chat._service._price = replace(chat.price, cache_read=0.1)
        chat.ask(PROMPT, City)

    assert meter.usage.cost == pytest.approx((1000 + 200 + 2 * said.written) / 1e6)


def test_the_cap_stays_within_the_profiles(monkeypatch):
    with replaying(Bedrock(), in_turn(PARIS), monkeypatch) as server:
        chat_with(NOVA).ask(replace(PROMPT, reply_tokens=12_000), City)

    assert [Bedrock().read(request).cap for request in server.requests] == [10_000]


def test_bedrocks_client_gets_the_timeout(monkeypatch):
    with replaying(Bedrock(), in_turn(PARIS), monkeypatch):
        client = chat_with(NOVA, timeout=450)._service._model.client

    assert client.meta.config.read_timeout == 450


def test_a_limit_is_refused_where_the_client_would_drop_the_cap(monkeypatch):
    with (
        replaying(Bedrock(), in_turn(PARIS), monkeypatch),
        metered(Budget(tokens=50_000)),
        pytest.raises(ModelError, match="takes no cap"),
    ):
        chat_with("bedrock_converse:amazon.nova-2-lite-v1:0", reasoning_effort="high").ask(PROMPT, City)


def test_ollama_is_told_to_cut_no_prompt(monkeypatch):
    with replaying(Ollama(), in_turn(PARIS), monkeypatch) as server:
        chat_with(Ollama.model, context_tokens=8192).ask(PROMPT, City)

    body = server.requests[0].body
    assert (body["truncate"], body["shift"], body["format"]["title"]) == (False, False, "City")
    assert body["options"] == {"num_ctx": 8192, "num_predict": 150, "temperature": 0}


def test_the_responses_api_is_told_to_store_nothing_and_another_server_is_not_asked_for_it(monkeypatch):
    with replaying(Responses(), in_turn(PARIS), monkeypatch) as server:
        chat_with(Responses.model).ask(PROMPT, City)
    with replaying(OpenAI(), in_turn(PARIS), monkeypatch) as other:
        chat_with(Responses.model).ask(PROMPT, City)

    body = server.requests[0].body
    assert body["store"] is False and not body["text"]["format"]["strict"]
    assert other.requests[0].path.endswith("/chat/completions")


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        (Anthropic(), anthropic_error(401, "authentication_error", f"Bad {KEY}")),
        (Google(), google_error(400, "INVALID_ARGUMENT", f"Bad {KEY}", {"reason": "API_KEY_INVALID"})),
    ],
)
def test_a_refused_key_stops_the_run_at_once_and_is_not_shown(provider, refusal, monkeypatch):
    with (
        replaying(provider, in_turn(refusal), monkeypatch) as server,
        pytest.raises(ModelError, match=r"refused the key .*Bad \*\*\*"),
    ):
        chat_with(provider.model).ask(PROMPT, City)
    assert len(server.requests) == 1


def test_the_environment_outranks_the_file_and_only_the_named_providers_keys_leave_it(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    with replaying(Anthropic(), in_turn(PARIS), monkeypatch) as server:
        with Path(".env").open("a") as file:
            file.write("\nAWS_SECRET_ACCESS_KEY=for-something-else")
        chat_with(Anthropic.model).ask(PROMPT, City)

    assert server.requests[0].headers["authorization"] == "Bearer from-the-environment"
    assert "AWS_SECRET_ACCESS_KEY" not in os.environ


def test_rays_workers_get_only_their_own_models_keys_from_the_file():
    Path(".env").write_text(f"ANTHROPIC_API_KEY={KEY}\nAWS_SECRET_ACCESS_KEY=for-something-else")
    sent = pickle.dumps(Cluster("127.0.0.1:1", load_settings({})).extractor(HAIKU, None, None)._on_worker)

    assert KEY.encode() in sent and b"for-something-else" not in sent
