"""Sources, and places in them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from hoptrace.domain.tables import Table

Metadata: TypeAlias = Mapping[str, Any]  # the values are JSON

QUOTED_MAIL = "Quoted mail of"  # opens the heading of an earlier mail that a mail quotes


@dataclass(frozen=True, slots=True)
class Span:
    """Character offsets into a document's text; `end` is excluded."""

    document_id: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Section:
    """A stretch of a document that runs from `start` to the next section. No passage crosses one."""

    start: int
    headings: tuple[str, ...] = ()  # outermost first
    table_header: str = ""  # of a table: its caption and units, and its header unless its rows repeat that


@dataclass(frozen=True, slots=True)
class Heading:
    """Where a section of the outline starts. One with no title only ends the section of its level."""

    title: str
    level: int  # lower for the outer; levels may be skipped
    start: int


@dataclass(frozen=True, slots=True)
class Original:
    """The file that a document was read from."""

    name: str
    digest: str
    content: bytes | None = field(default=None, repr=False)  # of an upload; any other stays where it is


@dataclass(frozen=True, slots=True)
class Document:
    """A source. In `text`, lines end in a bare line feed and a blank line ends a paragraph."""

    id: str
    text: str
    title: str = ""  # only a title that the source itself states
    source: str = ""  # the file that it came from
    line: int | None = None  # the line of `source` at which `text` starts, where lines correspond
    is_record: bool = False  # one of several in its file, so all of its text is on `line`
    page_starts: tuple[int, ...] = ()  # the offset at which each page or slide starts
    sections: tuple[Section, ...] = ()
    date: str | None = None  # ISO year, month or day, where the source states one
    tables: tuple[Table, ...] = ()
    metadata: Metadata = field(default_factory=dict, hash=False)
    original: Original | None = field(default=None, compare=False)
    left_out: tuple[str, ...] = field(default=(), compare=False)  # what the source holds and `text` lacks
    headings: tuple[Heading, ...] = ()  # where there are none, the outline is made from `sections`
    unread_pages: tuple[int, ...] = ()  # scans that could not be read, from 1
    printed_pages: tuple[str, ...] = ()  # the number that each page bears; empty where that is its place


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a document, sized for the embedder. `text` is the document's `text[start:end]`."""

    document_id: str
    text: str
    start: int
    end: int
    page: int | None = None
    score: float = 0.0
    id: str = ""
    heading: str = ""  # the title, headings and table header that it stands under
    metadata: Metadata = field(default_factory=dict, hash=False)  # its document's


@dataclass(frozen=True, slots=True)
class Failure:
    """A file, record or passage that was left out, and why."""

    source: str
    reason: str
    way_out: str = ""  # the end of `reason`, where it names a command or a setting
