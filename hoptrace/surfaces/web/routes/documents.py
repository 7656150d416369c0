"""Routes that list, remove and show documents."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request

from hoptrace.api import views
from hoptrace.domain.outline import OutlineSection
from hoptrace.operations.views import AROUND, Excerpt, Listing
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import Job

router = APIRouter(prefix="/api", tags=["documents"])

NO_DOCUMENT = "There is no such document. It may have been removed."


@dataclass(frozen=True, slots=True)
class DocumentPage:
    documents: list[Listing]
    total: int


@dataclass(frozen=True, slots=True)
class Pages:
    text: str


@dataclass(frozen=True, slots=True)
class Indexing:
    documents: int  # that cannot be asked yet
    passages: int  # that wait for their vectors


@router.get("/documents")
def list_documents(
    workspace: CallersWorkspace,
    q: str = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> DocumentPage:
    """Those whose id, title, file or metadata hold each word of `q`, whatever its case and accents."""
    found = views(workspace).find_documents(q)
    return DocumentPage(found[offset : offset + limit], len(found))


@router.delete("/documents", status_code=204)
async def remove(id: Annotated[list[str], Query()], request: Request, workspace: CallersWorkspace) -> None:
    """Removes a document, and all that rests on it alone. `id` may be given several times."""

    def work(_: object) -> None:
        # Only an exact id: `Workspace.remove` would also take it for a path on the server.
        if not all(map(views(workspace).listing, id)):
            raise HTTPException(404, NO_DOCUMENT)
        workspace.remove(id)

    await Job(request, request.app.state.writers, work).result()


@router.get("/indexing", tags=["page"])
def indexing(workspace: CallersWorkspace) -> Indexing:
    return Indexing(*views(workspace).indexing())


@router.get("/source")
def source(
    workspace: CallersWorkspace,
    document_id: str,
    start: Annotated[int, Query(ge=0)] = 0,
    end: Annotated[int, Query(ge=0)] = 0,
    around: Annotated[int, Query(ge=0, le=1_000_000)] = AROUND,
) -> Excerpt:
    """A span of a document, such as a citation's, with the text on each side."""
    if found := views(workspace).excerpt(document_id, start, end, around):
        return found
    raise HTTPException(404, NO_DOCUMENT)


@router.get("/outline")
def outline(workspace: CallersWorkspace, document_id: str) -> list[OutlineSection]:
    """A document's sections in order, each with its level, its offsets and its pages."""
    if views(workspace).listing(document_id) is None:
        raise HTTPException(404, NO_DOCUMENT)
    return workspace.outline(document_id)


@router.get("/pages")
def pages(
    workspace: CallersWorkspace, document_id: str, pages: Annotated[str, Query(max_length=200)]
) -> Pages:
    """The text of a document's pages or slides, such as 12 or 3-5,9."""
    if views(workspace).listing(document_id) is None:
        raise HTTPException(404, NO_DOCUMENT)
    return Pages(workspace.text(document_id, pages=pages))
