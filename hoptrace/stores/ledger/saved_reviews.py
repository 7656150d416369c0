"""The reviews that have a name on the page. One holds only its choice and its questions, and no cell."""

from dataclasses import dataclass, replace

from hoptrace.domain.saved_reviews import SavedReview
from hoptrace.stores.ledger.database import Database
from hoptrace.stores.ledger.json_forms import json_form

SCHEMA = "CREATE TABLE saved_reviews (id TEXT PRIMARY KEY, review TEXT NOT NULL);"


@dataclass(frozen=True)
class SavedReviews:
    database: Database

    def all(self) -> dict[str, SavedReview]:
        """By id, the last changed first."""
        sql = "SELECT id, review FROM saved_reviews ORDER BY rowid DESC"
        return {id: json_form(SavedReview).validate_json(review) for id, review in self.database.rows(sql)}

    def get(self, id: str) -> SavedReview | None:
        stored = self.database.value("SELECT review FROM saved_reviews WHERE id = ?", id)
        return json_form(SavedReview).validate_json(stored) if stored else None

    def put(self, id: str, review: SavedReview) -> None:
        self.database.run(
            "REPLACE INTO saved_reviews VALUES (?, ?)", id, json_form(SavedReview).dump_json(review).decode()
        )

    def delete(self, id: str) -> None:
        self.database.run("DELETE FROM saved_reviews WHERE id = ?", id)

    def forget_removed(self) -> None:
        """For a purge. A review of none but removed documents goes, since no choice would mean all."""
        present = set(self.database.column("SELECT id FROM documents"))
        for id, review in reversed(self.all().items()):
            kept = [own for own in review.choice.documents if own in present]
            if review.choice.documents and not kept and not review.choice.folders:
                self.delete(id)
            else:
                self.put(id, replace(review, choice=replace(review.choice, documents=kept)))
