import json
from contextvars import ContextVar

import pytest
from pydantic import BaseModel

from hoptrace.domain.errors import ModelError
from hoptrace.models.budget import metered
from hoptrace.models.chat import BadReply, Chat, connect
from hoptrace.prompts.prompt import Prompt
from tests.support.chat_server import ChatServer, Completion, HttpError, in_turn


class City(BaseModel):
    name: str


PROMPT = Prompt("geographer", "Name the capital.", "France", reply_tokens=50)
PARIS = {"name": "Paris"}
WHOLE = json.dumps(PARIS)


def chat_with(server):
    return Chat(connect("test", server.url, "secret-key-0123"), "test", backoff=0.01)


@pytest.mark.parametrize(("streams", "texts"), [(True, [WHOLE[:8], WHOLE[:16], WHOLE]), (False, [WHOLE])])
def test_one_call_gives_the_growing_text_and_its_usage(streams, texts):
    caller, seen = ContextVar("caller"), []
    caller.set("me")
    with ChatServer(in_turn(Completion(PARIS, usage=(70, 9))), streams=streams) as server, metered() as meter:
        reply = chat_with(server).ask(PROMPT, City, on_text=lambda text: seen.append((caller.get(), text)))
    assert (reply.name, len(server.requests)) == ("Paris", 1)
    assert seen == [("me", text) for text in texts]
    assert (meter.usage.input_tokens, meter.usage.output_tokens) == (70, 9)


def test_a_cut_stream_starts_again_with_more_room():
    seen = []
    with ChatServer(in_turn(Completion('{"na', "length"), PARIS)) as server:
        chat_with(server).ask(PROMPT, City, on_text=seen.append)
    assert seen[:2] == ['{"na', WHOLE[:8]]
    assert [request.body["max_tokens"] for request in server.requests] == [50, 100]


@pytest.mark.parametrize("reply", [Completion(None, refusal="No."), Completion(PARIS, "content_filter")])
def test_a_streamed_refusal_is_a_refusal(reply):
    with ChatServer(in_turn(reply)) as server, pytest.raises(BadReply, match="refused"):
        chat_with(server).ask(PROMPT, City, on_text=print)


@pytest.mark.parametrize(
    ("option", "message", "still_streams"),
    [
        ("stream", "Your organization must be verified to stream this model.", False),
        ("stream", "Bad request", False),
        ("stream_options", "Unrecognized request argument supplied: stream_options", True),
    ],
)
def test_a_refusal_to_stream_is_remembered(option, message, still_streams):
    with ChatServer(lambda request: HttpError(400, message) if request.body.get(option) else PARIS) as server:
        chat = chat_with(server)
        assert [chat.ask(PROMPT, City, on_text=print).name for _ in range(2)] == ["Paris", "Paris"]
    assert [request.form for request in server.requests] == ["City"] * 3
    assert server.requests[-1].body["stream"] is still_streams


def test_a_streamed_call_hides_the_key():
    with (
        ChatServer(in_turn(HttpError(401, "Bad key secret-key-0123"))) as server,
        pytest.raises(ModelError) as raised,
    ):
        chat_with(server).ask(PROMPT, City, on_text=print)
    assert "Bad key ***" in str(raised.value)
