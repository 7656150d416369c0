"""The files that documents were read from.

They are rows of the ledger, so an original comes and goes in the same transaction as its document.
"""

from dataclasses import dataclass

from hoptrace.domain.documents import Original
from hoptrace.stores.ledger.database import Database

# A new version waits beside its text in the inbox, since the old text is still the one that is cited.
SCHEMA = """
CREATE TABLE originals (
    document_id TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    name TEXT NOT NULL, digest TEXT NOT NULL, content BLOB
);
CREATE TABLE inbox_originals (
    document_id TEXT PRIMARY KEY REFERENCES inbox ON DELETE CASCADE,
    name TEXT NOT NULL, digest TEXT NOT NULL, content BLOB
);
"""


@dataclass(frozen=True)
class Originals:
    database: Database

    def receive(self, document_id: str, original: Original | None) -> None:
        """For a document that has just entered the inbox."""
        self.database.run("DELETE FROM inbox_originals WHERE document_id = ?", document_id)
        if original:
            self._put("inbox_originals", document_id, original)

    def refresh(self, document_id: str, original: Original | None) -> None:
        """For a document whose text is unchanged, though its file may not be."""
        if original is None:
            return
        sql = "SELECT digest, content NOT NULL FROM originals WHERE document_id = ?"
        digest, is_kept = next(iter(self.database.rows(sql, document_id)), (None, False))
        if digest != original.digest or (original.content and not is_kept):
            self._put("originals", document_id, original)

    def admit(self, document_id: str) -> None:
        """Call it before the document leaves the inbox."""
        self.database.run("DELETE FROM originals WHERE document_id = ?", document_id)
        self.database.run(
            "INSERT INTO originals SELECT * FROM inbox_originals WHERE document_id = ?", document_id
        )

    def get(self, document_id: str, *, with_content: bool = True) -> Original | None:
        sql = f"SELECT name, digest, {'content' if with_content else 'NULL'} FROM originals"
        rows = self.database.rows(f"{sql} WHERE document_id = ?", document_id)
        return Original(*rows[0]) if rows else None

    def page_spans(self, document_id: str) -> dict[int, tuple[int, int]]:
        """Where the text of each page starts and ends. No passage crosses a page."""
        sql = (
            "SELECT page, min(start), max(stop) FROM passages WHERE document_id = ? AND page NOT NULL"
            " GROUP BY page ORDER BY page"
        )
        return {page: (start, stop) for page, start, stop in self.database.rows(sql, document_id)}

    def _put(self, table: str, document_id: str, original: Original) -> None:
        row = document_id, original.name, original.digest, original.content
        self.database.run(f"REPLACE INTO {table} VALUES (?, ?, ?, ?)", *row)
