"""The workspace's status."""

from typing import Any

from fastapi import APIRouter

from hoptrace.api import views
from hoptrace.surfaces.web.access import CallersWorkspace

router = APIRouter(prefix="/api", tags=["status"])


@router.get("/status")
def status(workspace: CallersWorkspace) -> dict[str, Any]:
    """What `hoptrace status --json` prints, and the chat model's name."""
    return {"model": views(workspace).model, **workspace.status()}
