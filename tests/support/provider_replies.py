"""Each provider's replies in its own wire format, for its real client to read from a `ChatServer`.

The shapes follow what each client reads, and Ollama's source. None was recorded from a live service.
"""

import json
import os
import socket
import struct
import zlib
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.chat_server import ChatServer, Raw, as_events, as_text

KEY = "made-up-key-0123456789"
EVENTS = {"Content-Type": "text/event-stream"}
NOW = {"Retry-After": "0"}


@dataclass
class Asked:
    system: str
    user: str
    cap: int
    temperature: float | None
    effort: object


@dataclass
class Said:
    text: str  # empty if the cap ran out while thinking
    thinking: int = 40
    sent: int = 3000
    cached: int = 0  # of `sent`, read from the cache
    stored: int = 0  # of `sent`, written to it

    @property
    def written(self):
        return self.thinking + len(self.text) // 4

    @property
    def pieces(self):
        return [piece for piece in (self.text[:8], self.text[8:]) if piece]


def named_events(events):
    return Raw((f"event: {e['type']}\ndata: {json.dumps(e)}\n\n".encode() for e in events), 200, EVENTS)


def openai_error(status, message, code):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return Raw({"error": error}, status, NOW)


class OpenAI:
    model = "gpt-5.6-luna"
    path = "/chat/completions"
    key_header = "authorization"
    low_effort = "low"
    overflow = openai_error(400, "Input tokens exceed the configured limit.", "context_length_exceeded")
    rate_limit = openai_error(429, "Rate limit reached on tokens per min (TPM).", "rate_limit_exceeded")

    def variables(self, url):
        return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY}

    def read(self, request):
        body = request.body
        cap = body.get("max_completion_tokens") or body["max_tokens"]
        return Asked(request.system, request.user, cap, body.get("temperature"), body.get("reasoning_effort"))

    def reply(self, request, said):
        message = {"role": "assistant", "content": said.text, "refusal": None}
        payload = {
            "id": "chatcmpl-0",
            "object": "chat.completion",
            "created": 0,
            "model": request.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop" if said.text else "length"}],
            "usage": {
                "prompt_tokens": said.sent,
                "completion_tokens": said.written,
                "total_tokens": said.sent + said.written,
                "prompt_tokens_details": {"cached_tokens": said.cached},
                "completion_tokens_details": {"reasoning_tokens": said.thinking},
            },
        }
        with_usage = request.body.get("stream_options", {}).get("include_usage")
        return (
            Raw(as_events(payload, with_usage), 200, EVENTS) if request.body.get("stream") else Raw(payload)
        )


class Azure(OpenAI):
    model = "azure_openai:gpt-5.6-luna"
    path = "/deployments/gpt-5.6-luna/chat/completions"
    key_header = "api-key"
    rate_limit = openai_error(429, "Requests have exceeded token rate limit of your pricing tier.", "429")

    def variables(self, url):
        return {"AZURE_OPENAI_ENDPOINT": url, "AZURE_OPENAI_API_KEY": KEY, "OPENAI_API_VERSION": "2025-04-01"}


class Responses(OpenAI):
    model = "gpt-5.6-sol"
    path = "/responses"

    def variables(self, url):
        return {"OPENAI_API_KEY": KEY}  # with no base URL; `replaying` keeps the client on loopback

    def read(self, request):
        body = request.body
        system, user = (message["content"] for message in body["input"])
        effort = body.get("reasoning", {}).get("effort")
        return Asked(system, user, body["max_output_tokens"], body.get("temperature"), effort)

    def reply(self, request, said):
        text = {"type": "output_text", "text": said.text, "annotations": []}
        message = {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": [text],
        }
        begun = {"id": "r", "object": "response", "created_at": 0, "model": request.body["model"]}
        response = {
            **begun,
            "status": "completed" if said.text else "incomplete",
            "incomplete_details": None if said.text else {"reason": "max_output_tokens"},
            "output": [{"type": "reasoning", "id": "t", "summary": []}, *[message] * bool(said.text)],
            "usage": {
                "input_tokens": said.sent,
                "output_tokens": said.written,
                "total_tokens": said.sent + said.written,
                "input_tokens_details": {"cached_tokens": said.cached},
                "output_tokens_details": {"reasoning_tokens": said.thinking},
            },
        }
        if not request.body.get("stream"):
            return Raw(response)
        place = {"item_id": "m", "output_index": 1, "content_index": 0}
        return named_events(
            [
                {"type": "response.created", "response": {**begun, "status": "in_progress", "output": []}},
                *({"type": "response.output_text.delta", "delta": piece, **place} for piece in said.pieces),
                {"type": f"response.{response['status']}", "response": response},
            ]
        )


def anthropic_error(status, kind, message):
    return Raw({"type": "error", "error": {"type": kind, "message": message}}, status, NOW)


class Anthropic:
    model = "anthropic:claude-sonnet-5-5"
    path = "/messages"
    key_header = "authorization"
    low_effort = "low"
    overflow = anthropic_error(400, "invalid_request_error", "prompt is too long: 1000100 tokens > 1000000")
    rate_limit = anthropic_error(429, "rate_limit_error", "This request would exceed your rate limit.")

    def variables(self, url):
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}

    def read(self, request):
        body = request.body
        system = body["system"] if isinstance(body["system"], str) else body["system"][0]["text"]
        effort = body.get("output_config", {}).get("effort")
        return Asked(system, request.user, body["max_tokens"], body.get("temperature"), effort)

    def reply(self, request, said):
        """A call of the tool where one is forced, and else text."""
        thought = {"type": "thinking", "thinking": "", "signature": "s"}
        block, empty, kind, field = {"type": "text", "text": said.text}, {"text": ""}, "text_delta", "text"
        if tool := request.body.get("tool_choice", {}).get("name"):
            block = {"type": "tool_use", "id": "t", "name": tool, "input": json.loads(said.text or "{}")}
            empty, kind, field = {"input": {}}, "input_json_delta", "partial_json"
        ending = {"stop_reason": "max_tokens" if not said.text else "tool_use" if tool else "end_turn"}
        usage = {
            "input_tokens": said.sent - said.cached - said.stored,
            "cache_read_input_tokens": said.cached,
            "cache_creation_input_tokens": said.stored,
            "output_tokens": said.written,
        }
        message = {"id": "m", "type": "message", "role": "assistant", "model": request.body["model"]}
        if not request.body.get("stream"):
            return Raw(
                {**message, **ending, "usage": usage, "content": [thought, *[block] * bool(said.text)]}
            )
        answer = [
            {"type": "content_block_start", "index": 1, "content_block": {**block, **empty}},
            *(
                {"type": "content_block_delta", "index": 1, "delta": {"type": kind, field: p}}
                for p in said.pieces
            ),
            {"type": "content_block_stop", "index": 1},
        ]
        begun = {**message, "content": [], "usage": {**usage, "output_tokens": 1}}
        return named_events(
            [
                {"type": "message_start", "message": begun},
                {"type": "content_block_start", "index": 0, "content_block": thought},
                {"type": "content_block_stop", "index": 0},
                *(answer if said.text else ()),
                {"type": "message_delta", "delta": ending, "usage": usage},
                {"type": "message_stop"},
            ]
        )


def aws_event(kind, payload):
    """One frame of AWS's binary event stream."""
    fields = {":event-type": kind, ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in fields.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def aws_error(status, kind, message):
    return Raw({"message": message}, status, {"x-amzn-ErrorType": kind, **NOW})


class Bedrock:
    model = "bedrock_converse:us.anthropic.claude-sonnet-5-5"
    path = "/converse"
    key_header = "authorization"
    low_effort = "low"
    overflow = aws_error(400, "ValidationException", "Input is too long for requested model.")
    rate_limit = aws_error(429, "ThrottlingException", "Too many tokens, please wait before trying again.")

    def variables(self, url):
        keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": "made-up"}
        return {"AWS_ENDPOINT_URL": url, "AWS_REGION": "us-east-1", **keys}

    def read(self, request):
        body, config = request.body, request.body["inferenceConfig"]
        effort = body.get("additionalModelRequestFields", {}).get("output_config", {}).get("effort")
        system, user = body["system"][0]["text"], request.user[0]["text"]
        return Asked(system, user, config["maxTokens"], config.get("temperature"), effort)

    def reply(self, request, said):
        thought = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "s"}}}
        block, start, deltas = {"text": said.text}, [], [{"text": piece} for piece in said.pieces]
        if tool := request.body.get("toolConfig", {}).get("toolChoice", {}).get("tool"):
            block = {"toolUse": {"toolUseId": "t", **tool, "input": json.loads(said.text)}}
            start = [
                (
                    "contentBlockStart",
                    {"contentBlockIndex": 1, "start": {"toolUse": {"toolUseId": "t", **tool}}},
                )
            ]
            deltas = [{"toolUse": {"input": piece}} for piece in said.pieces]
        ending = {"stopReason": "max_tokens" if not said.text else "tool_use" if tool else "end_turn"}
        usage = {
            "inputTokens": said.sent - said.cached - said.stored,
            "cacheReadInputTokens": said.cached,
            "cacheWriteInputTokens": said.stored,
            "outputTokens": said.written,
            "totalTokens": said.sent + said.written,
        }
        totals = {"usage": usage, "metrics": {"latencyMs": 1}}
        if not request.path.endswith("-stream"):
            message = {"role": "assistant", "content": [thought, *[block] * bool(said.text)]}
            return Raw({"output": {"message": message}, **ending, **totals})
        events = [
            ("messageStart", {"role": "assistant"}),
            ("contentBlockDelta", {"contentBlockIndex": 0, "delta": {"reasoningContent": {"text": "Hm."}}}),
            *start,
            *(("contentBlockDelta", {"contentBlockIndex": 1, "delta": delta}) for delta in deltas),
            ("messageStop", ending),
            ("metadata", totals),
        ]
        return Raw(
            (aws_event(*e) for e in events), 200, {"Content-Type": "application/vnd.amazon.eventstream"}
        )


def google_error(code, status, message, *details):
    return Raw({"error": {"code": code, "message": message, "status": status, "details": details}}, code)


class Google:
    model = "google_genai:gemini-3.6-flash"
    path = "/models/gemini-3.6-flash:"
    key_header = "x-goog-api-key"
    low_effort = "LOW"
    overflow = google_error(
        400,
        "INVALID_ARGUMENT",
        "The input token count (1048600) exceeds the maximum number of tokens allowed (1048576).",
    )
    rate_limit = google_error(
        429,
        "RESOURCE_EXHAUSTED",
        "You exceeded your current quota, please check your plan and billing details.",
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0s"},
    )

    def variables(self, url):
        # With Vertex off and a key given, the client looks for no default credentials.
        return {"GOOGLE_GEMINI_BASE_URL": url, "GOOGLE_API_KEY": KEY, "GOOGLE_GENAI_USE_VERTEXAI": "false"}

    def read(self, request):
        body, config = request.body, request.body["generationConfig"]
        system, user = (each["parts"][0]["text"] for each in (body["systemInstruction"], body["contents"][0]))
        effort = next(iter(config.get("thinkingConfig", {}).values()), None)
        return Asked(system, user, config["maxOutputTokens"], config.get("temperature"), effort)

    def reply(self, request, said):
        def response(text, is_last=True):
            candidate = {"content": {"role": "model", **({"parts": [{"text": text}]} if text else {})}}
            usage = {"promptTokenCount": said.sent, "totalTokenCount": said.sent}
            if is_last:
                candidate["finishReason"] = "STOP" if said.text else "MAX_TOKENS"
                usage |= {
                    "cachedContentTokenCount": said.cached,
                    "candidatesTokenCount": said.written - said.thinking,
                    "thoughtsTokenCount": said.thinking,
                    "totalTokenCount": said.sent + said.written,
                }
            return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "gemini-3.6-flash"}

        if "stream" not in request.path:
            return Raw(response(said.text))
        chunks = [*(response(piece, False) for piece in said.pieces), response("")]
        return Raw((f"data: {json.dumps(chunk)}\r\n\r\n".encode() for chunk in chunks), 200, EVENTS)


class Ollama:
    model = "ollama:qwen3:8b"
    path = "/api/chat"
    key_header = "authorization"
    low_effort = "low"
    overflow = Raw({"error": "request (17000 tokens) exceeds the available context size (16384 tokens)"}, 400)
    rate_limit = Raw({"error": "too many requests"}, 429)

    def variables(self, url):
        return {"OLLAMA_HOST": url, "OLLAMA_API_KEY": KEY}

    def read(self, request):
        options, effort = request.body["options"], request.body.get("think")
        return Asked(request.system, request.user, options["num_predict"], options.get("temperature"), effort)

    def reply(self, request, said):
        messages = [{"content": "", "thinking": "Hm."}, *({"content": piece} for piece in said.pieces)]
        lines = [{"message": {"role": "assistant", **message}, "done": False} for message in messages]
        counts = {"prompt_eval_count": said.sent, "eval_count": said.written}
        ending = {"done": True, "done_reason": "stop" if said.text else "length", **counts}
        lines.append({"message": {"role": "assistant", "content": ""}, **ending})
        return Raw(f"{json.dumps(line)}\n".encode() for line in lines)


PROVIDERS = [OpenAI(), Responses(), Azure(), Anthropic(), Bedrock(), Google(), Ollama()]


@contextmanager
def replaying(provider, answer, monkeypatch):
    """A server that speaks as `provider`, and a `.env` that leads to it. `server.paid` is its bill.

    `answer` gets an `Asked`, and returns a dict, a `Said` or a `Raw`.
    """

    def respond(request):
        assert provider.path in request.path
        said = answer(provider.read(request))
        if isinstance(said, Raw):
            return said
        server.paid.append(said := said if isinstance(said, Said) else Said(as_text(said)))
        return provider.reply(request, said)

    with ChatServer(respond) as server:
        server.paid = []
        Path(".env").write_text("\n".join(f"{k}={v}" for k, v in provider.variables(server.url).items()))
        if isinstance(provider, Responses):
            monkeypatch.setenv("OPENAI_API_BASE", server.url)  # LangChain reads it, and hoptrace does not
        _keep_to_loopback(monkeypatch)
        yield server


def _keep_to_loopback(monkeypatch):
    """Should `.env` be ignored, a client would turn to its real address."""
    look_up = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        assert host == "127.0.0.1", f"a client tried to reach {host}"
        return look_up(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
