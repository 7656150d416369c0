"""The full-text (inverted) index, kept by SQLite's FTS5."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list
from hoptrace.stores.ledger.passages import decode_vectors

Numbers = NDArray[np.int64]

SCHEMA = """
CREATE VIRTUAL TABLE words USING fts5 (
    terms, content = passages, content_rowid = number, tokenize = ascii, columnsize = 0
);
CREATE VIRTUAL TABLE occurrences USING fts5vocab (words, instance);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
CREATE TRIGGER add_words AFTER INSERT ON passages BEGIN
    INSERT INTO words (rowid, terms) VALUES (new.number, new.terms);
END;
CREATE TRIGGER drop_words AFTER DELETE ON passages BEGIN
    INSERT INTO words (words, rowid, terms) VALUES ('delete', old.number, old.terms);
END;
"""
_WITH_VECTORS = "passages LEFT JOIN vectors USING (content)"


def numbers_in(joined: str | None) -> Numbers:
    return np.fromstring(joined or "", dtype=np.int64, sep=",")


@dataclass(frozen=True, slots=True)
class IndexedPassages:
    """Passages' ids, terms and vectors, as parallel sequences."""

    numbers: Sequence[int]
    ids: Sequence[str]
    terms: Sequence[str]  # in order, between spaces
    vectors: Vectors


@dataclass(frozen=True)
class Words:
    database: Database

    def postings(self, term: str) -> tuple[Numbers, Numbers]:
        """The numbers of the passages that hold `term`, ascending, and how often each does."""
        joined = self.database.value("SELECT group_concat(doc) FROM occurrences WHERE term = ?", term)
        return np.unique(numbers_in(joined), return_counts=True)

    def count(self, term: str) -> int:
        """The term's document frequency, in passages."""
        return self.database.value("SELECT doc FROM vocabulary WHERE term = ?", term) or 0

    def lengths(self) -> tuple[Numbers, Numbers, Numbers]:
        """Every passage's number, its count of terms, and its document's row number."""
        [joined] = self.database.rows(
            "SELECT group_concat(number), group_concat(length), group_concat(d.rowid)"
            " FROM passages JOIN documents d ON d.id = document_id"
        )
        return numbers_in(joined[0]), numbers_in(joined[1]), numbers_in(joined[2])

    def opening(self, document: int) -> str:
        """The terms of the first passage of the document with this row number."""
        own = "document_id = (SELECT id FROM documents WHERE rowid = ?)"
        sql = f"SELECT terms FROM passages WHERE {own} AND ordinal = 0"
        return self.database.value(sql, document) or ""

    def sections(self, numbers: Sequence[int]) -> list[str]:
        """The headings that each of these passages stands under, without its document's title."""
        sql = (
            "SELECT number, heading, title FROM passages JOIN documents d ON d.id = document_id"
            f" WHERE number {IN_LIST}"
        )
        found = {n: path.removeprefix(title) for n, path, title in self.database.rows(sql, as_list(numbers))}
        return [found[number] for number in numbers]

    def holding(self, terms: Sequence[str]) -> list[int]:
        """The passages that hold all of `terms`."""
        if not terms:
            return []
        query = " ".join(f'"{term}"' for term in terms)
        return self.database.column("SELECT rowid FROM words WHERE words MATCH ?", query)

    def has_phrase(self, terms: Sequence[str]) -> bool:
        """Whether some passage has these terms side by side."""
        sql = "SELECT 1 FROM words WHERE words MATCH ? LIMIT 1"
        return bool(self.database.value(sql, f'"{" ".join(terms)}"'))

    def starting_with(self, prefix: str) -> list[str]:
        sql = "SELECT term FROM vocabulary WHERE term >= ?1 AND term < ?1 || char(1114111)"
        return self.database.column(sql, prefix)

    def vectors(self, numbers: Sequence[int], width: int) -> Vectors:
        """In the order of their numbers."""
        sql = f"SELECT vector FROM {_WITH_VECTORS} WHERE number {IN_LIST} ORDER BY number"
        return _decoded(self.database.column(sql, as_list(numbers)), width)

    def indexed(self, numbers: Iterable[int], width: int | None = None) -> IndexedPassages:
        """A passage that waits for its vector has zeros. With a `width` of 0, no vector is wanted."""
        sql = f"SELECT number, id, terms, vector FROM {_WITH_VECTORS} WHERE number {IN_LIST}"
        if not (rows := self.database.rows(sql, as_list(numbers))):
            return IndexedPassages((), (), (), np.zeros((0, 0), np.float32))
        found, ids, terms, blobs = zip(*rows, strict=True)
        return IndexedPassages(found, ids, terms, _decoded(blobs, width))


def _decoded(blobs: Sequence[bytes | None], width: int | None) -> Vectors:
    size = max(len(blob or b"") for blob in blobs) if width is None else 2 * width
    if not size:
        return np.zeros((len(blobs), 0), np.float32)
    return decode_vectors([blob or bytes(size) for blob in blobs])
