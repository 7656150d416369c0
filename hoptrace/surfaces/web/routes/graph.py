"""Nodes, their neighbours, the knowledge tree, and Cypher."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel, Field

from hoptrace.api import views
from hoptrace.domain.communities import Community, OpenCommunity
from hoptrace.domain.graph import Rows
from hoptrace.operations.views import GraphNode, Neighbourhood
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import Job

router = APIRouter(prefix="/api", tags=["graph"])
NO_COMMUNITY = "There is no such community. The tree may have been rebuilt."


class Cypher(BaseModel):
    query: str = Field(min_length=1, max_length=100_000, examples=["MATCH (n) RETURN count(*) AS nodes"])
    parameters: dict[str, Any] = {}


@router.get("/nodes")
def find_nodes(
    workspace: CallersWorkspace,
    q: Annotated[str, Query(max_length=200)] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> list[GraphNode]:
    """Nodes whose name holds `q`. With no `q`, some places to start from."""
    return views(workspace).find_nodes(q, limit)


@router.get("/neighbours")
def neighbours(
    workspace: CallersWorkspace,
    label: str,
    key: str,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=200)] = 25,
) -> Neighbourhood:
    """One page of a node's edges, each with its sources and its valid time."""
    if found := views(workspace).neighbourhood(label, key, offset, limit):
        return found
    raise HTTPException(404, "There is no such node. Its document may have been removed.")


@router.get("/communities")
def top_of_the_tree(workspace: CallersWorkspace) -> list[Community]:
    """The root of the knowledge tree, and then its children. Empty where there is no tree."""
    return views(workspace).top_communities()


@router.get("/communities/{id}")
async def open_community(
    id: str, request: Request, workspace: CallersWorkspace, spend: bool = True
) -> OpenCommunity:
    """One community with its children or members. With `spend`, a missing summary is written now."""

    def work(_: object) -> OpenCommunity:
        if not views(workspace).has_community(id):
            raise HTTPException(404, NO_COMMUNITY)
        return (workspace if spend else views(workspace)).community(id)

    return await Job(request, request.app.state.askers, work).result()


@router.get("/communities/{id}/members", tags=["page"])
def community_members(
    id: str, workspace: CallersWorkspace, limit: Annotated[int, Query(ge=1, le=200)] = 30
) -> list[GraphNode]:
    """The most central nodes of a community."""
    if not views(workspace).has_community(id):
        raise HTTPException(404, NO_COMMUNITY)
    return views(workspace).community_members(id, limit)


@router.post("/cypher")
async def cypher(body: Cypher, request: Request, workspace: CallersWorkspace) -> Rows:
    """Runs a read-only query, under the time limit and the row cap."""
    askers = request.app.state.askers
    return await Job(request, askers, lambda _: workspace.cypher(body.query, body.parameters)).result()
