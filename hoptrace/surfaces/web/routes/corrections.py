"""An entity's facts and mentions, and corrections to them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel

from hoptrace.domain.corrections import Correction
from hoptrace.domain.facts import Mention, NamedFact
from hoptrace.surfaces.web.access import CallersWorkspace

router = APIRouter(prefix="/api", tags=["corrections"])
Name = Annotated[str, Query(max_length=1000, description="An entity's name or id.")]


class Retraction(BaseModel):
    kind: Literal["retract"]
    fact: str
    reason: str = ""


class Addition(BaseModel):
    kind: Literal["add"]
    subject: str
    relation: str
    object: str
    valid_from: str | None = None
    valid_to: str | None = None
    reason: str = ""


class Merger(BaseModel):
    kind: Literal["merge"]
    first: str
    second: str
    reason: str = ""


class Split(BaseModel):
    kind: Literal["split"]
    entity: str
    mentions: list[str]
    reason: str = ""


@router.get("/facts")
def facts(workspace: CallersWorkspace, entity: Name) -> list[NamedFact]:
    """Each with its valid time and its quotes."""
    return workspace.facts(entity)


@router.get("/mentions")
def mentions(workspace: CallersWorkspace, entity: Name) -> list[Mention]:
    return workspace.mentions(entity)


@router.get("/corrections")
def standing(workspace: CallersWorkspace) -> list[Correction]:
    return workspace.corrections()


@router.post("/corrections")
def correct(
    workspace: CallersWorkspace,
    body: Annotated[Retraction | Addition | Merger | Split, Body(discriminator="kind")],
) -> Correction:
    """Retracts or adds a fact, merges two entities, or splits mentions off one."""
    match body:
        case Retraction():
            return workspace.retract(body.fact, reason=body.reason)
        case Addition():
            return workspace.add_fact(**body.model_dump(exclude={"kind"}))
        case Merger():
            return workspace.merge(body.first, body.second, reason=body.reason)
        case Split():
            return workspace.split(body.entity, body.mentions, reason=body.reason)


@router.delete("/corrections/{id}", status_code=204)
def undo(workspace: CallersWorkspace, id: str) -> None:
    workspace.undo_correction(id)
