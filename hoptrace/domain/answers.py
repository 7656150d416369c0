"""Answers, and their proof."""

from dataclasses import dataclass, field
from typing import Literal

from hoptrace.domain.chains import Chain, Step
from hoptrace.domain.communities import Summary
from hoptrace.domain.documents import Metadata, Span
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.plans import AnswerType, Move
from hoptrace.domain.usage import Usage

Mode = Literal["reject", "open"]
Effort = Literal["fast", "auto", "deep"]
Scope = Literal["auto", "local", "global", "hybrid"]
Standing = Literal["supported", "disputed", "unverified", "unsourced"]
ClaimKind = Literal["stated", "calculated", "inferred", "layout"]


@dataclass(frozen=True, slots=True)
class Citation:
    """`quote` is the document's `text[start:end]`."""

    document_id: str
    quote: str
    start: int
    end: int
    page: int | None = None
    source: str = ""  # the file
    line: int | None = None
    title: str = ""
    name: str = ""  # tells its document from all others
    metadata: Metadata = field(default_factory=dict, hash=False)
    heading: str = ""  # the headings, and the table's header, that it stands under
    date: str | None = None  # of its document


@dataclass(frozen=True, slots=True)
class Attempt:
    """A query that had to be repaired."""

    cypher: str
    problem: str


@dataclass(frozen=True, slots=True)
class Hop:
    description: str
    cypher: str
    parameters: dict[str, Json]
    rows: list[Row]
    capped: bool = False  # there were more rows than the cap
    repairs: list[Attempt] = field(default_factory=list)
    move: str = "query"  # or search, read, sweep, calculate or survey


@dataclass(frozen=True, slots=True)
class Result:
    """The hops of one subplan or route. The last one's rows hold what it found."""

    hops: tuple[Hop, ...]
    answer_type: AnswerType | None = None  # None where the rows are only context
    answer_column: str | None = None

    def values(self) -> list[str]:
        cells = (row.get(self.answer_column or next(iter(row))) for row in self.hops[-1].rows)
        items = (item for cell in cells for item in (cell if isinstance(cell, list) else [cell]))
        return list(dict.fromkeys(as_text(item) for item in items if item is not None))


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    spans: tuple[Span, ...] = ()
    results: tuple[int, ...] = ()  # places in the evidence's results
    standing: Standing = "supported"
    lead: str = ""  # what a quote stands for, such as its community
    kind: ClaimKind = "stated"
    calculation: str | None = None  # an expression over what it cites


@dataclass(frozen=True, slots=True)
class Draft:
    """An answer before it is judged."""

    claims: tuple[Claim, ...] = ()
    short: str | None = None
    missing: str | None = None  # set where its writer found the evidence lacking
    quoted: bool = False  # its claims are the words of their spans
    is_greeting: bool = False  # the message asked nothing
    is_partial: bool = False  # it answers a part of the question, and `missing` names the rest
    moves: tuple[Move, ...] = ()  # what its writer wants done before it answers again
    question: str | None = None  # a follow-up, so that it stands alone
    fallen: tuple[str, ...] = ()  # each claim that the verifier took out, with the reason
    related: tuple[Span, ...] = ()  # near, and not claimed to answer
    notes: tuple[str, ...] = ()  # for the reader, after the answer
    signals: dict[str, float] = field(default_factory=dict)  # what a stand-in's confidence rests on


@dataclass(frozen=True, slots=True)
class Coverage:
    """How many documents a sweep chose, read, and found to match."""

    chosen: int
    read: int
    matching: int
    unsure: int = 0
    in_part: int = 0  # of those read: too long, so only their likeliest passages were
    unread: list[str] = field(default_factory=list)  # their names

    def __str__(self) -> str:
        said = f"{self.read} checked" if self.read == self.chosen else f"{self.read} of {self.chosen} checked"
        said += f", {self.matching} {'has' if self.matching == 1 else 'have'} it"
        said += f", {self.unsure} unsure." if self.unsure else "."
        if self.in_part:
            said += f" Of {self.in_part} long ones, only the likeliest passages were read."
        more = f" and {len(self.unread) - 10} more" if self.unread[10:] else ""
        return said + (f" Not read: {', '.join(self.unread[:10])}{more}." if self.unread else "")


@dataclass(frozen=True, slots=True)
class SweptDocument:
    document_id: str
    name: str
    verdict: Literal["found", "not found", "unsure"]
    note: str = ""
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Sweep:
    coverage: Coverage
    documents: tuple[SweptDocument, ...]


@dataclass(frozen=True, slots=True)
class Finding:
    """What retrieval brought back for one move."""

    move: Move  # with earlier answers filled in
    passage_ids: tuple[str, ...] = ()
    chain: Chain | None = None
    results: tuple[Result, ...] = ()
    draft: Draft | None = None  # its own answer, where another sub-question needs it
    round: int = 1
    summaries: tuple[Summary, ...] = ()
    as_of: str | None = None
    steps: tuple[Step, ...] = ()  # what led the search to each passage
    sweep: Sweep | None = None
    note: str = ""  # what its agent must know, such as why it failed
    focus: str = ""  # the question without the clauses that only name a document


@dataclass(frozen=True, slots=True)
class Verdict:
    sufficient: bool
    missing: str | None = None
    moves: tuple[Move, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    short: str | None = None
    abstained: bool = False
    citations: list[Citation] = field(default_factory=list)
    witness: list[Hop] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    question: str = ""  # as it was understood
    missing: str | None = None
    route: str = ""
    related: list[Citation] = field(default_factory=list)  # near passages, not claimed to answer
    coverage: Coverage | None = None
    quoted: bool = False  # it says nothing but its quotes, and its short form
    notes: list[str] = field(default_factory=list)  # the last paragraphs of `text`: remarks on the answer


def as_text(value: Json) -> str:
    """A cell as a person would write it. A node is its name."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        shown = {key: item for key, item in value.items() if key not in ("id", "_label")}
        return as_text(shown.get("name") or shown.get("title") or list(shown.values()) or value.get("id", ""))
    return ", ".join(map(as_text, value)) if isinstance(value, list) else str(value)
