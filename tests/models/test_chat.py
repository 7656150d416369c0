import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel
from langchain_core.tracers.context import collect_runs
from pydantic import BaseModel

from hoptrace.domain.errors import ModelError, UsageError
from hoptrace.models.budget import Budget, BudgetSpent, Cancelled, metered
from hoptrace.models.chat import BadReply, Chat, connect
from hoptrace.models.prices import Price, listed_price
from hoptrace.models.replies import parse_reply
from hoptrace.prompts.prompt import OrNone, Prompt
from tests.support.chat_server import HANG_UP, ChatServer, Completion, HttpError, in_turn
from tests.support.needs import PATIENCE_SECONDS
from tests.support.servers import free_port


class City(BaseModel):
    name: str = ""
    sizes: list[OrNone[int]] = []


PROMPT = Prompt("geographer", "Name the capital.", "France", reply_tokens=50)
PARIS = {"name": "Paris"}
KEY = "secret-key-0123456789"


def chat_with(server, **options):
    return Chat(connect("test", server.url, KEY), "test", backoff=0.01, **options)


def in_parallel(count, job):
    with ThreadPoolExecutor(count) as pool:
        return [pool.submit(copy_context().run, job) for _ in range(count)]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"name": "Paris"}\n```',
        'Sure {thing}, a brace { and then:\n{"name": "Paris"} Anything else?',
        '<think>Is it {"name": "Lyon"}? { no</think>\n{"name": "Paris"}',
        "{'name': 'Paris',}",
    ],
)
def test_json_is_found_in_fences_prose_and_after_thinking(text):
    assert parse_reply(text, City).name == "Paris"


@given(st.text(), st.data())
def test_a_whole_reply_is_read_exactly_and_no_part_of_one_is_accepted(name, data):
    text = json.dumps({"name": name, "sizes": [1, 2]})
    assert parse_reply(text, City).name == name
    with pytest.raises(BadReply):
        parse_reply(text[: data.draw(st.integers(0, len(text) - 1))], City)


def test_good_items_outlive_a_bad_one():
    assert parse_reply('{"sizes": [1, "large", 3]}', City).sizes == [1, None, 3]


@pytest.mark.parametrize(
    "reply",
    [
        Completion(None),
        Completion(None, refusal="No."),
        Completion(PARIS, "content_filter"),
        Completion(PARIS, "length"),
        HttpError(400, "Blocked", "content_filter"),
        City.model_json_schema(),
        {"unrelated": 1},
        '<think>perhaps {"name": "Lyon"}',
    ],
)
def test_an_unusable_reply_is_a_failure_after_three_tries(reply):
    with ChatServer(in_turn(reply)) as server, pytest.raises(BadReply, match="no usable reply"):
        chat_with(server).ask(PROMPT, City)
    assert len(server.requests) == 3


def test_a_cut_reply_is_asked_again_with_more_room():
    with ChatServer(in_turn(Completion('{"na', "length"), PARIS)) as server, metered() as meter:
        assert chat_with(server).ask(PROMPT, City).name == "Paris"
    assert (meter.usage.calls, meter.usage.bad_replies) == (2, 1)
    assert [request.body["max_tokens"] for request in server.requests] == [50, 100]


def test_a_model_that_reasons_is_given_room_for_it_from_then_on():
    def reasoner(request):
        return PARIS if request.body["max_tokens"] > 3000 else Completion("", "length")

    with ChatServer(reasoner) as server:
        chat = chat_with(server)
        assert [chat.ask(PROMPT, City).name for _ in range(2)] == ["Paris", "Paris"]
    assert len(server.requests) == 3


def test_the_room_of_a_model_with_no_profile_grows_until_its_thinking_fits():
    def reasoner(request):
        return PARIS if request.body["max_tokens"] > 11_000 else Completion("", "length")

    with ChatServer(reasoner) as server:
        assert chat_with(server).ask(PROMPT, City).name == "Paris"
    assert ["temperature" in request.body for request in server.requests] == [True, False, False]


@pytest.mark.parametrize("effort", [None, "high"])
def test_a_server_whose_context_must_hold_the_cap_too_gets_room_to_think(effort):
    def vllm(request):
        cap = request.body["max_tokens"]
        if len(request.user.split()) + cap > 16_384:
            return HttpError(400, "This model's maximum context length is 16384 tokens.")
        return PARIS if cap > 3000 else Completion("", "length")

    with ChatServer(vllm) as server, metered() as meter:
        chat = chat_with(server, effort=effort).for_questions()
        assert chat.ask_within(lambda room: replace(PROMPT, material="word " * room), City).name == "Paris"
    assert (meter.usage.calls == 1) == bool(effort)  # told that it thinks, it has no cut reply


def test_a_rejection_does_not_overrule_the_profile_of_a_model_at_its_provider(monkeypatch):
    with ChatServer(in_turn(HttpError(400, "Bad temperature, and max_tokens over 1000"))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)  # the SDK reads it; `connect` is given none
        model = connect("gpt-4o-mini")
        assert str(model.root_client.base_url).startswith(server.url)
        with pytest.raises(ModelError, match="rejected the request"):
            Chat(model, "gpt-4o-mini").ask(replace(PROMPT, reply_tokens=2000), City)
    assert {(r.body["max_tokens"], r.body["temperature"]) for r in server.requests} == {(2000, 0)}


@pytest.mark.parametrize("fault", [HttpError(500), HttpError(429), HttpError(504), HANG_UP])
def test_a_passing_fault_is_retried(fault):
    with ChatServer(in_turn(fault, PARIS)) as server:
        assert chat_with(server).ask(PROMPT, City).name == "Paris"
    assert len(server.requests) == 2


def test_a_call_that_times_out_is_retried():
    def stalls_once(request):
        if server.requests[1:]:
            return PARIS
        model.root_client.timeout = PATIENCE_SECONDS  # so that a slow machine cannot time the retry out too
        return Completion(PARIS, delay=2 * PATIENCE_SECONDS)

    with ChatServer(stalls_once) as server:
        model = connect("test", server.url, timeout=1)
        assert Chat(model, "test").ask(PROMPT, City).name == "Paris"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (HttpError(401, f"Bad key {KEY}"), "OPENAI_API_KEY"),
        (HttpError(404, "The model does not exist"), "not found"),
        (HttpError(429, "Check your plan", "insufficient_quota"), "quota"),
        (HttpError(400, "the request exceeds the available context size"), "context"),
    ],
)
def test_a_lasting_fault_fails_at_once_and_shows_the_key_in_no_message_or_trace(fault, cause):
    with ChatServer(in_turn(fault)) as server, collect_runs() as trace, pytest.raises(ModelError) as raised:
        chat_with(server).ask(PROMPT, City)
    assert len(server.requests) == 1
    assert cause in str(raised.value)
    assert [run.name for run in trace.traced_runs] == ["geographer"]
    assert KEY not in f"{raised.value} {vars(trace.traced_runs[0])}"


def test_a_stopped_server_is_named():
    server = SimpleNamespace(url=f"http://127.0.0.1:{free_port()}/v1")
    with pytest.raises(ModelError, match=f"at {server.url} cannot be reached"):
        chat_with(server).ask(PROMPT, City)


def test_rejected_options_are_dropped_once_and_remembered():
    def fussy(request):
        for option in ("response_format", "temperature", "max_tokens"):
            if option in request.body:
                return HttpError(400, f"Unsupported parameter: '{option}'")
        return PARIS

    with ChatServer(fussy) as server:
        chat = chat_with(server)
        chat.ask(PROMPT, City)
        first = len(server.requests)
        assert chat.ask(PROMPT, City).name == "Paris"
    assert server.requests[0].form == "City"
    assert len(server.requests) == first + 1
    assert server.requests[-1].body["max_completion_tokens"] == 50


def test_a_rate_limit_is_waited_out_as_told_by_every_worker():
    arrivals = []

    def limited(request):
        arrivals.append(time.monotonic())
        return HttpError(429, headers={"Retry-After": "0.5"}) if len(arrivals) == 1 else PARIS

    with ChatServer(limited) as server, ThreadPoolExecutor() as pool:
        chat = chat_with(server)
        first = pool.submit(chat.ask, PROMPT, City)
        while not chat._service._rate_limited_until and not first.done():
            time.sleep(0.005)
        chat.ask(PROMPT, City)
        first.result()
    assert min(arrivals[1:]) - arrivals[0] >= 0.5


def test_a_server_with_no_key_and_no_usage_works_with_estimates(caplog):
    with ChatServer(in_turn(Completion(PARIS, usage=False))) as server, metered() as meter:
        Chat(connect("test", server.url), "test").ask(PROMPT, City)
    assert meter.usage.input_tokens > 0 and meter.usage.output_tokens > 0
    assert "reports no usage" in caplog.text


def test_a_server_that_cuts_the_prompt_is_warned_about(caplog):
    with ChatServer(in_turn(Completion(PARIS, usage=(512, 5)))) as server:
        chat_with(server).ask(Prompt("geographer", "Read.", "word " * 3000), City)
    assert "cutting prompts" in caplog.text


def test_meters_nest_and_count_by_agent():
    with ChatServer(in_turn(Completion(PARIS, usage=(100, 10)))) as server, metered() as outer:
        chat = chat_with(server, price=Price(1.0, 10.0))
        chat.ask(PROMPT, City)
        with metered() as inner:
            chat.ask(Prompt("judge", "Judge.", "Paris"), City)
    assert (outer.usage.calls, outer.usage.input_tokens, inner.usage.calls) == (2, 200, 1)
    assert outer.usage.by_agent["judge"].cost == pytest.approx(0.0002)


@pytest.mark.parametrize("budget", [Budget(tokens=1000), Budget(cost=0.001)])
def test_a_limit_holds_under_concurrency(budget):
    with ChatServer(in_turn(Completion(PARIS, usage=(80, 50), delay=0.02))) as server, metered(budget):
        chat = chat_with(server, price=Price(1.0, 1.0))
        calls = in_parallel(16, lambda: chat.ask(PROMPT, City))
    assert 600 < server.input_tokens + server.output_tokens <= 1000
    assert {type(call.exception()) for call in calls} == {type(None), BudgetSpent}


def test_a_limit_on_cost_asks_for_an_unknown_price():
    with (
        ChatServer(in_turn(PARIS)) as server,
        metered(Budget(cost=1)),
        pytest.raises(UsageError, match="--price"),
    ):
        chat_with(server).ask(PROMPT, City)
    assert server.requests == []


def test_a_listed_price_belongs_to_its_provider():
    assert listed_price("gpt-4o-mini", None).input > 0
    assert listed_price("gpt-4o-mini", "http://127.0.0.1:8080/v1") is None
    assert listed_price("no-such-model", None) is None


def test_cancelling_abandons_the_call_in_flight_and_stops_later_ones():
    stop = threading.Event()

    def slow(request):
        stop.set()
        return Completion(PARIS, delay=PATIENCE_SECONDS)

    with ChatServer(slow) as server, metered(stop=stop):
        chat = chat_with(server)
        for _ in range(2):
            with pytest.raises(Cancelled):
                chat.ask(PROMPT, City)
    assert len(server.requests) == 1


def test_any_langchain_model_serves():
    model = FakeListChatModel(responses=["Hm.", '{"name": "Paris"}'])
    assert Chat(model, "listed").ask(PROMPT, City).name == "Paris"


def test_importing_the_gateway_loads_no_client_or_tokenizer():
    code = (
        "import sys, hoptrace.models.chat; print({'openai', 'tiktoken', 'langchain_core'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
