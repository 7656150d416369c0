"""Conversations, which are the workspace's threads, and the choice of documents that their questions use."""

from dataclasses import dataclass, field, fields
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints
from starlette.responses import Response, StreamingResponse

from hoptrace.api import Workspace, views
from hoptrace.domain.answers import Effort, Mode
from hoptrace.domain.conversations import LONGEST_TITLE, Choice, Exchange
from hoptrace.domain.errors import UsageError
from hoptrace.domain.questions import LONGEST_QUESTION, is_text
from hoptrace.domain.reports import OnProgress, Thread
from hoptrace.operations.views import Options, options_for
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.answer_file import answer_html
from hoptrace.surfaces.web.answers import PageAnswer, page_answer
from hoptrace.surfaces.web.jobs import EVENT_STREAM, Job
from hoptrace.text.words import matcher

router = APIRouter(prefix="/api", tags=["page"])

MOST_TURNS = 200
_NO_NUL = r"^[^\x00]+$"
Name = Annotated[str, Path(max_length=500, pattern=_NO_NUL)]  # a program may give a thread any name
NO_CONVERSATION = "There is no such conversation. It may have been deleted, or be someone else's."


def _valid(choice: Choice) -> Choice:
    values = [value for own in choice.where.values() for value in own]
    if not all(map(is_text, [*choice.documents, *choice.folders, *choice.where, *values])):
        raise ValueError("it is not valid text")
    return choice


ValidChoice = Annotated[Choice, AfterValidator(_valid)]


class NextQuestion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str = Field(min_length=1, max_length=LONGEST_QUESTION)
    choice: ValidChoice = Choice()
    follows: bool = Field(True, description="Whether it may refer to earlier turns.")
    mode: Mode = "reject"
    effort: Effort = "auto"
    as_of: str | None = Field(None, max_length=10, examples=["2024-06-30"])
    stream: bool = Field(False, description="Send `step` events, and then a `turn` or an `error` event.")


class Title(BaseModel):
    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_TITLE, pattern=_NO_NUL)]


class Choosing(BaseModel):
    choice: ValidChoice = Choice()
    q: str = Field("", max_length=200)


@dataclass(frozen=True, slots=True)
class ConversationPage:
    conversations: list[Thread]
    total: int


@dataclass(frozen=True, slots=True)
class Turn(Exchange):
    answer: PageAnswer
    number: int = field(kw_only=True)


@dataclass(frozen=True, slots=True)
class OpenConversation:
    name: str
    title: str
    turns: list[Turn]


@router.get("/conversations")
def list_conversations(
    workspace: CallersWorkspace, q: str = "", limit: Annotated[int, Query(ge=1)] = 50
) -> ConversationPage:
    """Those whose title holds each word of `q`, the last used first."""
    is_found = matcher(q)
    found = [thread for thread in workspace.threads() if thread.title and is_found(thread.title)]
    return ConversationPage(found[:limit], len(found))


@router.post("/conversations/{name:path}/turns", response_model=Turn, responses={200: EVENT_STREAM})
async def ask_in_conversation(
    name: Name, body: NextQuestion, request: Request, workspace: CallersWorkspace
) -> Turn | StreamingResponse:
    """Answers the next question. A name that is not in use begins a conversation."""

    def work(on_progress: OnProgress) -> Turn:
        history = views(workspace).history
        if len(history.exchanges(name)) >= MOST_TURNS:
            raise UsageError(f"A conversation holds up to {MOST_TURNS} questions. Start a new one.")
        options = body.model_dump(exclude={"choice", "stream"})
        workspace.ask(**options, documents=body.choice, thread=name, on_progress=on_progress)
        for number, kept in reversed(list(enumerate(history.exchanges(name), 1))):
            if kept.question == body.question:  # another tab may have asked meanwhile
                return _turn(number, kept)
        raise UsageError(NO_CONVERSATION)

    job = Job(request, request.app.state.askers, work)
    return await job.stream_steps("turn") if body.stream else await job.result()


@router.get(
    "/conversations/{name:path}/turns/{number:int}/file",
    response_class=Response,
    responses={200: {"content": {"text/html": {"schema": {"type": "string"}}}}},
)
def answer_file(name: Name, number: Annotated[int, Path(ge=1)], workspace: CallersWorkspace) -> Response:
    """One answer and its proof, as a single HTML file."""
    for kept in views(workspace).exchanges(name)[number - 1 : number]:
        headers = {"Content-Disposition": 'attachment; filename="answer.html"'}
        return Response(answer_html(workspace, kept.answer, kept.seconds), 200, headers, "text/html")
    raise HTTPException(404, NO_CONVERSATION)


@router.get("/conversations/{name:path}")
def open_conversation(name: Name, workspace: CallersWorkspace) -> OpenConversation:
    turns = [_turn(*own) for own in enumerate(views(workspace).exchanges(name), 1)]
    return OpenConversation(name, _title(workspace, name), turns)


@router.patch("/conversations/{name:path}", status_code=204)
def rename_conversation(name: Name, body: Title, workspace: CallersWorkspace) -> None:
    _title(workspace, name)
    views(workspace).history.rename(name, body.title)


@router.delete("/conversations/{name:path}", status_code=204)
def delete_conversation(name: Name, workspace: CallersWorkspace) -> None:
    _title(workspace, name)
    views(workspace).history.delete(name)


@router.post("/choices")
def choices(body: Choosing, workspace: CallersWorkspace) -> Options:
    """The documents, folders and metadata that are like `q`, and how many documents `choice` lets in."""
    return options_for(workspace.documents(), body.choice, body.q)


def _title(workspace: Workspace, name: str) -> str:
    """Refuses a name that no conversation has."""
    if title := views(workspace).history.title(name):
        return title
    raise HTTPException(404, NO_CONVERSATION)


def _turn(number: int, kept: Exchange) -> Turn:
    shown: dict[str, Any] = {item.name: getattr(kept, item.name) for item in fields(kept)}
    shown["answer"] = page_answer(kept.answer, kept.seconds)
    return Turn(**shown, number=number)
