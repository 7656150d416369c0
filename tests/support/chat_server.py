"""A real OpenAI-compatible server on loopback, whose replies come from a Python function.

    with ChatServer(lambda request: {"answer": "Paris"}) as server:
        Chat(connect("test", server.url), "test").ask(...)
        server.requests[0].user

The function returns a dict (sent as JSON text), a string, a `Completion`, an `HttpError`, a `Raw`
or `HANG_UP`. A request with `stream` gets its reply in pieces, unless the server has `streams=False`.
"""

import json
import random
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = object()
PIECE_CHARACTERS = 8


@dataclass
class Request:
    body: dict
    headers: dict
    path: str = ""

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def form(self):
        """The class name of the reply model, where a schema was sent."""
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")


@dataclass
class Completion:
    content: str | dict | None
    finish_reason: str = "stop"
    refusal: str | None = None
    usage: tuple[int, int] | bool = True  # True: counted by the server; False: not reported
    delay: float = 0.0


@dataclass
class HttpError:
    status: int
    message: str = "failed"
    code: str | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """A response as another provider words it: JSON, or pieces of bytes."""

    body: dict | list | Iterable[bytes]
    status: int = 200
    headers: dict = field(default_factory=dict)


def as_events(payload, with_usage):
    """A completion as OpenAI streams it."""
    choice = payload["choices"][0]
    text, refusal = choice["message"]["content"] or "", choice["message"]["refusal"]
    deltas = [{"role": "assistant", "content": "", "refusal": refusal}]
    deltas += [{"content": text[at : at + PIECE_CHARACTERS]} for at in range(0, len(text), PIECE_CHARACTERS)]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]})
    if with_usage and "usage" in payload:
        chunks.append({"choices": [], "usage": payload["usage"]})
    for chunk in chunks:
        event = {**payload, "object": "chat.completion.chunk", "usage": None, **chunk}
        yield f"data: {json.dumps(event)}\n\n".encode()
    yield b"data: [DONE]\n\n"


def as_text(content):
    return json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content


def in_turn(*replies):
    """Each reply once, and then the last for ever."""
    queue = list(replies)
    return lambda request: queue.pop(0) if len(queue) > 1 else queue[0]


class Flaky:
    """Wraps a reply function, and spoils a share of its replies in the ways that real services do."""

    def __init__(self, reply, share=0.3, seed=0):
        self.reply, self.share, self.seed = reply, share, seed
        self.faults = []
        self._seen = {}

    def __call__(self, request):
        # Seeded by the request, so that the faults do not depend on which thread came first.
        self._seen[request.user] = attempt = self._seen.get(request.user, 0) + 1
        dice = random.Random(f"{self.seed} {attempt} {request.user}")
        text = as_text(self.reply(request))
        if dice.random() >= self.share:
            return dice.choice([text, f"Here:\n```json\n{text}\n```", f"<think>{{hm}} {{</think>{text}"])
        faults = {
            "rate": HttpError(429, "Rate limit reached", headers={"Retry-After": "0.02"}),
            "500": HttpError(500, headers={"Retry-After": "0"}),
            "503": HttpError(503, headers={"Retry-After": "0"}),
            "timeout": HttpError(504, headers={"Retry-After": "0"}),
            "hang up": HANG_UP,
            "cut": Completion(text[: len(text) // 2], "length"),
            "cut in silence": text[: len(text) // 2],
            "refusal": Completion(None, refusal="I cannot help with that."),
            "filter": Completion(None, "content_filter"),
            "prose": "Certainly! What would you like to know?",
        }
        if request.user.count("\n\n") > 1:  # a real context overflows only on a long prompt
            faults["overflow"] = HttpError(400, "Too long", "context_length_exceeded")
        name = dice.choice(sorted(faults))
        self.faults.append(name)
        return faults[name]


class ChatServer:
    def __init__(self, reply, count_tokens=lambda text: len(text) // 4, streams=True):
        self.streams = streams
        self.reply = reply
        self.count_tokens = count_tokens
        self.requests = []
        self.input_tokens = self.output_tokens = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                headers = {k.lower(): v for k, v in self.headers.items()}
                response = owner._respond(Request(body, headers, self.path))
                if response is HANG_UP:
                    return
                status, headers, payload = response
                if isinstance(payload, dict | list):
                    payload = [json.dumps(payload).encode()]
                    headers = {**headers, "Content-Length": str(len(payload[0]))}
                self.send_response(status)
                for name, value in {"Content-Type": "application/json", **headers}.items():
                    self.send_header(name, value)
                try:
                    self.end_headers()
                    for piece in payload:
                        self.wfile.write(piece)
                except ConnectionError:
                    pass  # the client timed out, or was killed

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, request):
        self.requests.append(request)
        reply = self.reply(request)
        if reply is HANG_UP:
            return reply
        if isinstance(reply, Raw):
            return reply.status, reply.headers, reply.body
        if isinstance(reply, HttpError):
            return reply.status, reply.headers, {"error": {"message": reply.message, "code": reply.code}}
        if not isinstance(reply, Completion):
            reply = Completion(reply)
        self._closing.wait(reply.delay)
        content = as_text(reply.content)
        message = {"role": "assistant", "content": content, "refusal": reply.refusal}
        payload = {
            "id": "chatcmpl-0",
            "object": "chat.completion",
            "created": 0,
            "model": request.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        }
        if reply.usage:
            sent, written = self._count(request, content) if reply.usage is True else reply.usage
            with self._lock:
                self.input_tokens += sent
                self.output_tokens += written
            payload["usage"] = {
                "prompt_tokens": sent,
                "completion_tokens": written,
                "total_tokens": sent + written,
            }
        if self.streams and request.body.get("stream"):
            with_usage = request.body.get("stream_options", {}).get("include_usage")
            return 200, {"Content-Type": "text/event-stream"}, as_events(payload, with_usage)
        return 200, {}, payload

    def _count(self, request, content):
        schema = json.dumps(request.body.get("response_format", ""), separators=(",", ":"))
        return self.count_tokens(request.system + request.user + schema), self.count_tokens(content or "")
