"""Routes that take files: at once for a program, and through a queue for the page."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, UploadFile
from pydantic import BaseModel
from starlette.responses import StreamingResponse

from hoptrace.api import views
from hoptrace.domain.reports import IndexReport
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import EVENT_STREAM, Job
from hoptrace.surfaces.web.routes.documents import NO_DOCUMENT
from hoptrace.surfaces.web.upload_job import UploadJob, UploadState
from hoptrace.surfaces.web.upload_queue import UploadQueue

router = APIRouter(prefix="/api", tags=["page"])
large = APIRouter(prefix="/api")  # separate, because its bodies may be larger


@dataclass(frozen=True, slots=True)
class Uploads:
    uploads: list[UploadState]
    most_bytes: int  # in one request


class GoAhead(BaseModel):
    replace: dict[int, str | None] = {}


async def _queue(request: Request, workspace: CallersWorkspace) -> UploadQueue:
    state = request.app.state
    queue: UploadQueue = state.uploads.setdefault(
        workspace, UploadQueue(state.writers, state.upload_bytes, views(workspace))
    )
    return queue


CallersQueue = Annotated[UploadQueue, Depends(_queue)]


@large.post("/documents", tags=["documents"], response_model=IndexReport, responses={200: EVENT_STREAM})
async def upload(
    files: list[UploadFile],
    request: Request,
    workspace: CallersWorkspace,
    replace: bool = False,
    stream: bool = False,
) -> IndexReport | StreamingResponse:
    """Indexes files, whose names may hold folders. Only with `replace` does one replace another of its path.

    With `stream`, sends `step` events, and then a `report` or an `error` event.
    """
    job = Job(request, request.app.state.writers, lambda show: UploadJob(workspace, files).run(replace, show))
    return await job.stream_steps("report") if stream else await job.result()


@large.post("/uploads", tags=["page"], status_code=202)
def start_upload(
    files: list[UploadFile], workspace: CallersWorkspace, queue: CallersQueue, replaces: str | None = None
) -> UploadState:
    """Queues files, whose names may hold folders. One file may take the place of the document `replaces`."""
    if replaces is not None and len(files) != 1:
        raise HTTPException(400, "One file replaces a document.")
    if replaces is not None and not views(workspace).listing(replaces):
        raise HTTPException(404, NO_DOCUMENT)
    return queue.add(UploadJob(workspace, files, replaces))


@router.get("/uploads")
def list_uploads(request: Request, queue: CallersQueue) -> Uploads:
    """The oldest first."""
    return Uploads(queue.states(), request.app.state.upload_bytes)


@router.post("/uploads/{id}")
def continue_upload(id: str, answer: GoAhead, queue: CallersQueue) -> UploadState:
    """Accepts its estimate, tries it again, or answers its clashes.

    For each clash's `file`, `replace` gives one of its namesakes, or null to keep both.
    """
    return queue.answer(id, answer.replace)


@router.delete("/uploads/{id}", status_code=204)
def dismiss_upload(id: str, queue: CallersQueue) -> None:
    """Cancels it, or forgets how it ended."""
    queue.dismiss(id)
