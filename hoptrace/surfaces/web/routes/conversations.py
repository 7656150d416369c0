"""Conversations, and the choice of documents that their questions use."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints
from starlette.responses import Response, StreamingResponse

from hoptrace.api import views
from hoptrace.domain.answers import Effort, Mode
from hoptrace.domain.conversations import Choice, Conversation
from hoptrace.domain.questions import LONGEST_QUESTION, is_text
from hoptrace.domain.reports import OnProgress
from hoptrace.operations.browse.choices import Options, options_for
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.answer_file import answer_html
from hoptrace.surfaces.web.conversations import LONGEST_TITLE, MOST_TURNS, Turn, as_turn, ask_within
from hoptrace.surfaces.web.jobs import EVENT_STREAM, Job
from hoptrace.text.words import fold

router = APIRouter(prefix="/api", tags=["page"])

Id = Annotated[str, Path(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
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
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TITLE)]


class Choosing(BaseModel):
    choice: ValidChoice = Choice()
    q: str = Field("", max_length=200)


@dataclass(frozen=True, slots=True)
class ConversationPage:
    conversations: list[Conversation]
    total: int


@dataclass(frozen=True, slots=True)
class OpenConversation:
    id: str
    title: str
    turns: list[Turn]


@router.get("/conversations")
def list_conversations(
    workspace: CallersWorkspace, q: str = "", limit: Annotated[int, Query(ge=1)] = 50
) -> ConversationPage:
    """Those whose title holds each word of `q`, the last used first."""
    wanted, kept = fold(q).split(), views(workspace).conversations.all()
    found = [item for item in kept if all(word in fold(item.title) for word in wanted)]
    return ConversationPage(found[:limit], len(found))


@router.get("/conversations/{id}")
def open_conversation(id: Id, workspace: CallersWorkspace) -> OpenConversation:
    store = views(workspace).conversations
    if (found := store.get(id)) is None:
        raise HTTPException(404, NO_CONVERSATION)
    return OpenConversation(id, found.title, [as_turn(*own) for own in enumerate(store.exchanges(id), 1)])


@router.patch("/conversations/{id}", status_code=204)
def rename_conversation(id: Id, body: Title, workspace: CallersWorkspace) -> None:
    if not views(workspace).conversations.rename(id, body.title):
        raise HTTPException(404, NO_CONVERSATION)


@router.delete("/conversations/{id}", status_code=204)
def delete_conversation(id: Id, workspace: CallersWorkspace) -> None:
    if not views(workspace).conversations.delete(id):
        raise HTTPException(404, NO_CONVERSATION)


@router.post("/conversations/{id}/turns", response_model=Turn, responses={200: EVENT_STREAM})
async def ask_in_conversation(
    id: Id, body: NextQuestion, request: Request, workspace: CallersWorkspace
) -> Turn | StreamingResponse:
    """Answers the next question. An id that is not in use begins a conversation."""

    def work(on_progress: OnProgress) -> Turn:
        options = body.model_dump(include={"mode", "effort", "as_of"})
        return ask_within(workspace, id, body.question, body.choice, body.follows, on_progress, **options)

    job = Job(request, request.app.state.askers, work)
    return await job.stream_steps("turn") if body.stream else await job.result()


@router.get(
    "/conversations/{id}/turns/{number}/file",
    response_class=Response,
    responses={200: {"content": {"text/html": {"schema": {"type": "string"}}}}},
)
def answer_file(
    id: Id, number: Annotated[int, Path(ge=1, le=2 * MOST_TURNS)], workspace: CallersWorkspace
) -> Response:
    """One answer and its proof, as a single HTML file."""
    for kept in views(workspace).conversations.exchanges(id, number, 1):
        headers = {"Content-Disposition": 'attachment; filename="answer.html"'}
        return Response(answer_html(workspace, kept.answer, kept.seconds), 200, headers, "text/html")
    raise HTTPException(404, NO_CONVERSATION)


@router.post("/choices")
def choices(body: Choosing, workspace: CallersWorkspace) -> Options:
    """The documents, folders and metadata that are like `q`, and how many documents `choice` lets in."""
    return options_for(workspace.documents(), body.choice, body.q)
