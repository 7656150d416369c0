"""A column is a typed question that is put to each document. A cell is one document's answer."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from hoptrace.domain.documents import Span
from hoptrace.domain.hashing import content_id

ColumnType = Literal["text", "number", "date", "boolean", "choice", "list", "entity"]
Status = Literal["found", "absent", "not seen", "unsure", "unread"]
Reading = Literal["in part", "whole", "corrected"]  # each outranks those before it
CellValue: TypeAlias = bool | int | float | str | list[str] | None
Ranges: TypeAlias = tuple[tuple[int, int], ...]  # offsets into a document's text

# What a row has besides its cells.
ROW_FIELDS = ("document", "document_id", "document_date")
STATUS_SUFFIX = "_status"


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # empty, as `type` is None, until the schema expander has chosen one
    question: str
    type: ColumnType | None = None
    unit: str = ""
    choices: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # that a passage with the answer would use
    is_in_opening: bool = False
    key: str = ""  # columns with one key ask the same, and share their cells

    def __post_init__(self) -> None:
        for name in ("choices", "words"):  # a checkpoint gives tuples back as lists
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @property
    def kind(self) -> str:
        detail = (
            f" in {self.unit}" if self.unit else f" of {' | '.join(self.choices)}" if self.choices else ""
        )
        return f"{self.type or 'text'}{detail}"

    def own_key(self) -> str:
        return content_id(" ".join(self.question.casefold().split()), self.kind)


@dataclass(frozen=True, slots=True)
class StoredCell:
    status: Status = "unread"
    value: CellValue = None  # only a cell that is found has one
    spans: tuple[Span, ...] = ()
    reading: Reading | None = None
    note: str = ""
    stated: CellValue = None  # before it was reconciled with the column's other values
    reconciled: str = ""  # values with the same mark were compared with one another

    def plain(self, column: Column) -> CellValue:
        """As SQL and filters see it. If "no" were null, `NOT column` would drop those rows unnoticed."""
        return False if column.type == "boolean" and self.status in ("absent", "not seen") else self.value


@dataclass(frozen=True, slots=True)
class Portion:
    """What is to be read of one document: each window in a call."""

    document_id: str
    text_key: str  # of the text that the offsets are in
    columns: tuple[Column, ...]
    windows: tuple[Ranges, ...]
    is_whole: bool
    size: int = 0  # in cautious tokens


@dataclass(frozen=True, slots=True)
class Window:
    """Some of a document, as the extractor sees it."""

    document_id: str
    text: str  # with its sentences numbered from 1
    sentences: tuple[Span, ...]
    quotes: tuple[str, ...]  # each one's words, and the headings above it
