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
from hoptrace.state.edits import added, replaced


class AskInput(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]
    mode: NotRequired[Mode | None]
    effort: NotRequired[Effort | None]
    scope: NotRequired[Scope | None]
    as_of: NotRequired[str | None]
    documents: NotRequired[list[str] | None]  # ids, paths, folders or globs
    where: NotRequired[dict[str, Any] | None]  # metadata
    instructions: NotRequired[str | None]  # on tone, language or form


class AskOutput(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]
    answer: Answer


class Gathered(TypedDict):
    findings: Annotated[list[Finding], added(list[Finding])]
    usage: Annotated[Usage, added(Usage)]


class AskState(AskInput, Gathered):
    """All but `messages` is set afresh for each question."""

    answer: Answer
    started: float  # seconds since the epoch
    removals: int  # how many the workspace had seen by then
    history: Annotated[list[Turn], replaced(list[Turn])]
    question: str
    intent: Annotated[Intent, replaced(Intent)]
    filter: Annotated[Filter | None, replaced(Filter)]
    round: int
    moves: Annotated[list[Move], replaced(list[Move])]  # of this round
    kept: list[str]  # ids of the passages that a draft has cited
    standing: list[str]  # the claims of the last draft
    fallen: list[str]  # every claim that the verifier took out, with the reason
    rewrites: int
    draft: Annotated[Draft, replaced(Draft)]
    verdict: Annotated[Verdict, replaced(Verdict)]


class RetrievalTask(TypedDict):
    move: Move
    is_needed: bool  # another move waits for its answer
    effort: Effort | None
    scope: Scope | None
    round: int
    as_of: str | None
    filter: Filter | None


class RetrievalState(RetrievalTask, Gathered):
    passage_ids: list[str]
    chain: Chain | None
    steps: list[Step]
    sweep: Sweep | None
    note: str
    focus: str
    draft: Draft | None
    summaries: list[Summary]
    anchors: list[Anchor]
    results: list[Result]
    interface: Interface
    plans: list[Subplan]  # those still to run; the first is running
    plannings: int
    failures: list[str]
    hops: list[Hop]
    query: Query | None
    attempts: list[Attempt]
    last_try: Hop | None  # the rows of a query that ran, but found none or too many
