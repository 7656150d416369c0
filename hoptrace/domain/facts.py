"""The typed graph."""

from dataclasses import dataclass, field

from hoptrace.domain.citations import Citation
from hoptrace.domain.documents import Span

NOW = "now"  # as a statement's start or end: the date of its document
ENDED = "(ended)"  # the end of a fact whose document has no date. It sorts before every date


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    name: str
    type: str  # empty for an imported entity
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Fact:
    """Joins two entities by id, or gives one an attribute: exactly one of `object` and `value` is set."""

    id: str
    subject: str
    relation: str
    object: str | None
    value: str | None
    confidence: float
    valid_from: str | None = None  # an ISO year, month or day
    valid_to: str | None = None
    subject_role: str | None = None
    object_role: str | None = None
    outside_schema: bool = False


@dataclass(frozen=True, slots=True)
class FactSource:
    """Where a fact is stated. For an imported fact it is a whole passage of the document named."""

    span: Span
    passage_id: str
    quote: str


@dataclass(frozen=True, slots=True)
class Filters:
    """What the graph shows of all that was extracted. Changing them costs no call."""

    min_confidence: float = 0.7
    min_mentions: int = 1
    drop_isolated: bool = False


@dataclass(frozen=True, slots=True)
class Merge:
    id: str
    name: str
    into: str
    type: str
    reason: str
    documents: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NamedFact:
    """A fact as a person reads it."""

    id: str
    subject: str
    relation: str
    object: str  # a name, or an attribute's value
    valid_from: str | None
    valid_to: str | None
    known_from: str | None  # where it has no start: the date of the first document that states it
    outside_schema: bool
    subject_id: str
    object_id: str | None
    citations: list[Citation] = field(default_factory=list)

    def holds_on(self, day: str) -> bool:
        return (self.valid_from or self.known_from or "") <= day < (self.valid_to or "9999-99")

    @property
    def time(self) -> str:
        start = (
            f"from {self.valid_from}" if self.valid_from else self.known_from and f"as of {self.known_from}"
        )
        end = self.valid_to and ("ended" if self.valid_to == ENDED else f"until {self.valid_to}")
        return ", ".join(filter(None, (start, end)))


@dataclass(frozen=True, slots=True)
class Mention:
    """One passage's use of a name."""

    id: str  # it outlasts edits to other sentences, and a move of the folder
    name: str
    type: str
    entity: str | None  # its id
    document_id: str
    quote: str


@dataclass(frozen=True, slots=True)
class DroppedItem:
    """Something that the extractor gave, and that the graph does not hold."""

    document_id: str
    item: str
    reason: str
