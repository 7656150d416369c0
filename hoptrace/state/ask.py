"""The state of the ask graph."""

from typing import Annotated, Any, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict  # on Python 3.11, Studio gets no schema from the one in typing

from hoptrace.domain.answers import Answer, Effort, Mode, Scope
from hoptrace.domain.drafts import Claim, Draft, LastAnswer, StepAnswer, Verdict
from hoptrace.domain.filters import Filter
from hoptrace.domain.moves import Finding, Ids, Move
from hoptrace.domain.plans import Turn
from hoptrace.domain.usage import Usage
from hoptrace.state.channels import Last, Sum


class AskInput(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]
    mode: NotRequired[Mode | None]
    effort: NotRequired[Effort | None]
    scope: NotRequired[Scope | None]
    as_of: NotRequired[str | None]
    documents: NotRequired[list[str] | None]  # ids, paths, folders or globs
    where: NotRequired[dict[str, Any] | None]  # metadata
    instructions: NotRequired[str | None]  # on tone, language or form
    follows: NotRequired[bool | None]  # False hides the earlier turns from this question


class AskOutput(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]
    answer: Annotated[Answer, Last]


class AskState(AskInput):
    """All but `messages` and `last_answer` is set afresh for each question."""

    answer: Annotated[Answer, Last]
    last_answer: Annotated[LastAnswer | None, Last]
    started: float  # seconds since the epoch
    removals: int  # how many the workspace had seen by then
    history: Annotated[list[Turn], Last]
    question: str
    filter: Annotated[Filter | None, Last]
    round: int
    moves: Annotated[list[Move], Last]  # of this round
    findings: Annotated[list[Finding], Sum]
    step_answers: Annotated[list[StepAnswer], Sum]
    ids: Annotated[Ids, Last]
    kept: list[str]  # the passages and results that a draft has cited, by key
    standing: Annotated[list[Claim], Last]  # the claims of the last draft
    fallen: list[str]  # every claim that the verifier took out, with the reason
    rewrites: int
    draft: Annotated[Draft, Last]
    verdict: Annotated[Verdict, Last]
    usage: Annotated[Usage, Sum]


class MoveState(AskState):
    """What a tool's node, or the answerer of one step, is sent."""

    number: int  # of its move
    is_first_look: bool
    is_repeat: bool
