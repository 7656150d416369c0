"""The lines of a page, with their places and type."""

from dataclasses import dataclass, field
from typing import NamedTuple

from hoptrace.domain.tables import Cell

CELL_GAP = 0.75  # of the type size; a space is 0.25 to 0.6


class Piece(NamedTuple):
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class RuledTable:
    rows: list[list[Cell]]  # a merged cell is one object in each place that it covers
    edges: list[float]  # of its columns
    has_bold_top: bool
    indents: list[float]  # of each row, in type sizes

    def has_columns_of(self, other: "RuledTable") -> bool:
        """Facing pages may have different margins."""
        shifts = [own - theirs for own, theirs in zip(self.edges, other.edges, strict=False)]
        return len(self.edges) == len(other.edges) and max(shifts) - min(shifts) < 3


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    baseline: float  # grows upward
    size: float
    pieces: tuple[Piece, ...]
    is_bold: bool = False
    is_broken: bool = False  # ends in the middle of a word, or at its hyphen
    is_italic: bool = False
    is_sideways: bool = False
    rules_under: tuple[tuple[float, float], ...] = ()  # the left and right ends of each
    table: RuledTable | None = field(default=None, compare=False)  # if it stands for a whole one

    @property
    def is_row(self) -> bool:
        """Whether it ends in a figure that stands apart."""
        return len(self.pieces) > 1 and not any(map(str.isalpha, self.pieces[-1].text))
