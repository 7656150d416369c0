"""The names and columns of the chosen documents' tables, and their rows."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import PurePosixPath

from hoptrace.domain.columns import ROW_FIELDS, STATUS_SUFFIX, Column, StoredCell
from hoptrace.domain.documents import Span
from hoptrace.domain.graph import Json
from hoptrace.domain.hashing import content_id
from hoptrace.domain.pages import page_at
from hoptrace.domain.reviews import SqlTable
from hoptrace.domain.tables import TableRow
from hoptrace.ingest.table_headers import NO_FIGURE
from hoptrace.ingest.table_layout import TOTAL
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.stores.ledger.tables import StoredTable
from hoptrace.stores.sql.sandbox import Loaded, is_bare
from hoptrace.text.words import WORD, fold

REVIEW = "review"
LONGEST_NAME = 48
FILLED = " (filled down)"


class Source(ABC):
    name: str

    @abstractmethod
    def describe(self) -> SqlTable: ...

    @abstractmethod
    def load(self) -> Loaded: ...

    @abstractmethod
    def spans(self, row: int, columns: Collection[str]) -> list[tuple[str, Span]]:
        """The quotes behind those columns of a row, each with the column that it is for, if just one."""

    def cautions(self, columns: Collection[str], summed: Collection[int]) -> Iterator[str]:
        """For a query that read those columns, and put those rows together."""
        yield from ()


@dataclass
class FileTable(Source):
    name: str
    stored: StoredTable
    ledger: Ledger

    def describe(self) -> SqlTable:
        stored = self.stored
        page = page_at(self.ledger.outlines.page_starts(stored.document_id), stored.start)
        return SqlTable(
            self.name, stored.document_id, self.headers, stored.rows, stored.types, stored.caption, page
        )

    @cached_property
    def headers(self) -> list[str]:
        """SQL tells no letter case apart."""
        shown = self.stored.shown_headers
        counts = Counter(name.casefold() for name in shown)
        return [
            f"column_{n}" if not name else name if counts[name.casefold()] == 1 else f"{name} (column {n})"
            for n, name in enumerate(shown, start=1)
        ]

    @cached_property
    def rows(self) -> list[TableRow]:
        return self.ledger.tables.rows(self.stored.id)

    def load(self) -> Loaded:
        """A cell that is not of its column's type is null: as text it would be the largest number."""
        columns, types = (
            dict(zip(self.headers, map(self._values, range(len(self.headers))), strict=True)),
            [*self.stored.types],
        )
        for at, name in enumerate(self.headers):
            if types[at] == "number" and (filled := self._filled_down(at)) != columns[name]:
                columns[name + FILLED] = filled
                types.append("number")
        if any(row.label != row.cells[0].text for row in self.rows) and "row_label" not in columns:
            columns["row_label"] = [row.label for row in self.rows]
            types.append("text")
        return Loaded(self.name, list(columns), types, list(zip(*columns.values(), strict=True)))

    def spans(self, row: int, columns: Collection[str]) -> list[tuple[str, Span]]:
        return [("", Span(self.stored.document_id, self.rows[row].start, self.rows[row].end))]

    def cautions(self, columns: Collection[str], summed: Collection[int]) -> Iterator[str]:
        for at, (name, kind) in enumerate(zip(self.headers, self.stored.types, strict=True)):
            if name in columns and kind != "text":
                values = self._filled_down(at) if kind == "number" else self._values(at)
                texts = (
                    row.cells[at].text for row, value in zip(self.rows, values, strict=True) if value is None
                )
                if others := [text for text in texts if not NO_FIGURE.fullmatch(text)]:
                    some = f"{len(others):,}, such as “{others[0][:60]}”"
                    yield f"Cells of {name} that hold no {kind} count as empty: {some}."
        if totals := [self.rows[at].label for at in summed if TOTAL.match(self.rows[at].cells[0].text)]:
            yield f"The row “{totals[0][:60]}” is counted together with other rows, which it may sum up."

    def _values(self, at: int) -> list[Json]:
        cells, kind = (row.cells[at] for row in self.rows), self.stored.types[at]
        if kind == "text":
            return [cell.text or None for cell in cells]
        return [cell.value if isinstance(cell.value, str) == (kind == "date") else None for cell in cells]

    def _filled_down(self, at: int) -> list[Json]:
        """A figure that is merged over several rows has its value in the first, and its text in all."""
        values = self._values(at)
        for n in range(1, len(values)):
            if values[n] is None and self.rows[n].cells[at].text == self.rows[n - 1].cells[at].text:
                values[n] = values[n - 1]
        return values


@dataclass
class ReviewTable(Source):
    listings: Sequence[Listing]
    columns: Sequence[Column]
    ledger: Ledger
    name: str = field(default=REVIEW, init=False)

    def describe(self) -> SqlTable:
        names = [*ROW_FIELDS, *(c.name + end for c in self.columns for end in ("", STATUS_SUFFIX))]
        types: list[str] = [
            "text",
            "text",
            "date",
            *(kind for c in self.columns for kind in (c.type or "text", "text")),
        ]
        return SqlTable(self.name, None, names, len(self.listings), types)

    @cached_property
    def cells(self) -> list[dict[str, StoredCell]]:
        return [self.ledger.cells.of(column, (item.id for item in self.listings)) for column in self.columns]

    def load(self) -> Loaded:
        rows, described = [], self.describe()
        for item in self.listings:
            row: list[Json] = [item.name, item.id, item.date]
            for column, cells in zip(self.columns, self.cells, strict=True):
                value = (cell := cells.get(item.id, StoredCell())).plain(column)
                row += [
                    json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value,
                    cell.status,
                ]
            rows.append(row)
        return Loaded(self.name, described.columns, described.types, rows)

    def used(self, columns: Collection[str]) -> list[int]:
        return [
            at for at, c in enumerate(self.columns) if c.name in columns or c.name + STATUS_SUFFIX in columns
        ]

    def spans(self, row: int, columns: Collection[str]) -> list[tuple[str, Span]]:
        cells = {
            self.columns[at].name: self.cells[at].get(self.listings[row].id) for at in self.used(columns)
        }
        return [(name, span) for name, cell in cells.items() if cell for span in cell.spans[:1]]


def catalog(ledger: Ledger, listings: Sequence[Listing]) -> list[Source]:
    columns = ledger.columns.all()
    review: list[Source] = [ReviewTable(listings, columns, ledger)] if columns else []
    return [*review, *file_tables(ledger, [item.id for item in listings])]


def file_tables(ledger: Ledger, document_ids: Sequence[str]) -> list[FileTable]:
    """Named after their document, and numbered where it has several. A name is the same under any filter."""
    if not (stored := ledger.tables.of_documents(document_ids)):
        return []
    names = ledger.documents.names()
    stems = {id: _stem(names[id]) for id in ledger.tables.documents()}
    counts, found = Counter([REVIEW, *stems.values()]), []
    for id, group in groupby(stored, lambda table: table.document_id):
        stem, tables = stems[id] + (f"_{content_id(id)[:6]}" if counts[stems[id]] > 1 else ""), list(group)
        # No stem has two underscores in a row, so the second table of `sales` is not that of `sales_2.csv`.
        found += [
            FileTable(f"{stem}__{n}" if tables[1:] else stem, own, ledger) for n, own in enumerate(tables, 1)
        ]
    return found


def _stem(name: str) -> str:
    suffix = PurePosixPath(name).suffix
    bare = name.removesuffix(suffix) if suffix[1:].isalpha() else name
    stem = "_".join(WORD.findall(fold(bare)))[:LONGEST_NAME].strip("_") or "untitled"
    return stem if is_bare(stem) and not stem.startswith("sqlite_") else f"t_{stem}"
