"""The client for OpenAI-compatible servers. Slow to import, so `connect` imports it lazily."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from openai import DefaultHttpxClient

from hoptrace.models.service_errors import ClassifiedError, Fault, Kind, diagnose

MOST_REPLY_MEGABYTES = 32  # a streamed token takes about 300 bytes


class RedactingChatOpenAI(ChatOpenAI):
    """Redacts the API key from errors at the source: some servers echo it, and tracing would record it."""

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with self._redacted():
            return super()._generate(*args, **kwargs)

    def _stream(self, *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        with self._redacted():
            yield from super()._stream(*args, **kwargs)

    @contextmanager
    def _redacted(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ClassifiedError(diagnose(error, self)) from None


class BoundedClient(DefaultHttpxClient):
    """Bounds a response's whole time and size, where an HTTP timeout only bounds each silence."""

    def send(self, request: Any, *, stream: bool = False, **options: Any) -> Any:
        deadline = time.monotonic() + request.extensions["timeout"]["read"]
        response = super().send(request, stream=True, **options)
        body = _bounded(response, deadline)
        if stream and response.is_success and "/json" in response.headers.get("content-type", ""):
            body = _as_one_event(body)
        headers = [pair for pair in response.headers.raw if pair[0].lower() != b"content-encoding"]
        bounded = type(response)(response.status_code, headers=headers, content=body, request=request)
        if not stream:
            bounded.read()
        return bounded


def _bounded(response: Any, deadline: float) -> Iterator[bytes]:
    size = 0
    with closing(response):
        for piece in response.iter_bytes():
            size += len(piece)
            if size > MOST_REPLY_MEGABYTES * 2**20:
                raise ClassifiedError(Fault(Kind.FLOOD, f"over {MOST_REPLY_MEGABYTES} MB"))
            if time.monotonic() > deadline:
                raise ClassifiedError(Fault(Kind.TIMEOUT, "the reply did not end"))
            yield piece


def _as_one_event(body: Iterator[bytes]) -> Iterator[bytes]:
    """The reply of a server that ignores `stream` is paid for, so it is read as a stream of one chunk."""
    reply = json.loads(b"".join(body))
    for choice in reply.get("choices") or ():
        choice["delta"] = choice.pop("message", None)
    yield f"data: {json.dumps(reply)}\n\n".encode()
