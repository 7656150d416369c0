"""Each document's outline and pages."""

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from itertools import zip_longest

from hoptrace.domain.documents import Document
from hoptrace.domain.outline import OutlineSection
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.text.outlines import outline_of

# Each value is a JSON list. A document with no sections and no pages has no row.
# In `page_starts`, a page that bears another number than its place is a pair: its offset, and that number.
SCHEMA = """
CREATE TABLE outlines (
    document_id TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    unread_pages TEXT NOT NULL, page_starts TEXT NOT NULL, sections TEXT NOT NULL
);
"""


@dataclass(frozen=True)
class Outlines:
    database: Database

    def replace(self, document: Document) -> None:
        printed = zip_longest(document.page_starts, document.printed_pages)
        pages = [[start, number] if number else start for start, number in printed]
        lists = document.unread_pages, pages, list(map(astuple, outline_of(document)))
        if any(lists):
            self.database.run(
                "REPLACE INTO outlines VALUES (?, ?, ?, ?)", document.id, *map(json.dumps, lists)
            )
        else:
            self.database.run("DELETE FROM outlines WHERE document_id = ?", document.id)

    def of(self, document_id: str) -> list[OutlineSection]:
        """In document order."""
        stored = self.database.value("SELECT sections FROM outlines WHERE document_id = ?", document_id)
        return [OutlineSection(*fields) for fields in json.loads(stored or "[]")]

    def page_starts(self, document_id: str) -> list[int]:
        """The offset of each page or slide."""
        stored = self.database.value("SELECT page_starts FROM outlines WHERE document_id = ?", document_id)
        return [page[0] if isinstance(page, list) else page for page in json.loads(stored or "[]")]

    def printed_page(self, document_id: str, page: int | None) -> str | None:
        """The number that a page bears, where that is not its place in the file."""
        if not page:
            return None
        sql = "SELECT json_extract(page_starts, ?) FROM outlines WHERE document_id = ?"
        number: str | None = self.database.value(sql, f"$[{page - 1}][1]", document_id)
        return number

    def unread_pages(self, document_ids: Iterable[str]) -> dict[str, list[int]]:
        """The scanned pages that could not be read, from 1, for the documents that have some."""
        sql = f"SELECT document_id, unread_pages FROM outlines WHERE document_id {IN_LIST}"
        rows = self.database.rows(f"{sql} AND unread_pages != '[]'", as_list(document_ids))
        return {id: json.loads(pages) for id, pages in rows}
