"""The page's reviews: each has a name and an address, and draws on the workspace's stored cells."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Request
from pydantic import BaseModel, Field
from starlette.responses import Response, StreamingResponse

from hoptrace.api import views
from hoptrace.domain.columns import CellValue
from hoptrace.domain.conversations import LONGEST_TITLE, Choice
from hoptrace.domain.questions import is_text
from hoptrace.domain.reports import OnProgress
from hoptrace.domain.reviews import ReviewCell, ReviewEstimate
from hoptrace.domain.saved_reviews import AskedColumn, ReviewGrid, SavedReview
from hoptrace.operations.views import OpenReview
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import EVENT_STREAM, Job
from hoptrace.surfaces.web.routes.conversations import ValidChoice
from hoptrace.surfaces.web.routes.documents import NO_DOCUMENT
from hoptrace.surfaces.web.routes.reviews import MEDIA_TYPES

router = APIRouter(prefix="/api/reviews", tags=["page"])
Id = Annotated[str, Path(pattern=r"^[0-9a-f]{1,40}$")]


class Saving(BaseModel):
    name: str = Field(max_length=LONGEST_TITLE, pattern=r"\S")
    choice: ValidChoice = Choice()
    columns: list[AskedColumn] = []


class Reading(BaseModel):
    whole: bool = True
    document_id: str | None = Field(None, description="Only this row.")


class CellCorrection(BaseModel):
    document_id: str
    column: str
    value: CellValue
    quote: str | None = None


@dataclass(frozen=True, slots=True)
class Listed:
    id: str
    name: str
    columns: int


def _opened(id: Id, workspace: CallersWorkspace) -> OpenReview:
    if (saved := views(workspace).saved_reviews.get(id)) is None:
        raise HTTPException(404, "There is no such review. It may have been deleted, or be someone else's.")
    return views(workspace).open_review(saved)


Opened = Annotated[OpenReview, Depends(_opened)]


@router.get("")
def list_reviews(workspace: CallersWorkspace) -> list[Listed]:
    return [
        Listed(id, own.name, len(own.columns)) for id, own in views(workspace).saved_reviews.all().items()
    ]


@router.put("/{id}")
def save_review(id: Id, body: Saving, workspace: CallersWorkspace) -> ReviewGrid:
    if not is_text(body.name):
        raise HTTPException(400, "The name is not valid text.")
    saved = SavedReview(" ".join(body.name.split()), body.choice, body.columns)
    grid = views(workspace).open_review(saved).grid()  # which refuses a wrong column
    views(workspace).saved_reviews.put(id, saved)
    return grid


@router.get("/{id}")
def open_review(review: Opened) -> ReviewGrid:
    return review.grid()


@router.delete("/{id}", status_code=204)
def delete_review(id: Id, workspace: CallersWorkspace) -> None:
    """Its cells stay in the workspace."""
    views(workspace).saved_reviews.delete(id)


@router.post("/{id}/estimate")
async def estimate_reading(
    body: Reading, review: Opened, request: Request, workspace: CallersWorkspace
) -> ReviewEstimate:
    return await Job(
        request, request.app.state.askers, lambda _: workspace.estimate_review(**_asked(review, body))
    ).result()


@router.post("/{id}/reading", responses={200: EVENT_STREAM})
async def read_cells(
    body: Reading, review: Opened, request: Request, workspace: CallersWorkspace
) -> StreamingResponse:
    """Sends `step` events, and then the run's `notes`. It stops when the client leaves."""

    def work(on_progress: OnProgress) -> list[str]:
        return workspace.review(**_asked(review, body), on_progress=on_progress).notes

    return await Job(request, request.app.state.askers, work).stream_steps("notes")


@router.get("/{id}/cell")
def open_cell(document_id: str, column: str, review: Opened, workspace: CallersWorkspace) -> ReviewCell:
    """With no chat model, one that is unread has the closest quote."""
    asked = _asked(review, Reading(document_id=document_id))
    if (cell := review.table(document_id).rows[0].cells.get(column)) is None:
        raise HTTPException(404, "There is no such column.")
    is_free = cell.status == "unread" and not workspace.estimate_review(**asked).to_read
    return workspace.review(**asked).rows[0].cells[column] if is_free else cell


@router.put("/{id}/cell")
def correct_cell(body: CellCorrection, review: Opened, workspace: CallersWorkspace) -> ReviewCell:
    _asked(review, Reading(document_id=body.document_id))
    return workspace.correct(body.document_id, review.stored_name(body.column), body.value, quote=body.quote)


@router.get("/{id}/file", response_class=Response, responses={200: {"content": {MEDIA_TYPES["xlsx"]: {}}}})
def review_file(review: Opened) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="review.xlsx"'}
    return Response(review.table().content("xlsx"), 200, headers, MEDIA_TYPES["xlsx"])


def _asked(review: OpenReview, reading: Reading) -> dict[str, Any]:
    if not (ids := [item.id for item in review.listings if reading.document_id in (None, item.id)]):
        raise HTTPException(404, NO_DOCUMENT)
    return {"columns": review.wanted, "documents": ids, "whole": reading.whole}
