"""Ask, search and find."""

import time
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import StreamingResponse

from hoptrace.domain.answers import Effort, Mode, Scope
from hoptrace.domain.documents import Passage
from hoptrace.domain.questions import LONGEST_QUESTION
from hoptrace.domain.reports import Found, OnProgress
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.answers import ShownAnswer, shown
from hoptrace.surfaces.web.jobs import EVENT_STREAM, Job

router = APIRouter(prefix="/api", tags=["questions"])
Value = str | int | float | bool


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str = Field(max_length=100_000)


class Filtered(BaseModel):
    model_config = ConfigDict(extra="forbid")

    documents: list[str] | None = Field(None, max_length=10_000, description="Ids, paths, folders or globs.")
    where: dict[str, Value | list[Value]] | None = Field(None, description="Metadata. A list means any of.")


class Question(Filtered):
    question: str = Field(min_length=1, max_length=LONGEST_QUESTION)
    mode: Mode = "reject"
    effort: Effort = "auto"
    scope: Scope = "auto"
    as_of: str | None = Field(None, max_length=10, examples=["2024-06-30"])
    instructions: str | None = Field(None, max_length=100_000, description="On tone, language or form.")
    history: list[Message] = Field([], description="Earlier turns, which the question may refer to.")
    stream: bool = Field(False, description="Send `step` events, and then an `answer` or an `error` event.")


class Search(Filtered):
    query: str = Field(min_length=1, max_length=LONGEST_QUESTION)
    k: int = Field(5, ge=1, le=100)
    as_of: str | None = Field(None, max_length=10, examples=["2024-06-30"])


class Find(Filtered):
    text: str = Field(min_length=1, max_length=LONGEST_QUESTION)
    regex: bool = False
    limit: int = Field(200, ge=0, le=10_000)


@router.post("/ask", response_model=ShownAnswer, responses={200: EVENT_STREAM})
async def ask(
    body: Question, request: Request, workspace: CallersWorkspace
) -> ShownAnswer | StreamingResponse:
    """Answers a question, with its citations and its witness."""

    def work(on_progress: OnProgress) -> ShownAnswer:
        started = time.monotonic()
        earlier = [(message.role, message.content) for message in body.history]
        options = body.model_dump(exclude={"history", "stream"})
        answer = workspace.ask(**options, history=earlier, on_progress=on_progress)
        return shown(answer, time.monotonic() - started)

    job = Job(request, request.app.state.askers, work)
    return await job.stream_steps("answer") if body.stream else await job.result()


@router.post("/search")
async def search(body: Search, request: Request, workspace: CallersWorkspace) -> list[Passage]:
    """The passages that best answer a query together."""
    return await Job(request, request.app.state.askers, lambda _: workspace.search(**dict(body))).result()


@router.post("/find")
async def find(body: Find, request: Request, workspace: CallersWorkspace) -> Found:
    """Counts every occurrence of a text or a regular expression, and gives the lines of the first ones."""
    return await Job(request, request.app.state.askers, lambda _: workspace.find(**dict(body))).result()
