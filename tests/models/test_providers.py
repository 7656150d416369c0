"""The ways of OpenAI-compatible servers, and models and embedders that are passed in or named."""

import itertools
import json
import sys
import time

import pytest
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnableLambda
from langchain_openai import AzureChatOpenAI, AzureOpenAIEmbeddings, ChatOpenAI
from pydantic import BaseModel

from hoptrace.domain.errors import ModelError, UsageError
from hoptrace.models import budget
from hoptrace.models.budget import Budget, metered
from hoptrace.models.chat import BadReply, Chat, connect
from hoptrace.models.replies import PromptTooLong
from hoptrace.prompts.prompt import Prompt
from hoptrace.settings import Settings
from hoptrace.tools.cypher.similarity import Similarity
from hoptrace.wiring.models import make_chat, make_embedder
from tests.support.chat_server import ChatServer, Completion, HttpError, Raw, in_turn


class City(BaseModel):
    name: str


PROMPT = Prompt("geographer", "Name the capital.", "France", reply_tokens=150)
PARIS = {"name": "Paris"}
WHOLE = json.dumps(PARIS)
KEY = "secret-key-0123456789"
EVENTS = {"Content-Type": "text/event-stream"}


def chat_with(server):
    return Chat(connect("test", server.url, KEY), "test", backoff=0.01)


def named(name, supplied=None, **settings):
    return make_chat(Settings(**settings), name, supplied, None)


def openai_model(server, name="test", **options):
    return ChatOpenAI(model=name, base_url=server.url, api_key=KEY, max_retries=0, **options)


def gemini_429(quota):
    details = [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "26s"},
    ]
    message = "You exceeded your current quota, please check your plan and billing details."
    return {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}


PER_MINUTE = gemini_429("GenerateRequestsPerMinutePerProjectPerModel-FreeTier")
CEREBRAS = "Tokens per minute limit exceeded - too many tokens processed."


@pytest.mark.parametrize(
    "limit",
    [
        Raw(PER_MINUTE, 429),
        Raw([PER_MINUTE], 429),
        HttpError(429, CEREBRAS, "token_quota_exceeded", {"Retry-After": "26"}),
        HttpError(429, "Too many tokens, please wait before trying again.", headers={"Retry-After": "26"}),
    ],
)
def test_a_limit_for_the_minute_is_waited_out_as_told(limit, monkeypatch):
    waits = []

    def skip(seconds):
        waits.append(seconds)
        chat._service._rate_limited_until = 0

    monkeypatch.setattr(budget, "pause", skip)
    with ChatServer(in_turn(limit, PARIS)) as server:
        chat = chat_with(server)
        assert chat.ask(PROMPT, City).name == "Paris"
    assert len(server.requests) == 2
    assert [20 < wait <= 26 for wait in waits] == [True]


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (
            Raw([gemini_429("GenerateRequestsPerDayPerProjectPerModel")], 429),
            ModelError,
            r"left \(HTTP 429: You",
        ),
        (
            HttpError(429, "Request too large for gpt-4o on tokens per min (TPM)"),
            PromptTooLong,
            "does not fit",
        ),
        (HttpError(403, "Forbidden"), ModelError, "refused the key"),
    ],
)
def test_what_waiting_cannot_cure_is_not_retried(reply, error, cause):
    with ChatServer(in_turn(reply)) as server, pytest.raises(error, match=cause):
        chat_with(server).ask(PROMPT, City)
    assert len(server.requests) == 1


def test_a_moderated_input_fails_only_its_own_prompt():
    metadata = {"reasons": ["violence"], "flagged_input": "an insufficient balance of power"}
    flagged = Raw({"error": {"code": 403, "message": "Your input was flagged", "metadata": metadata}}, 403)
    with ChatServer(in_turn(flagged)) as server, pytest.raises(BadReply, match="content filter"):
        chat_with(server).ask(PROMPT, City)


@pytest.mark.parametrize("streamed", [False, True])
def test_thinking_that_shows_only_in_the_total_is_counted(streamed):
    usage = {"prompt_tokens": 70, "completion_tokens": 198, "total_tokens": 673}
    reply = Raw({"choices": [{"message": {"role": "assistant", "content": WHOLE}}], "usage": usage})
    if streamed:  # with the running total in every chunk
        chunks = [
            {"choices": [{"delta": {"role": "assistant", "content": text}}], "usage": usage} for text in WHOLE
        ]
        reply = Raw((f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks), 200, EVENTS)
    with ChatServer(in_turn(reply)) as server, metered() as meter:
        chat_with(server).ask(PROMPT, City, on_text=print if streamed else None)
    assert (meter.usage.input_tokens, meter.usage.output_tokens) == (70, 603)


@pytest.mark.parametrize(
    "starved",
    [
        Completion('{"na', "length", usage=(70, 150)),
        HttpError(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
)
def test_a_model_that_thinks_past_a_small_cap_is_given_room(starved):
    with (
        ChatServer(lambda request: PARIS if request.body["max_tokens"] > 3000 else starved) as server,
        metered() as meter,
    ):
        chat = chat_with(server)
        assert [chat.ask(PROMPT, City).name for _ in range(2)] == ["Paris", "Paris"]
    assert len(server.requests) == 3
    assert meter.usage.output_tokens > 150


@pytest.mark.parametrize(
    "message",
    [
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "max_tokens is too large: 11748. This model supports at most 8192 completion tokens.",
    ],
)
def test_a_cap_above_the_servers_limit_is_lowered_to_it(message):
    with ChatServer(
        lambda request: HttpError(400, message) if request.body["max_tokens"] > 8192 else PARIS
    ) as server:
        chat = chat_with(server)
        for cap in (11748, 9000, 150):
            chat.ask(Prompt("extractor", "Read.", "France", reply_tokens=cap), City)
    assert [request.body["max_tokens"] for request in server.requests] == [11748, 8192, 8192, 150]


def test_the_timeout_bounds_a_reply_that_trickles():
    def trickle():
        for _ in range(200):  # ends, since an abandoned call would go on reading
            time.sleep(0.02)
            yield b" "

    with ChatServer(lambda request: Raw(trickle())) as server:
        ours = Chat(connect("test", server.url, timeout=0.2), "test", backoff=0.01)
        theirs = Chat(openai_model(server), "test", backoff=0.01, timeout=0.2)
        for chat in (ours, theirs):
            with pytest.raises(ModelError, match="did not answer in time"):
                chat.ask(PROMPT, City)


@pytest.mark.parametrize("on_text", [None, print])
def test_a_flood_is_cut_and_not_asked_for_again(on_text):
    with (
        ChatServer(in_turn(Raw(itertools.repeat(b" " * 2**20, 40)))) as server,
        pytest.raises(ModelError, match="over 32 MB"),
    ):
        chat_with(server).ask(PROMPT, City, on_text=on_text)
    assert len(server.requests) == 1


@pytest.mark.parametrize("on_text", [None, print])
@pytest.mark.parametrize(
    ("wrap", "name", "sent"),
    [
        (lambda model, other: model.with_retry(), "test", {}),
        (lambda model, other: model.bind(temperature=0.7).with_retry(), "test", {"temperature": 0.7}),
        (lambda model, other: model.bind(model="large"), "large", {"model": "large"}),
        (lambda model, other: other.with_fallbacks([model]), "down or test", {"model": "test"}),
    ],
)
def test_a_wrapped_model_keeps_its_name_options_and_cap(wrap, name, sent, on_text):
    with (
        ChatServer(lambda request: HttpError(500) if request.body["model"] == "down" else PARIS) as server,
        metered(Budget(tokens=5000)) as meter,
    ):
        chat = named(None, wrap(openai_model(server), openai_model(server, "down")))
        assert (chat.name, chat.ask(PROMPT, City, on_text=on_text).name) == (name, "Paris")
    assert server.requests[-1].body.items() >= {"max_tokens": 150, **sent}.items()
    assert meter.usage.input_tokens == server.input_tokens


def test_a_chain_or_function_serves_and_is_named_by_its_model():
    with ChatServer(in_turn(PARIS)) as server:
        models = [openai_model(server, name) for name in ("small", "large")]

        def calling(model):
            return RunnableLambda(lambda messages: model.invoke(messages))

        chats = [
            named(None, each) for model in models for each in (model | StrOutputParser(), calling(model))
        ]
        assert {chat.ask(PROMPT, City).name for chat in chats} == {"Paris"}
        with metered(Budget(tokens=5000)), pytest.raises(ModelError, match="takes no cap"):
            chats[0].ask(PROMPT, City)
    assert len({chat.name for chat in chats}) == 4


def test_azure_deployments_have_names_of_their_own():
    azure = {"azure_endpoint": "http://127.0.0.1:1", "api_key": KEY, "api_version": "2024-10-21"}
    for deployment in ("small", "large"):
        chat = named(None, AzureChatOpenAI(azure_deployment=deployment, **azure))
        embedder = make_embedder(Settings(), "", AzureOpenAIEmbeddings(azure_deployment=deployment, **azure))
        assert chat.name == embedder.name == f"azure_openai:{deployment}"


@pytest.mark.parametrize(
    ("name", "sent"), [("qwen3:8b", "qwen3:8b"), ("ollama", "ollama"), ("openai:o3", "o3")]
)
def test_other_names_go_to_the_openai_compatible_server(name, sent):
    with ChatServer(in_turn(PARIS)) as server:
        chat = named(name, base_url=server.url)
        chat.ask(PROMPT, City)
    assert (chat.name, server.requests[0].body["model"]) == (name, sent)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_anthropic", None)
    with pytest.raises(UsageError, match=r'needs an extra: pip install "\.\[anthropic\]"'):
        named("anthropic:claude-haiku-4-5")


def test_azure_by_name(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    with pytest.raises(
        ModelError, match=r"^The model azure_openai:small is not set up: .*AZURE_OPENAI_ENDPOINT.*$"
    ):
        named("azure_openai:small").ask(PROMPT, City)
    with ChatServer(in_turn(PARIS)) as server:
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
        assert named("azure_openai:small").ask(PROMPT, City).name == "Paris"
    assert server.requests[0].headers["api-key"] == KEY


def gemini_embeddings(request):
    texts = request.body["input"]
    if len(texts) > 100:
        return HttpError(400, "BatchEmbedContentsRequest.requests: at most 100 requests can be in one batch")
    return Raw({"data": [{"index": at, "embedding": [1.0, len(text)]} for at, text in enumerate(texts)]})


def hosted(server):
    return make_embedder(Settings(base_url=server.url, api_key=KEY), "openai:test", None)


def test_a_hosted_embedder_gets_a_hundred_texts_at_most_and_its_refusal_is_shown():
    with ChatServer(gemini_embeddings) as server:
        vectors = hosted(server).embed(["x" * length for length in range(1, 129)])
        server.reply = in_turn(HttpError(400, f"Too many inputs for {KEY}"))
        with pytest.raises(ModelError, match=r"Too many inputs for \*\*\*"):
            hosted(server).embed(["x"])
    assert [round(row[1] / row[0]) for row in vectors] == list(range(1, 129))


def test_a_questions_words_are_embedded_in_one_request():
    words = ["film", "maker", "born", "city", "river"]
    with ChatServer(gemini_embeddings) as server:
        similarity = Similarity(hosted(server))
        similarity.of_texts("first", "use")
        server.requests.clear()
        similarity.of_words(words, "PLAYS_FOR_TEAM")
    assert [request.body["input"] for request in server.requests] == [
        [*words, "plays for team", "plays", "team"]
    ]
