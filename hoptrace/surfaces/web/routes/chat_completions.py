"""The part of OpenAI's API that chat clients use."""

import json
import time
from dataclasses import asdict
from functools import partial
from typing import Any
from uuid import uuid4

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field
from starlette.responses import StreamingResponse

from hoptrace.domain.answer_text import bare_answer, with_sources
from hoptrace.domain.answers import Answer, Effort
from hoptrace.domain.errors import UsageError
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import EVENT_STREAM, Job, event

router = APIRouter(prefix="/v1", tags=["OpenAI"])

MODELS: dict[str, Effort] = {"hoptrace": "auto", "hoptrace-fast": "fast", "hoptrace-deep": "deep"}


class Part(BaseModel):
    type: str
    text: str = Field("", max_length=500_000)


class ChatMessage(BaseModel):
    role: str
    content: str | list[Part] | None = Field(None, max_length=500_000)

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    """Other fields, such as `temperature`, are accepted and have no effect."""

    model: str = Field("hoptrace", examples=list(MODELS))
    messages: list[ChatMessage] = Field(
        min_length=1, examples=[[{"role": "user", "content": "Who built it?"}]]
    )
    stream: bool | None = False
    stream_options: StreamOptions | None = None


@router.get("/models")
async def list_models(_: CallersWorkspace) -> dict[str, Any]:
    """One model for each effort."""
    models = [{"id": name, "object": "model", "created": 0, "owned_by": "hoptrace"} for name in MODELS]
    return {"object": "list", "data": models}


@router.post("/chat/completions", response_model=dict[str, Any], responses={200: EVENT_STREAM})
async def complete_chat(
    body: ChatRequest, request: Request, workspace: CallersWorkspace
) -> dict[str, Any] | StreamingResponse:
    """Answers the last message. The reply's `hoptrace` field holds the whole answer, with its proof."""
    if body.model not in MODELS:
        raise HTTPException(404, f"There is no such model. There are: {', '.join(MODELS)}.")
    turns = [message for message in body.messages if message.role in ("user", "assistant")]
    if not turns or turns[-1].role != "user":
        raise UsageError("The last message must be the user's question.")
    earlier = [(m.role, bare_answer(m.text) if m.role == "assistant" else m.text) for m in turns[:-1]]
    earlier += [("system", m.text) for m in body.messages if m.role in ("system", "developer")]
    ask = partial(workspace.ask, turns[-1].text, history=earlier, effort=MODELS[body.model])
    job = Job(request, request.app.state.askers, lambda on_progress: ask(on_progress=on_progress))
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": body.model}
    if body.stream:
        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        # No text is sent before it is verified, so the steps only keep the connection alive.
        return await job.stream(lambda _: ": working\n\n", lambda done: _chunks(head, done, with_usage), "")
    answer = await job.result()
    message = {"role": "assistant", "content": with_sources(answer)}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    extras = {"usage": _usage(answer), "hoptrace": asdict(answer)}
    return {**head, "object": "chat.completion", "choices": [choice], **extras}


def _chunks(head: dict[str, Any], answer: Answer, with_usage: bool) -> str:
    def choice(delta: dict[str, str], finish_reason: str | None = None) -> dict[str, Any]:
        return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    chunks = [choice({"role": "assistant", "content": ""})]
    chunks += [choice({"content": line}) for line in with_sources(answer).splitlines(keepends=True)]
    chunks.append(choice({}, "stop") | {"hoptrace": asdict(answer)})
    if with_usage:
        chunks.append({"choices": [], "usage": _usage(answer)})
    sent = [json.dumps({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return "".join(event("", data) for data in [*sent, "[DONE]"])


def _usage(answer: Answer) -> dict[str, int]:
    sent, written = answer.usage.input_tokens, answer.usage.output_tokens
    return {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
