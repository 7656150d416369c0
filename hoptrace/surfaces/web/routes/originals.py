"""Routes to the file that a document was read from, and to its pages."""

from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Response

from hoptrace.api import views
from hoptrace.domain.documents import Span
from hoptrace.operations.views import OriginalView
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.routes.documents import NO_DOCUMENT

router = APIRouter(prefix="/api/original", tags=["page"])

BYTES, PNG = "application/octet-stream", "image/png"


def _gives(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("", **_gives(BYTES))
def download_original(workspace: CallersWorkspace, document_id: str) -> Response:
    """Always an attachment, since a browser would run the scripts of an HTML file as this page's own."""
    name, content = views(workspace).original(document_id)
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=BYTES, headers={"Content-Disposition": disposition})


@router.get("/marks")
def original_marks(
    workspace: CallersWorkspace,
    document_id: str,
    start: Annotated[int, Query(ge=0)] = 0,
    end: Annotated[int, Query(ge=0)] = 0,
) -> OriginalView:
    """Whether the file can be had and, of a PDF, the boxes of a span: left, top, right, bottom, 0 to 1."""
    if view := views(workspace).original_marks(Span(document_id, start, end)):
        return view
    raise HTTPException(404, NO_DOCUMENT)


@router.get("/page", **_gives(PNG))
def original_page(
    workspace: CallersWorkspace, document_id: str, page: Annotated[int, Query(ge=1)]
) -> Response:
    """A page of a PDF, as an image."""
    picture = views(workspace).picture(document_id, page)
    if picture is None:
        raise HTTPException(404, "This document has no such page.")
    return Response(picture, media_type=PNG)
