"""An answer on its way: its claims, and what the agents make of them."""

from dataclasses import dataclass, field
from typing import Literal

from hoptrace.domain.documents import Span
from hoptrace.domain.moves import Finding, Ids, Move

Standing = Literal["supported", "disputed", "unverified", "unsourced"]
ClaimKind = Literal["stated", "calculated", "inferred", "layout", "rows"]


@dataclass(frozen=True, slots=True)
class CitedRows:
    result: str  # its key
    rows: tuple[int, ...] = ()  # their places in it; none means all


@dataclass(frozen=True, slots=True)
class CitedPart:
    """What the words of a claim before an offset rest on."""

    end: int
    spans: tuple[Span, ...] = ()
    results: tuple[CitedRows, ...] = ()


@dataclass(frozen=True, slots=True)
class Claim:
    """One of the kind `rows` leads in to the rows that it cites, which code then lists."""

    text: str
    spans: tuple[Span, ...] = ()
    results: tuple[CitedRows, ...] = ()
    standing: Standing = "supported"
    lead: str = ""  # what a quote stands for, such as its community
    kind: ClaimKind = "stated"
    calculations: tuple[str, ...] = ()  # the expressions whose values code wrote into its text
    columns: tuple[str, ...] = ()  # of the rows to list; none means all
    parts: tuple[CitedPart, ...] = ()


@dataclass(frozen=True, slots=True)
class Draft:
    """An answer before it is judged."""

    claims: tuple[Claim, ...] = ()
    short: str | None = None
    missing: str | None = None  # set where its writer found the evidence lacking
    quoted: bool = False  # its claims are the words of their spans
    marked: Span | None = None  # the likely words among them
    is_missing_written: bool = False  # by a model, and not yet checked
    is_greeting: bool = False  # the message asked nothing
    is_partial: bool = False  # it answers a part of the question, and `missing` names the rest
    moves: tuple[Move, ...] = ()  # what its writer wants done before it answers again
    question: str | None = None  # a follow-up, so that it stands alone
    fallen: tuple[str, ...] = ()  # each claim that the verifier took out, with the reason
    related: tuple[Span, ...] = ()  # near, and not claimed to answer
    notes: tuple[str, ...] = ()  # for the reader, after the answer
    shown: tuple[str, ...] = ()  # the passages and results that its writer saw in full
    signals: dict[str, float] = field(default_factory=dict)  # what its writer's confidence rests on


@dataclass(frozen=True, slots=True)
class StepAnswer:
    """The answer to a move that a later one waits for."""

    number: int
    draft: Draft


@dataclass(frozen=True, slots=True)
class Verdict:
    sufficient: bool
    missing: str | None = None
    moves: tuple[Move, ...] = ()
    is_missing_written: bool = False  # by a model, and not yet checked


@dataclass(frozen=True, slots=True)
class LastAnswer:
    """What a turn leaves for a follow-up."""

    claims: tuple[Claim, ...]
    findings: tuple[Finding, ...]  # only as far as the claims rest on them
    ids: Ids
    conditions: str  # the workspace's revision, the filter and the date; under others it may not hold
