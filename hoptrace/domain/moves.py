"""A move is one call of a tool. These are what it is asked, and what it brings back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from hoptrace.domain.answers import Coverage, Hop, as_text
from hoptrace.domain.chains import Step
from hoptrace.domain.columns import Column
from hoptrace.domain.communities import Summary
from hoptrace.domain.documents import Span
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.hashing import content_id
from hoptrace.domain.plans import AnswerType


@dataclass(frozen=True, slots=True)
class Move:
    tool: str
    arguments: dict[str, Json] = field(default_factory=dict)
    needs: tuple[int, ...] = ()  # "#2" in an argument stands for the answer to the second move of its pass

    @property
    def text(self) -> str:
        return as_text(self.arguments.get("text", ""))

    @property
    def key(self) -> str:
        """Moves with the same key have the same outcome."""
        return json.dumps([self.tool, self.arguments], sort_keys=True)

    def __str__(self) -> str:
        said = [self.tool, self.text and f"“{self.text}”"]
        for name, value in self.arguments.items():
            if name != "text" and not name.startswith("_"):
                said.append(
                    name if value is True else f"{'in' if name == 'documents' else name} {as_text(value)}"
                )
        return " ".join(" ".join(said).split())


@dataclass(frozen=True, slots=True)
class Grid:
    """The stored cells that a result was made from."""

    documents: tuple[str, ...]  # their ids
    columns: tuple[Column, ...]
    coverage: tuple[Coverage, ...]  # of each column


@dataclass(frozen=True, slots=True)
class Result:
    """Rows that can be cited together or one by one, and the hops that found them."""

    hops: tuple[Hop, ...]
    answer_type: AnswerType | None = None  # None where the rows are only context
    answer_column: str | None = None
    heading: str = ""  # what the rows are, where the last hop is no query that says so itself
    table: tuple[Row, ...] | None = None  # in place of the last hop's rows
    row_spans: tuple[tuple[Span, ...], ...] = ()  # the quotes behind each row of `table`
    span_columns: tuple[tuple[str, ...], ...] = ()  # the column that each of those supports, where known
    reads: tuple[str, ...] = ()  # ids of passages; it is shown only together with all of them
    grid: Grid | None = None
    source: str = ""  # the user's tool that it came from
    caution: str = ""  # a gap in it, which the model and the reader are told
    shows_quotes: bool = True  # whether the answerer sees the sentences of `row_spans`
    shows_rows: bool = True  # or they are only there for code to list
    first_rows: int | None = None  # how many of `table` are shown until more are asked for; None means all
    is_computed: bool = False  # by code, from cells whose quotes were checked
    is_traced: bool = (
        False  # `row_spans` has a quote for each fact behind a row, and an answer cites them all
    )
    is_table: bool = False  # an answer that cites it hands it to the user
    behind: str = ""  # the key of the result that lists what this one counts

    @property
    def rows(self) -> list[Row]:
        return self.hops[-1].rows if self.table is None else list(self.table)

    @property
    def key(self) -> str:
        last = self.hops[-1]
        parts = [self.heading, last.description, last.cypher, last.parameters, self.rows, self.reads]
        return content_id(json.dumps(parts))

    def values(self, column: str | None = None) -> list[str]:
        cells = (row.get(column or self.answer_column or next(iter(row))) for row in self.rows)
        items = (item for cell in cells for item in (cell if isinstance(cell, list) else [cell]))
        return list(dict.fromkeys(as_text(item) for item in items if item is not None))


@dataclass(frozen=True, slots=True)
class LeftOut:
    """What did not fit or could not be done."""

    what: str
    how: str = ""  # to get it after all; for the model
    is_limit: bool = True  # of ours, which the reader of an incomplete answer is told; else a wrong move

    def __str__(self) -> str:
        return f"{self.what} {self.how}".strip()


@dataclass(frozen=True, slots=True)
class Observation:
    ranked: tuple[str, ...] = ()  # ids of passages, best first: a selection, whose end may go unshown
    passages: tuple[str, ...] = ()  # ids of passages that were asked for, in the order of their text
    results: tuple[Result, ...] = ()
    summaries: tuple[Summary, ...] = ()
    steps: tuple[Step, ...] = ()  # what led to each passage
    lines: tuple[Span, ...] = ()  # sentences to show without the rest of their passages, best first
    left_out: tuple[LeftOut, ...] = ()
    details: dict[str, Json] = field(default_factory=dict)  # the tool's own, for an agent that knows it


@dataclass(frozen=True, slots=True)
class Finding:
    """A move, with earlier answers filled in, and its outcome."""

    move: Move
    observation: Observation
    round: int = 1  # its pass; 0 for what the last turn left
    number: int = 1  # its place in the pass
    was_made: bool = True


@dataclass(frozen=True, slots=True)
class Ids:
    """What a model cites by, such as P3 and Q1. An id never gets a second meaning."""

    by_key: dict[str, str] = field(default_factory=dict)  # a passage's id, or a result's key
    last: dict[str, int] = field(default_factory=dict)  # by letter

    def with_new(self, letter: str, keys: Iterable[str]) -> "Ids":
        new, last = [key for key in dict.fromkeys(keys) if key not in self.by_key], self.last.get(letter, 0)
        added = {key: f"{letter}{number}" for number, key in enumerate(new, last + 1)}
        return Ids(self.by_key | added, self.last | {letter: last + len(new)})

    def only(self, keys: Iterable[str]) -> "Ids":
        return Ids({key: self.by_key[key] for key in keys if key in self.by_key}, self.last)

    def key_of(self, id: str) -> str | None:
        return next((key for key, own in self.by_key.items() if own == id), None)
