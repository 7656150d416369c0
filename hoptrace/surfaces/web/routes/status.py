"""The workspace's status, its check, and whose it is."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from hoptrace.api import views
from hoptrace.domain.reports import Check
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import Job
from hoptrace.surfaces.web.problems import PAGE_HEADER

router = APIRouter(prefix="/api", tags=["status"])


class Session(BaseModel):
    tenant: str | None


class Checked(BaseModel):
    ok: bool
    checks: list[Check]


@router.get("/session", tags=["page"])
def session(workspace: CallersWorkspace) -> Session:
    """The tenant that the caller's token opens, if the workspace has tenants."""
    return Session(tenant=views(workspace).tenant)


@router.get("/status")
def status(request: Request, workspace: CallersWorkspace) -> dict[str, Any]:
    """What `hoptrace status --json` prints, and the chat model's name."""
    own = views(workspace)
    return {"model": own.model, **own.status(False, PAGE_HEADER in request.headers)}


@router.post("/status/check", tags=["page"])
async def check(request: Request, workspace: CallersWorkspace) -> Checked:
    """What `hoptrace status --check` finds. It reads every store whole, so it can take minutes."""
    work = partial(views(workspace).status, True, PAGE_HEADER in request.headers)
    return Checked(**await Job(request, request.app.state.writers, lambda _: work()).result())
