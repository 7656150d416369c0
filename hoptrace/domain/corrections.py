"""What a person has said of the typed graph, which overrules what was extracted or imported."""

from dataclasses import dataclass
from typing import Literal

CorrectionKind = Literal["retract", "add", "merge", "split"]


@dataclass(frozen=True, slots=True)
class Referent:
    """Points at an entity without its id, which changes as documents come and go."""

    name: str
    key: str
    type: str = ""  # empty for one that was imported or added
    mention: str = ""  # one of its mentions, which tells it from namesakes
    has_namesakes: bool = False  # so it is nobody once that mention is gone


@dataclass(frozen=True, slots=True)
class Ruling:
    """What a correction does. A fact's ends are its subject, and its object unless it has a value."""

    kind: CorrectionKind
    ends: tuple[Referent, ...]
    relation: str = ""
    value: str | None = None
    # The valid time of an added fact. A retraction covers statements of these times, both included.
    start: str | None = None
    end: str | None = None
    undone_merge: str = ""  # the id that `undo_merge` was given


@dataclass(frozen=True, slots=True)
class Correction:
    id: str
    kind: CorrectionKind
    summary: str
    reason: str
    made_at: str  # in UTC
    names: tuple[str, ...]  # of the entities that it bears on

    def __str__(self) -> str:
        return f"Corrected on {self.made_at[:10]}: {self.summary}" + (
            f" ({self.reason})." if self.reason else "."
        )
