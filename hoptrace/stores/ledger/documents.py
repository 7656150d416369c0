"""Documents, and the inbox where new ones wait to be split."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from secrets import token_hex

from hoptrace.domain.documents import Document, Metadata
from hoptrace.domain.hashing import content_id
from hoptrace.domain.key_text import key_text
from hoptrace.stores.ledger.cells import Cells
from hoptrace.stores.ledger.changes import NodeTable, log_changes
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.stores.ledger.json_forms import json_form
from hoptrace.stores.ledger.labels import Labels
from hoptrace.stores.ledger.originals import Originals
from hoptrace.stores.ledger.outlines import Outlines
from hoptrace.stores.ledger.profiles import Profiles
from hoptrace.stores.ledger.tables import Tables
from hoptrace.text.document_names import display_names

SCHEMA = f"""
CREATE TABLE documents (
    id TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, title TEXT NOT NULL, source TEXT NOT NULL,
    line INTEGER, is_record INTEGER NOT NULL, date TEXT, text TEXT NOT NULL
);
CREATE INDEX documents_by_source ON documents (source);
CREATE TABLE inbox (id TEXT PRIMARY KEY, size INTEGER NOT NULL, document TEXT NOT NULL);
{log_changes("documents", "Document")}
"""

# `given_metadata` came from the caller and not the source, so it outlives a new reading of the source.
METADATA_SCHEMA = """
CREATE TABLE document_metadata (
    document_id TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE, metadata TEXT NOT NULL
);
CREATE TABLE given_metadata (document_id TEXT PRIMARY KEY, metadata TEXT NOT NULL);
"""

# Changes with any document's listing. The revision would also change with each cell that a review stores.
STAMP_SCHEMA = "INSERT INTO meta VALUES ('names stamp', '');" + "".join(
    f"CREATE TRIGGER stamp_names_{event} AFTER {event} ON documents BEGIN"
    " UPDATE meta SET value = hex(randomblob(8)) WHERE key = 'names stamp'; END;"
    for event in ("INSERT", "UPDATE", "DELETE")
)

TABLES = [
    NodeTable(
        "Document",
        "SELECT id, title, date, content_id(text) FROM documents",
        {"title": "STRING", "date": "STRING", "version": "STRING"},
    )
]


@dataclass(frozen=True, slots=True)
class Listing:
    """A document without its text."""

    id: str
    title: str
    source: str
    line: int | None
    is_record: bool
    date: str | None
    name: str = ""  # tells it from all others
    metadata: Metadata = field(default_factory=dict, hash=False)
    # In the document's own words, or "" where it does not say.
    kind: str = ""
    owner: str = ""  # the issuer, or the parties
    period: str = ""


def _fingerprint(document: Document) -> str:
    # A record that only moved within its file is unchanged.
    place = None if document.is_record else document.line
    parts = document.title, place, document.page_starts, key_text(document.sections), document.date
    optional = filter(None, (document.tables, sorted(document.metadata.items())))
    return content_id(document.text, *parts, *map(key_text, optional))


class Documents:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._names_at = lru_cache(maxsize=1)(
            lambda stamp: display_names(database.rows("SELECT id, title, source FROM documents"))
        )
        self._listings_at = lru_cache(maxsize=1)(lambda stamp: self.listings())

    def receive(self, documents: Iterable[Document], metadata: Metadata | None = None) -> Counter[str]:
        """Puts new and changed documents in the inbox. Counts the `added`, `changed` and `unchanged`.

        `metadata` is added to what was given for each before. A value of None takes its key away.
        """
        outcomes, originals = {}, Originals(self.database)
        with self.database.write() as connection:
            for read in documents:
                document = replace(self._with_given(read, metadata or {}), original=None)
                known = self.database.value("SELECT fingerprint FROM documents WHERE id = ?", document.id)
                if known != _fingerprint(document):
                    row = document.id, len(document.text), json_form(Document).dump_json(document).decode()
                    connection.execute("REPLACE INTO inbox VALUES (?, ?, ?)", row)
                    originals.receive(document.id, read.original)
                    outcomes[document.id] = "changed" if known else "added"
                    continue
                outcomes[document.id] = "unchanged"
                originals.refresh(document.id, read.original)
                self.describe(document)
                Tables(self.database).replace(document)  # format 2 left out the largest
                connection.execute("DELETE FROM inbox WHERE id = ?", (document.id,))
                connection.execute(
                    "UPDATE documents SET source = ?1, line = ?2 "
                    "WHERE id = ?3 AND (source, line) IS NOT (?1, ?2)",
                    (document.source, document.line, document.id),
                )
        return Counter(outcomes.values())

    def holds(self, document: Document) -> bool:
        """Whether just this version of it is indexed, or waits to be."""
        known = self.database.column("SELECT fingerprint FROM documents WHERE id = ?", document.id)
        known += map(_fingerprint, self.from_inbox([document.id]))
        return _fingerprint(self._with_given(document, {})) in known

    def is_indexed(self, document: Document) -> bool:
        known = self.database.value("SELECT fingerprint FROM documents WHERE id = ?", document.id)
        return bool(known == _fingerprint(self._with_given(document, {})))

    def fingerprints(self, documents: Iterable[Document]) -> dict[str, str]:
        """By id, as they are or will be stored."""
        return {document.id: _fingerprint(self._with_given(document, {})) for document in documents}

    def by_source(self, sources: Iterable[str]) -> dict[str, list[tuple[str, str, int | None]]]:
        """Each document's id, its fingerprint and, for a record, its line."""
        found: dict[str, list[tuple[str, str, int | None]]] = {}
        sql = "SELECT source, id, fingerprint, iif(is_record, line, NULL) FROM documents"
        sql += f" WHERE source {IN_LIST}"
        for source, id, fingerprint, line in self.database.rows(sql, as_list(sources)):
            found.setdefault(source, []).append((id, fingerprint, line))
        return found

    def discard_waiting(self, ids: Sequence[str]) -> list[str]:
        with self.database.write():
            return self.database.column(f"DELETE FROM inbox WHERE id {IN_LIST} RETURNING id", as_list(ids))

    def versions(self, ids: Iterable[str]) -> list[tuple[str, str]]:
        sql = f"SELECT id, content_id(text) FROM documents WHERE id {IN_LIST} ORDER BY id"
        return self.database.rows(sql, as_list(ids))

    def waiting(self) -> list[tuple[str, int]]:
        """The id and the length of each document in the inbox."""
        return self.database.rows("SELECT id, size FROM inbox ORDER BY id")

    def from_inbox(self, ids: Sequence[str]) -> list[Document]:
        stored = self.database.column(f"SELECT document FROM inbox WHERE id {IN_LIST}", as_list(ids))
        return list(map(json_form(Document).validate_json, stored))

    def admit(self, document: Document) -> bool:
        """Moves a document out of the inbox. Returns whether it replaced an older version."""
        with self.database.write() as connection:
            replaced = self.database.value("SELECT 1 FROM documents WHERE id = ?", document.id)
            connection.execute(
                "INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET "
                "(fingerprint, title, source, line, is_record, date, text) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                (
                    *(document.id, _fingerprint(document), document.title, document.source),
                    *(document.line, document.is_record, document.date, document.text),
                ),
            )
            Originals(self.database).admit(document.id)
            connection.execute("DELETE FROM inbox WHERE id = ?", (document.id,))
            self._keep("document_metadata", document.id, document.metadata)
            Labels(self.database).replace(document)
            self.describe(document)
            Tables(self.database).replace(document)
            Cells(self.database).drop_outdated(document.id, content_id(document.text))
        return bool(replaced)

    def describe(self, document: Document) -> None:
        """Stores its outline and its profile. The fingerprint covers neither, so they cost no new reading."""
        Outlines(self.database).replace(document)
        if Profiles(self.database).replace(document):
            Labels(self.database).replace(document)
            self.database.remember("names stamp", token_hex(8))

    def remove(self, ids: Sequence[str]) -> None:
        with self.database.write():
            for table in ("documents", "inbox"):
                self.database.run(f"DELETE FROM {table} WHERE id {IN_LIST}", as_list(ids))
            for table in ("given_metadata", "cells"):
                self.database.run(f"DELETE FROM {table} WHERE document_id {IN_LIST}", as_list(ids))

    def inherit_metadata(self, document_id: str, former_id: str) -> None:
        former = "SELECT ?, metadata FROM given_metadata WHERE document_id = ?"
        self.database.run(f"INSERT OR IGNORE INTO given_metadata {former}", document_id, former_id)

    def sources(self) -> dict[str, str]:
        """The file of each document, by id, the inbox's too. It is '' for one that came from no file."""
        waiting = "SELECT id, json_extract(document, '$.source') FROM inbox"
        return dict(self.database.rows(f"SELECT id, source FROM documents UNION ALL {waiting}"))

    def any(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM documents LIMIT 1"))

    def text(self, document_id: str) -> str | None:
        text: str | None = self.database.value("SELECT text FROM documents WHERE id = ?", document_id)
        return text

    def lengths(self, ids: Iterable[str]) -> dict[str, int]:
        """In bytes, which follow a text's tokens better than its characters do."""
        sql = f"SELECT id, length(CAST(text AS BLOB)) FROM documents WHERE id {IN_LIST}"
        return dict(self.database.rows(sql, as_list(ids)))

    def metadata_keys(self) -> set[str]:
        return set(self.database.column("SELECT DISTINCT key FROM document_metadata, json_each(metadata)"))

    def listings(self, ids: Iterable[str] | None = None) -> list[Listing]:
        sql = (
            "SELECT id, title, source, line, is_record, date, metadata,"
            " coalesce(kind, ''), coalesce(owner, ''), coalesce(period, '') FROM documents"
            " LEFT JOIN document_metadata m ON m.document_id = id LEFT JOIN profiles p ON p.document_id = id"
        )
        with self.database.read():
            names = self.names()
            rows = (
                self.database.rows(f"{sql} ORDER BY id")
                if ids is None
                else self.database.rows(f"{sql} WHERE id {IN_LIST} ORDER BY id", as_list(ids))
            )
        return [
            Listing(
                id, title, source, line, bool(record), date, names[id], json.loads(metadata or "{}"), *profile
            )
            for id, title, source, line, record, date, metadata, *profile in rows
        ]

    def shared_listings(self) -> Sequence[Listing]:
        """All of them, kept from one question to the next. Do not change them, nor hand them to a caller."""
        with self.database.read():
            return self._listings_at(self.database.recall("names stamp"))

    def dates(self, numbers: Iterable[int]) -> dict[int, tuple[str, str, str]]:
        """By row number: each one's date, its title, and its id."""
        sql = f"SELECT rowid, coalesce(date, ''), title, id FROM documents WHERE rowid {IN_LIST}"
        return {row[0]: row[1:] for row in self.database.rows(sql, as_list(numbers))}

    def names(self) -> Mapping[str, str]:
        """What each document is shown as, by id."""
        with self.database.read():
            return self._names_at(self.database.recall("names stamp"))

    def _with_given(self, document: Document, metadata: Metadata) -> Document:
        stored = self.database.value("SELECT metadata FROM given_metadata WHERE document_id = ?", document.id)
        merged = {**json.loads(stored or "{}"), **metadata}
        given = {key: value for key, value in merged.items() if value is not None}
        if metadata:
            self._keep("given_metadata", document.id, given)
        return replace(document, metadata={**document.metadata, **given})

    def _keep(self, table: str, document_id: str, metadata: Metadata) -> None:
        if metadata:
            stored = json.dumps(metadata, ensure_ascii=False)
            self.database.run(f"REPLACE INTO {table} VALUES (?, ?)", document_id, stored)
        else:
            self.database.run(f"DELETE FROM {table} WHERE document_id = ?", document_id)
