"""The state of the ask graph, and of the subgraph that makes one move."""

from typing import Annotated, Any, NotRequired

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages
from typing_extensions import TypedDict  # on Python 3.11, Studio gets no schema from the one in typing

from hoptrace.domain.answers import (
    Answer,
    Attempt,
    Draft,
    Effort,
    Finding,
    Hop,
    Mode,
    Result,
    Scope,
    Sweep,
    Verdict,
)
from hoptrace.domain.chains import Chain, Step
from hoptrace.domain.communities import Summary
from hoptrace.domain.filters import Filter
from hoptrace.domain.plans import Anchor, Intent, Interface, Move, Query, Subplan, Turn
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


class Gathered(TypedDict):
    findings: Annotated[list[Finding], Sum]
    usage: Annotated[Usage, Sum]


class AskState(AskInput, Gathered):
    """All but `messages` is set afresh for each question."""

    answer: Annotated[Answer, Last]
    started: float  # seconds since the epoch
    removals: int  # how many the workspace had seen by then
    history: Annotated[list[Turn], Last]
    question: str
    intent: Annotated[Intent, Last]
    filter: Annotated[Filter | None, Last]
    round: int
    moves: Annotated[list[Move], Last]  # of this round
    kept: list[str]  # ids of the passages that a draft has cited
    standing: list[str]  # the claims of the last draft
    fallen: list[str]  # every claim that the verifier took out, with the reason
    rewrites: int
    draft: Annotated[Draft, Last]
    verdict: Annotated[Verdict, Last]


class RetrievalTask(TypedDict):
    move: Annotated[Move, Last]
    is_needed: bool  # another move waits for its answer
    effort: Effort | None
    scope: Scope | None
    round: int
    as_of: str | None
    filter: Annotated[Filter | None, Last]


class RetrievalState(RetrievalTask, Gathered):
    passage_ids: list[str]
    chain: Annotated[Chain | None, Last]
    steps: Annotated[list[Step], Last]
    sweep: Annotated[Sweep | None, Last]
    note: str
    focus: str
    draft: Annotated[Draft | None, Last]
    summaries: Annotated[list[Summary], Last]
    anchors: Annotated[list[Anchor], Last]
    results: Annotated[list[Result], Last]
    interface: Annotated[Interface, Last]
    plans: Annotated[list[Subplan], Last]  # those still to run; the first is running
    plannings: int
    failures: list[str]
    hops: Annotated[list[Hop], Last]
    query: Annotated[Query | None, Last]
    attempts: Annotated[list[Attempt], Last]
    last_try: Annotated[Hop | None, Last]  # the rows of a query that ran, but found none or too many
