"""Stored cells as a table: with its coverage for a model, and with its citations for a user."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hoptrace.domain.answers import Coverage, Hop
from hoptrace.domain.columns import Column, StoredCell
from hoptrace.domain.moves import Grid, Result
from hoptrace.domain.reviews import Review, ReviewCell, ReviewRow
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.evidence.quotes import citations_by_span

UNREAD = StoredCell()
MOST_DOUBTS, DOUBT_QUOTES = 6, 1
TOLD = "Code tells the reader which are unsure, unread or read in part, so you need not say or settle that."


def grid_of(ledger: Ledger, listings: Sequence[Listing], columns: Sequence[Column]) -> Grid:
    ids = tuple(item.id for item in listings)
    return Grid(ids, tuple(columns), tuple(_coverage(ledger.cells.of(c, ids), listings) for c in columns))


def doubts_of(ledger: Ledger, grid: Grid, hop: Hop) -> list[Result]:
    """The unsure cells with their quotes, so that an answer can weigh them with no further move."""
    names, rows, spans = ledger.documents.names(), [], []
    for column in (column for column, own in zip(grid.columns, grid.coverage, strict=True) if own.unsure):
        for id, cell in ledger.cells.of(column, grid.documents).items():
            if cell.status == "unsure":
                rows.append({"document": names.get(id, id), "column": column.name})
                spans.append(cell.spans[:DOUBT_QUOTES])
    heading = f"The unsure cells{', and their quotes below' if len(rows) <= MOST_DOUBTS else ''}"
    result = Result((hop,), "list", None, heading, tuple(rows), tuple(spans), first_rows=MOST_DOUBTS)
    return [replace(result, shows_quotes=len(rows) <= MOST_DOUBTS)] if rows else []


def has_it(cell: StoredCell) -> bool:
    return cell.status == "found" and cell.value is not False


def review_of(
    ledger: Ledger,
    listings: Sequence[Listing],
    columns: Sequence[Column],
    in_place: Mapping[tuple[str, str], StoredCell] | None = None,
) -> Review:
    """`in_place` holds what to show for cells that are not stored, by document and column."""
    ids = [item.id for item in listings]
    with ledger.read():
        stored = {(id, c.key): cell for c in columns for id, cell in ledger.cells.of(c, ids).items()}
        cells = {**(in_place or {}), **stored}
        cited = citations_by_span(ledger, (span for cell in cells.values() for span in cell.spans))

    def shown(cell: StoredCell) -> ReviewCell:
        quotes = [cited[span] for span in cell.spans if span in cited]
        return ReviewCell(cell.value, cell.status, quotes, cell.reading, cell.note)

    rows = [
        ReviewRow(item.id, item.name, {c.name: shown(cells.get((item.id, c.key), UNREAD)) for c in columns})
        for item in listings
    ]
    return Review(list(columns), rows)


def _coverage(cells: Mapping[str, StoredCell], listings: Sequence[Listing]) -> Coverage:
    unread, not_seen, unsure = (
        [item.name for item in listings if cells.get(item.id, UNREAD).status == status]
        for status in ("unread", "not seen", "unsure")
    )
    matching, in_part = sum(map(has_it, cells.values())), sum(c.reading == "in part" for c in cells.values())
    return Coverage(len(listings), len(cells), matching, len(unsure), in_part, unread, not_seen, unsure)
