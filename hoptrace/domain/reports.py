"""What a run tells its caller."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hoptrace.domain.citations import Citation
from hoptrace.domain.documents import Failure
from hoptrace.domain.usage import Usage


@dataclass(frozen=True, slots=True)
class Progress:
    """An event on a graph's `custom` stream."""

    step: str
    done: int = 0
    total: int = 0
    detail: str = ""


DRAFT = "draft"  # the step whose detail is the answer so far, not yet verified
RETRY, RATE_LIMIT = "retry", "rate_limit"  # the steps in which a call to a model waits
OnProgress = Callable[[Progress], None]


def ignore_progress(_: Progress) -> None:
    """For work whose progress no one watches."""


@dataclass(frozen=True, slots=True)
class IndexReport:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0  # new ones
    embedded: int = 0  # new passages whose text had no vector yet
    failures: tuple[Failure, ...] = ()
    usage: Usage = field(default_factory=Usage)
    extracted: int = 0  # passages that this run took typed facts from
    pending: int = 0  # passages that the next run will extract
    stopped_at_limit: bool = False
    waiting_types: tuple[str, ...] = ()  # for the user's approval
    # Of the whole typed graph, where a chat model is named.
    entities: int = 0
    facts: int = 0
    dropped: dict[str, int] = field(default_factory=dict)  # items of the model's replies, by reason
    remarks: tuple[Failure, ...] = ()  # what was left out of documents that were read, such as hidden sheets


@dataclass(frozen=True, slots=True)
class RemoveReport:
    documents: tuple[str, ...]  # their ids
    imports: tuple[str, ...]  # imported files
    purged: bool


@dataclass(frozen=True, slots=True)
class RebuildReport:
    embedder: str
    embedded: int  # passages; none unless the embedder changed
    set_aside: str | None = None  # where a damaged file of threads now is


@dataclass(frozen=True, slots=True)
class Thread:
    name: str
    updated: str  # ISO 8601, in UTC
    title: str  # empty until a question on it is answered


@dataclass(frozen=True, slots=True)
class Estimate:
    """What indexing would likely cost."""

    documents: int
    passages: int  # those that the extractor would read
    calls: int
    input_tokens: int
    output_tokens: int
    cache_hits: int
    cost: float | None  # US dollars; None where no price is known
    failures: tuple[Failure, ...] = ()
    remarks: tuple[Failure, ...] = ()


@dataclass(frozen=True, slots=True)
class ImportReport:
    facts: int
    nodes: int
    relationships: int
    renamed: dict[str, str]  # labels, types and properties whose names were taken


@dataclass(frozen=True, slots=True)
class AttachReport:
    database: str
    labels: dict[str, int]  # with their counts
    relationships: dict[str, int]  # by pattern; estimated where a type joins several pairs of labels
    properties: dict[str, dict[str, str]]  # of each label, with their types


@dataclass(frozen=True, slots=True)
class Check:
    subject: str
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Replay:
    holds: bool
    checks: tuple[Check, ...]


@dataclass(frozen=True, slots=True)
class Found:
    total: int  # occurrences
    searched: int  # documents
    matches: list[Citation]  # a line for each occurrence
    counts: dict[str, int]  # by the id of each document that has any
    unread_pages: dict[str, list[int]]  # scans, which could not be searched
    capped: bool  # there are more occurrences than `matches` holds
