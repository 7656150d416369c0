"""Reviews, corrections of their cells, and SQL."""

from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from hoptrace.api import views
from hoptrace.domain.columns import CellValue, ColumnType
from hoptrace.domain.graph import Rows
from hoptrace.domain.reports import OnProgress
from hoptrace.domain.reviews import Review, ReviewCell, ReviewEstimate, SqlTable
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import EVENT_STREAM, Job
from hoptrace.surfaces.web.routes.documents import NO_DOCUMENT
from hoptrace.surfaces.web.routes.questions import Filtered

router = APIRouter(prefix="/api", tags=["reviews"])
MEDIA_TYPES = {"xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "csv": "text/csv"}
_FILES: dict[str, Any] = {"content": EVENT_STREAM["content"] | {kind: {} for kind in MEDIA_TYPES.values()}}


class Dated(Filtered):
    as_of: str | None = Field(None, max_length=10, examples=["2024-06-30"])


class TypedColumn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: str
    type: ColumnType | None = None
    unit: str | None = None
    choices: list[str] | None = None


class Columns(Dated):
    columns: dict[str, str | TypedColumn] = Field(examples=[{"law": "Which law governs?"}])
    whole: bool = Field(True, description="False reads only each document's likeliest passages.")


class ReviewRequest(Columns):
    format: Literal["json", "xlsx", "csv"] = "json"
    stream: bool = Field(False, description="Send `step` events, and then a `review` or an `error` event.")


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    document_id: str
    column: str
    value: CellValue = Field(description="Null says that the document does not have it.")
    quote: str | None = None


class Sql(Dated):
    query: str = Field(min_length=1, max_length=100_000, examples=["SELECT count(*) AS n FROM review"])


@router.post("/review", response_model=Review, responses={200: _FILES})
async def review(body: ReviewRequest, request: Request, workspace: CallersWorkspace) -> Review | Response:
    """A row for each document. It stops when the client leaves, and the next request goes on from there."""
    if body.stream and body.format != "json":
        raise HTTPException(400, "A file cannot be streamed. Stream first: the file then costs no call.")

    def work(on_progress: OnProgress) -> Review | Response:
        options = body.model_dump(exclude={"format", "stream"})
        made = workspace.review(**options, on_progress=on_progress if body.stream else None)
        if body.format == "json":
            return made
        named = {"Content-Disposition": f'attachment; filename="review.{body.format}"'}
        return Response(made.content(body.format), media_type=MEDIA_TYPES[body.format], headers=named)

    job = Job(request, request.app.state.askers, work)
    return await job.stream_steps("review") if body.stream else await job.result()


@router.post("/review/estimate")
async def estimate_review(body: Columns, request: Request, workspace: CallersWorkspace) -> ReviewEstimate:
    """What that review would likely spend. It makes no call."""
    askers = request.app.state.askers
    return await Job(request, askers, lambda _: workspace.estimate_review(**body.model_dump())).result()


@router.put("/review/cell")
def correct(body: Correction, workspace: CallersWorkspace) -> ReviewCell:
    """Sets a cell for good."""
    if views(workspace).listing(body.document_id) is None:
        raise HTTPException(404, NO_DOCUMENT)
    return workspace.correct(**dict(body))


@router.post("/tables")
def tables(body: Dated, workspace: CallersWorkspace) -> list[SqlTable]:
    """The tables that SQL can query."""
    return workspace.tables(**dict(body))


@router.post("/sql")
async def sql(body: Sql, request: Request, workspace: CallersWorkspace) -> Rows:
    """Runs one read-only SQLite query on the chosen documents' tables."""
    return await Job(request, request.app.state.askers, lambda _: workspace.sql(**dict(body))).result()
