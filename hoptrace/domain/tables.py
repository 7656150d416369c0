"""One model of a table, for every file format."""

from dataclasses import dataclass
from typing import TypeAlias

Value: TypeAlias = int | float | str | None


@dataclass(frozen=True, slots=True)
class Cell:
    text: str  # as it is shown
    value: Value = None  # a number, or a date as ISO text; None for a cell that is only text


@dataclass(frozen=True, slots=True)
class TableRow:
    """`start` and `end` are offsets into the document's text."""

    start: int
    end: int
    cells: tuple[Cell, ...]  # one for each column
    label: str = ""  # what the row is about, with the group of rows that it stands in


@dataclass(frozen=True, slots=True)
class Table:
    caption: str  # with its units, where they are stated
    columns: tuple[str, ...]  # each one's whole header; empty where it has none
    rows: tuple[TableRow, ...]
