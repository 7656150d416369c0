"""The workspace's status, its check, and whose it is."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from hoptrace.api import views
from hoptrace.domain.reports import Check
from hoptrace.surfaces.web.access import CallersWorkspace
from hoptrace.surfaces.web.jobs import Job
from hoptrace.surfaces.web.page_wording import for_the_page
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
    found = workspace.status()
    warnings = [_worded(request, warning) for warning in found["warnings"]]
    return {"model": views(workspace).model, **found, "warnings": warnings}


@router.post("/status/check", tags=["page"])
async def check(request: Request, workspace: CallersWorkspace) -> Checked:
    """What `hoptrace status --check` finds. It reads every store whole, so it can take minutes."""
    found = await Job(request, request.app.state.writers, lambda _: workspace.status(check=True)).result()
    checks = [Check(c["subject"], c["problem"] and _worded(request, c["problem"])) for c in found["checks"]]
    return Checked(ok=found["ok"], checks=checks)


def _worded(request: Request, message: str) -> str:
    is_page = PAGE_HEADER in request.headers
    return for_the_page(message, str(request.state.workspace.path)) if is_page else message
