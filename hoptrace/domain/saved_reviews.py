"""A review as the page keeps it and draws it."""

from dataclasses import dataclass, field

from hoptrace.domain.columns import CellValue, ColumnType, Reading, Status
from hoptrace.domain.conversations import Choice


@dataclass(frozen=True, slots=True)
class AskedColumn:
    name: str
    question: str
    type: ColumnType | None = None
    unit: str = ""
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class SavedReview:
    name: str
    choice: Choice
    columns: list[AskedColumn] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class GridRow:
    document_id: str
    name: str
    cells: list[tuple[CellValue, Status, Reading | None]]


@dataclass(frozen=True, slots=True)
class ReviewGrid:
    """Without quotes, so that 20,000 cells are quick to send."""

    review: SavedReview
    names: dict[str, str]  # of the choice's documents and folders
    typed: list[AskedColumn]  # its columns, with the types that the schema expander chose
    rows: list[GridRow]
