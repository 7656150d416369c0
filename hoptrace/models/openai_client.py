"""The client for OpenAI-compatible servers. Slow to import, so `connect` imports it lazily."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from openai import DefaultHttpxClient

from hoptrace.models.service_errors import ClassifiedError, diagnose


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


class StreamingClient(DefaultHttpxClient):
    """Gives a stream wherever one was asked for."""

    def send(self, request: Any, *, stream: bool = False, **options: Any) -> Any:
        response = super().send(request, stream=stream, **options)
        if not (stream and response.is_success and "/json" in response.headers.get("content-type", "")):
            return response
        headers = [pair for pair in response.headers.raw if pair[0].lower() != b"content-encoding"]
        body = _as_one_event(response.iter_bytes())
        return type(response)(response.status_code, headers=headers, content=body, request=request)


def _as_one_event(body: Iterator[bytes]) -> Iterator[bytes]:
    """The reply of a server that ignores `stream` is paid for, so it is read as a stream of one chunk."""
    reply = json.loads(b"".join(body))
    for choice in reply.get("choices") or ():
        choice["delta"] = choice.pop("message", None)
    yield f"data: {json.dumps(reply)}\n\n".encode()
