"""A saved review's documents and columns, with the cells that are stored for them. Nothing here spends."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from hoptrace.domain.columns import Column
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter
from hoptrace.domain.reviews import Review
from hoptrace.domain.saved_reviews import AskedColumn, GridRow, ReviewGrid, SavedReview
from hoptrace.operations.browse.choices import filter_for, names_in
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.reviews.columns import as_stored
from hoptrace.tools.reviews.given import given_columns
from hoptrace.tools.reviews.grid import UNREAD, review_of
from hoptrace.tools.search.filters import let_in


@dataclass(frozen=True)
class OpenReview:
    ledger: Ledger
    saved: SavedReview

    @cached_property
    def wanted(self) -> dict[str, dict[str, Any]]:
        """As `Workspace.review` takes them."""
        wanted = {
            own.name: {k: v for k, v in asdict(own).items() if v and k != "name"}
            for own in self.saved.columns
        }
        if len(wanted) < len(self.saved.columns):
            raise UsageError("Two columns have one heading.")
        return wanted

    @cached_property
    def columns(self) -> list[Column]:
        stored = self.ledger.columns.all()
        return [as_stored(column, stored) for column in given_columns(self.wanted)] if self.wanted else []

    @cached_property
    def listings(self) -> list[Listing]:
        listings, choice = self.ledger.documents.listings(), self.saved.choice
        filter = filter_for(listings, choice) or Filter()
        if (choice.documents or choice.folders) and not filter.documents:
            return []
        ids = set(let_in(listings, filter))
        return [item for item in listings if item.id in ids]

    def grid(self) -> ReviewGrid:
        with self.ledger.read():
            ids = [item.id for item in self.listings]
            cells = [self.ledger.cells.of(column, ids) for column in self.columns]
            names = names_in(self.ledger.documents.listings(), self.saved.choice)
        rows = [
            GridRow(
                item.id,
                item.name,
                [(c.value, c.status, c.reading) for c in (own.get(item.id, UNREAD) for own in cells)],
            )
            for item in self.listings
        ]
        typed = [AskedColumn(c.name, c.question, c.type, c.unit, list(c.choices)) for c in self.columns]
        return ReviewGrid(self.saved, names, typed, rows)

    def table(self, document_id: str | None = None) -> Review:
        """With quotes: all of it, or one row."""
        return review_of(
            self.ledger, [item for item in self.listings if document_id in (None, item.id)], self.columns
        )

    def stored_name(self, heading: str) -> str:
        """Another review may have given this heading to another question."""
        keys = [column.key for column in self.columns if column.name == heading]
        for stored in self.ledger.columns.all():
            if stored.key in keys:
                return stored.name
        raise UsageError("That column has not been read yet, so its type is not known.")
