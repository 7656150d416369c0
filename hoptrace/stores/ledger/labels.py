"""The terms of what each document is called: its name, folders, title, date and metadata."""

import calendar
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass

from hoptrace.domain.documents import Document
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.stores.ledger.words import Numbers, numbers_in
from hoptrace.text.profiles import profile_of
from hoptrace.text.words import terms

SCHEMA = """
CREATE TABLE labels (
    term TEXT NOT NULL, document_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (term, document_id)
) WITHOUT ROWID;
CREATE INDEX labels_by_document ON labels (document_id);
"""
PATH_PARTS = 4
LONGEST_VALUE = 200  # characters; a longer value is content, and no label


@dataclass(frozen=True)
class Labels:
    database: Database

    def replace(self, document: Document) -> None:
        with self.database.write():
            self.database.run("DELETE FROM labels WHERE document_id = ?", document.id)
            held = set(terms("\n".join(_label(document))))
            self.database.run_many("INSERT INTO labels VALUES (?, ?)", [(t, document.id) for t in held])

    def fill(self) -> None:
        """For every document, from what the ledger holds of it."""
        for id, title, source, is_record, date, metadata in self.database.rows(
            "SELECT id, title, source, is_record, date, metadata FROM documents"
            " LEFT JOIN document_metadata ON document_id = id"
        ):
            held = json.loads(metadata or "{}")
            self.replace(Document(id, "", title, source, is_record=is_record, date=date, metadata=held))

    def holding(self, wanted: Iterable[str]) -> dict[str, Numbers]:
        """For each term that some label has, those documents, by row number."""
        sql = (
            "SELECT term, group_concat(d.rowid) FROM labels JOIN documents d ON d.id = document_id"
            f" WHERE term {IN_LIST} GROUP BY term"
        )
        return {term: numbers_in(joined) for term, joined in self.database.rows(sql, as_list(wanted))}

    def number_and_letters(self, number: str) -> list[str]:
        """The terms that are this number and a short ending that starts with a letter, such as 2023q2."""
        sql = (
            "SELECT DISTINCT term FROM labels WHERE term >= ?1 || 'a' AND term < ?1 || '{'"
            " AND length(term) <= length(?1) + 3"
        )
        return self.database.column(sql, number)


def _label(document: Document) -> Iterator[str]:
    yield document.title
    yield from astuple(profile_of(document))
    if not (document.is_record and document.title):
        yield from re.split(r"[\\/]", document.id)[-PATH_PARTS:]
    year, month, day = [*(document.date or "").split("-"), "", ""][:3]
    yield f"{year} {calendar.month_name[int(month or 0)]} {day.lstrip('0')}"
    for value in document.metadata.values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str | int) and len(str(item)) <= LONGEST_VALUE:
                yield str(item)
