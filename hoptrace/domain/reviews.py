"""The tables that a user gets: a review, and the result of a query."""

import os
from dataclasses import dataclass, field

from hoptrace.domain.citations import Citation
from hoptrace.domain.columns import CellValue, Column, Reading, Status
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.sheets import Sheet, file_content, save
from hoptrace.domain.usage import Usage


@dataclass(frozen=True, slots=True)
class ReviewCell:
    value: CellValue
    status: Status
    citations: list[Citation] = field(default_factory=list)
    reading: Reading | None = None
    note: str = ""  # why it is unsure or unread


@dataclass(frozen=True, slots=True)
class ReviewRow:
    document_id: str
    name: str
    cells: dict[str, ReviewCell]  # by the name of their column


@dataclass(frozen=True, slots=True)
class Review:
    columns: list[Column]
    rows: list[ReviewRow]
    usage: Usage = field(default_factory=Usage)
    stopped_at_limit: bool = False
    notes: list[str] = field(default_factory=list)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .xlsx, .csv, .tsv or .json, with each cell's status, quote and page."""
        save(path, self.content)

    def content(self, format: str) -> bytes:
        parts = ("", " status", " quote", " page")
        header = ["document", *(column.name + part for column in self.columns for part in parts)]
        rows = [
            [row.name, *(value for c in self.columns for value in _flat(row.cells[c.name]))]
            for row in self.rows
        ]
        notes = [
            [row.name, name, cell.note] for row in self.rows for name, cell in row.cells.items() if cell.note
        ]
        dates = frozenset(1 + len(parts) * at for at, c in enumerate(self.columns) if c.type == "date")
        sheets = [
            Sheet("Review", header, rows, dates),
            Sheet(
                "Columns",
                ["column", "question", "type"],
                [[c.name, c.question, c.kind] for c in self.columns],
            ),
            *([Sheet("Notes", ["document", "column", "note"], notes)] if notes else []),
        ]
        return file_content(format, sheets, self)


@dataclass(frozen=True, slots=True)
class ReviewEstimate:
    documents: int  # that were chosen
    to_read: int  # the others have all their cells
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # US dollars; None where no price is known

    def __str__(self) -> str:
        if not self.calls:
            return "It would read nothing with a chat model."
        cost = "" if self.cost is None else f" About ${self.cost:,.2f}."
        tokens = f"about {self.input_tokens:,} tokens in and {self.output_tokens:,} out"
        calls = f"{self.calls:,} call{'s' * (self.calls > 1)}"
        return f"Reading {self.to_read:,} of {self.documents:,} documents takes {calls}, with {tokens}.{cost}"


@dataclass(frozen=True, slots=True)
class ResultTable:
    title: str
    columns: list[str]
    rows: list[Row]
    citations: list[list[Citation]]  # of each row

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .xlsx, .csv, .tsv or .json, with each row's quotes."""
        save(path, self.content)

    def content(self, format: str) -> bytes:
        rows = [
            [*row.values(), "\n".join(dict.fromkeys(c.name for c in cited)), *_quoted(cited)]
            for row, cited in zip(self.rows, self.citations, strict=True)
        ]
        sheets = [Sheet("Result", [*self.columns, "source", "quote", "page"], rows)]
        return file_content(format, [*sheets, Sheet("Query", ["query"], [[self.title]])], self)


@dataclass(frozen=True, slots=True)
class SqlTable:
    name: str
    document_id: str | None  # None for `review`, which has a row for each document
    columns: list[str]
    row_count: int
    types: list[str] = field(default_factory=list)  # of each column
    caption: str = ""
    page: int | None = None


def _flat(cell: ReviewCell) -> list[Json]:
    status = f"{cell.status} (corrected)" if cell.reading == "corrected" else cell.status
    return [cell.value, status, *_quoted(cell.citations)]


def _quoted(citations: list[Citation]) -> list[Json]:
    pages = list(dict.fromkeys(citation.page for citation in citations if citation.page))
    quotes = "\n".join(" ".join(citation.quote.split()) for citation in citations)
    return [quotes, pages[0] if len(pages) == 1 else ", ".join(map(str, pages))]
