"""The cells of one sheet, and what of them is shown, for every format of workbook."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hoptrace.domain.tables import Cell
from hoptrace.ingest.limits import MAX_CELLS, UnreadableFile
from hoptrace.ingest.marks import joined, struck_if
from hoptrace.ingest.notation import lowered, raised
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.sheet_tables import write_sheet
from hoptrace.ingest.symbol_fonts import in_font
from hoptrace.ingest.table_layout import BLANK

SHIFTS = {"superscript": raised, "subscript": lowered}


def as_shown(text: str, font: str | None, shift: str | None, is_struck: object) -> str:
    return struck_if(is_struck, SHIFTS.get(shift or "", str)(in_font(text, font)))


def in_look(cell: Cell, font: str | None, is_struck: object) -> Cell:
    """A struck figure has no value, so that no sum counts it."""
    text = joined([as_shown(cell.text, font if cell.value is None else None, None, is_struck)])
    return cell if text == cell.text else Cell(text)


@dataclass
class SheetGrid:
    """Rows and columns count from 0."""

    path: Path
    name: str
    rows: dict[int, list[Cell]] = field(default_factory=dict)
    width: int = 0
    bold_rows: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)  # rows, then columns

    def add_row(self, number: int, cells: Mapping[int, Cell]) -> None:
        if filled := {at: cell for at, cell in cells.items() if cell.text.strip()}:
            self.width = max(self.width, max(filled) + 1)
            if self.width * len(self.rows) > MAX_CELLS:
                raise UnreadableFile(
                    self.path, f"a sheet is over the limit of {MAX_CELLS:,} cells. Split it."
                )
            self.rows[number] = [filled.get(at, BLANK) for at in range(max(filled) + 1)]

    def shows(self, row: int, column: int) -> bool:
        return row not in self.hidden_rows and column not in self.hidden_columns

    def text_at(self, row: int, column: int) -> str:
        return "".join(cell.text for cell in self.rows.get(row, [])[column : column + 1])

    def write(self, outline: Outline, notes: Iterable[str]) -> None:
        """`notes` are its text boxes and comments."""
        notes = list(filter(None, notes))
        for row in self.rows.values():
            row += [BLANK] * (self.width - len(row))
        for numbers, columns in self.merged:
            self._merge(numbers, columns)
        if not self.hidden_rows.isdisjoint(self.rows):
            outline.left_out.add("hidden rows", self.name)
        hidden = {at for at in self.hidden_columns if at < self.width}
        if any(row[at].text for at in hidden for row in self.rows.values()):
            outline.left_out.add("hidden columns", self.name)
        shown, bold, skipped = [], set(), sorted(self.hidden_rows)
        for number, row in sorted(self.rows.items()):
            cells = [cell for at, cell in enumerate(row) if at not in hidden] if hidden else row
            if number not in self.hidden_rows and any(cell.text for cell in cells):
                place = number - bisect_left(skipped, number)  # a gap would start another table
                shown.append((place, cells))
                bold |= {place} if number in self.bold_rows else set()
        if notes or shown:
            outline.heading(self.name, 1)
        if shown:
            write_sheet(shown, outline, bold)
        outline.paragraphs(notes)

    def _merge(self, numbers: range, columns: range) -> None:
        left, end = columns.start, min(columns.stop, self.width)
        if numbers.start in self.rows and left < end:
            for number in numbers if len(numbers) < len(self.rows) else list(self.rows):
                if number in self.rows and number in numbers:
                    self.rows[number][left:end] = [self.rows[numbers.start][left]] * (end - left)
