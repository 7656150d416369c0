"""Answers, and their proof."""

from dataclasses import dataclass, field
from typing import Literal

from hoptrace.domain.citations import Citation
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.reviews import ResultTable, Review
from hoptrace.domain.usage import Usage

MOST_NAMED = 5  # documents, in a note

Mode = Literal["reject", "open"]
Effort = Literal["fast", "auto", "deep"]
Scope = Literal["auto", "local", "global", "hybrid"]


@dataclass(frozen=True, slots=True)
class Attempt:
    """A query that had to be repaired."""

    cypher: str
    problem: str


@dataclass(frozen=True, slots=True)
class Hop:
    description: str
    cypher: str  # empty where its tool runs it again, from `parameters`
    parameters: dict[str, Json]
    rows: list[Row]
    capped: bool = False  # there were more rows than the cap
    repairs: list[Attempt] = field(default_factory=list)
    move: str = "query"  # the name of its tool


@dataclass(frozen=True, slots=True)
class Coverage:
    """For one column of a review: how many documents were chosen, read, and found to have it."""

    chosen: int
    read: int
    matching: int
    unsure: int = 0
    in_part: int = 0  # of those read: only their likeliest passages were
    # By name.
    unread: list[str] = field(default_factory=list)
    not_seen: list[str] = field(default_factory=list)  # read in part, so they may have it elsewhere
    in_doubt: list[str] = field(default_factory=list)  # the unsure ones

    def counts(self) -> str:
        said = f"{self.read} checked" if self.read == self.chosen else f"{self.read} of {self.chosen} checked"
        said += f", {self.matching} {'has' if self.matching == 1 else 'have'} it"
        said += f", {self.unsure} unsure." if self.unsure else "."
        if self.in_part:
            said += f" {self.in_part} {'was' if self.in_part == 1 else 'were'} read only in part."
            said += f" It was not seen in {len(self.not_seen)} of those, which may have it elsewhere." * bool(
                self.not_seen
            )
        return said

    def __str__(self) -> str:
        few = [] if self.not_seen[MOST_NAMED:] else self.not_seen  # the answer's table has them all
        groups = {"Not seen": few, "Unsure": self.in_doubt, "Not read": self.unread}
        return " ".join([self.counts(), *(f"{what}: {_some(own)}." for what, own in groups.items() if own)])


def _some(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (
        f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
    )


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
    route: str = ""  # the tools that served it, joined by "+"
    related: list[Citation] = field(default_factory=list)  # near passages, not claimed to answer
    coverage: Coverage | None = None
    quoted: bool = False  # it says nothing but its quotes, in which `short` is marked
    notes: list[str] = field(default_factory=list)  # the last paragraphs of `text`: remarks on the answer
    tables: list[Review | ResultTable] = field(default_factory=list)  # that it rests on
    filter: str = ""  # the documents that it could use, in words; empty means all
    as_of: str | None = None


def as_text(value: Json) -> str:
    """A cell as a person would write it. A node is its name."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        shown = {key: item for key, item in value.items() if key not in ("id", "_label")}
        return as_text(shown.get("name") or shown.get("title") or list(shown.values()) or value.get("id", ""))
    return ", ".join(map(as_text, value)) if isinstance(value, list) else str(value)
