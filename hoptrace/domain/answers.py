"""Answers, and their proof."""

from dataclasses import dataclass, field
from typing import Literal

from hoptrace.domain.chains import Chain
from hoptrace.domain.communities import Summary
from hoptrace.domain.documents import Metadata, Span
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.plans import AnswerType, SubQuestion
from hoptrace.domain.usage import Usage

Mode = Literal["reject", "open"]
Effort = Literal["fast", "auto", "deep"]
Scope = Literal["auto", "local", "global", "hybrid"]
Standing = Literal["supported", "disputed", "unverified"]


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


@dataclass(frozen=True, slots=True)
class Draft:
    """An answer before it is judged."""

    claims: tuple[Claim, ...] = ()
    short: str | None = None
    missing: str | None = None  # set where its writer found the evidence lacking
    follow_up: str | None = None
    doubted: bool = False  # the verifier removed or marked a claim
    quoted: bool = False  # its claims are the words of their spans
    is_greeting: bool = False  # the message asked nothing


@dataclass(frozen=True, slots=True)
class Finding:
    """What retrieval brought back for one sub-question."""

    part: SubQuestion  # with earlier answers filled in
    passage_ids: tuple[str, ...] = ()
    chain: Chain | None = None
    results: tuple[Result, ...] = ()
    draft: Draft | None = None  # its own answer, where another sub-question needs it
    round: int = 1
    summaries: tuple[Summary, ...] = ()
    as_of: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    sufficient: bool
    missing: str | None = None
    follow_up: str | None = None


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


def as_text(value: Json) -> str:
    """A cell as a person would write it. A node is its name."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        shown = {key: item for key, item in value.items() if key not in ("id", "_label")}
        return as_text(shown.get("name") or shown.get("title") or list(shown.values()))
    return ", ".join(map(as_text, value)) if isinstance(value, list) else str(value)
