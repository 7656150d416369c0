"""Stored cells as a table: with its coverage for a model, and with its citations for a user."""

from collections.abc import Mapping, Sequence

from hoptrace.domain.answers import Coverage
from hoptrace.domain.columns import Column, StoredCell
from hoptrace.domain.moves import Grid
from hoptrace.domain.reviews import Review, ReviewCell, ReviewRow
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.evidence.quotes import citations_by_span

UNREAD = StoredCell()


def grid_of(ledger: Ledger, listings: Sequence[Listing], columns: Sequence[Column]) -> Grid:
    ids = tuple(item.id for item in listings)
    return Grid(ids, tuple(columns), tuple(_coverage(ledger.cells.of(c, ids), listings) for c in columns))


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
