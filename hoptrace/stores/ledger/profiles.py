"""What each document says that it is."""

from dataclasses import astuple, dataclass

from hoptrace.domain.documents import Document
from hoptrace.stores.ledger.database import Database
from hoptrace.text.profiles import Profile, profile_of

# A document that says nothing of itself has no row.
SCHEMA = """
CREATE TABLE profiles (
    document_id TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    kind TEXT NOT NULL, owner TEXT NOT NULL, period TEXT NOT NULL
);
"""


@dataclass(frozen=True)
class Profiles:
    database: Database

    def replace(self, document: Document) -> bool:
        """Returns whether it changed."""
        profile = profile_of(document)
        stored = self.database.rows(
            "SELECT kind, owner, period FROM profiles WHERE document_id = ?", document.id
        )
        if profile == Profile(*(stored[0] if stored else ())):
            return False
        self.database.run("DELETE FROM profiles WHERE document_id = ?", document.id)
        if profile != Profile():
            self.database.run("INSERT INTO profiles VALUES (?, ?, ?, ?)", document.id, *astuple(profile))
        return True
