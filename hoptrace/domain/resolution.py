"""The steps from mentions to entities, and from statements to facts."""

from dataclasses import dataclass

Marks = tuple[tuple[str, str], ...]
# Starts the name of a mark by which one passage tells namesakes apart. The rest is that passage's own.
WHICH = "which:"
UNTOLD = ("which", "")  # the mark of a name that has such namesakes, where nothing tells which it is
SHORT_FORM, SHORT_NAME = "short form", "short name"  # reasons for a pair: within documents, and across them


def which_of(marks: Marks) -> str | None:
    """What tells it from its namesakes; empty if nothing does, and None if it has none."""
    return next((value for name, value in marks if name.startswith(WHICH)), "" if UNTOLD in marks else None)


@dataclass(frozen=True, slots=True)
class StoredMention:
    id: str
    spelling: str  # the id of this name and type in this document: what a user can split off
    document_id: str
    name: str
    key: str
    type: str
    aliases: tuple[str, ...]
    marks: Marks
    kept_apart: bool
    sense: str | None


@dataclass(frozen=True, slots=True)
class Sense:
    """The mentions that rules alone make one: an equal name and type, and no conflicting attribute."""

    id: str
    key: str
    name: str
    type: str
    mentions: int
    spellings: tuple[str, ...]
    aliases: tuple[str, ...]
    marks: Marks
    documents: tuple[str, ...]
    claims: tuple[str, ...]  # the keys of its aliases
    kept_apart: bool = False  # a user split it from its namesakes


@dataclass(frozen=True, slots=True)
class Pair:
    """Two senses that may be one entity; `first` is the lower id."""

    first: str
    second: str
    reason: str
    by_rule: bool = False


@dataclass(frozen=True, slots=True)
class Sighting:
    """A sense, with a sentence that shows it."""

    name: str
    type: str
    document_id: str
    context: str
    which: str | None = None


@dataclass(frozen=True, slots=True)
class Doubt:
    pair: Pair
    first: Sighting
    second: Sighting


@dataclass(frozen=True, slots=True)
class StoredStatement:
    """A statement whose ends are entity ids."""

    number: int  # below 0 for one that a user added
    subject: str
    subject_type: str
    relation: str
    object: str | None
    object_type: str | None
    value: str | None
    confidence: float
    valid_from: str | None
    valid_to: str | None
    subject_role: str | None
    object_role: str | None
    document_date: str | None
