"""The knowledge tree, as it is stored and shown."""

from dataclasses import dataclass, field

from hoptrace.domain.documents import Span


@dataclass(frozen=True, slots=True)
class Point:
    """A sentence or a fact that a summary draws on."""

    text: str
    span: Span | None = None  # None for an imported triple with no provenance
    passage_id: str | None = None
    fact_id: str | None = None


@dataclass(frozen=True, slots=True)
class Summary:
    name: str
    themes: tuple[str, ...]
    text: str
    points: tuple[Point, ...]  # those that it rests on


@dataclass(frozen=True, slots=True)
class Community:
    id: str
    parent: str | None
    depth: int  # 0 for the root
    size: int  # members, its descendants' included
    keywords: tuple[str, ...]
    name: str  # its summary's, or else its first keywords


@dataclass(frozen=True, slots=True)
class Brief:
    """What the summarizer is shown of one community."""

    keywords: tuple[str, ...]
    themes: tuple[str, ...]  # words that its passages use far more than the rest do
    parts: tuple[str, ...]  # what its children are about
    points: tuple[Point, ...]


@dataclass(frozen=True, slots=True)
class OpenCommunity:
    community: Community
    summary: Summary
    children: list[Community] = field(default_factory=list)
    members: list[str] = field(default_factory=list)  # of a leaf, the most central first
    may_be_written: bool = False  # its summary is only quotes, and a chat model could write one
