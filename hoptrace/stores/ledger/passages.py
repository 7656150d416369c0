"""Passages, with their sentences and vectors."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hoptrace.domain.documents import Passage
from hoptrace.domain.names import SplitPassage, content_of
from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable, log_changes
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list

# A passage's row never changes: its id covers its place and its content. `number` is a short key
# for searching, and means nothing outside one ledger.
SCHEMA = f"""
CREATE TABLE passages (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
    document_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE, ordinal INTEGER NOT NULL,
    start INTEGER NOT NULL, stop INTEGER NOT NULL, page INTEGER, line INTEGER, content TEXT NOT NULL,
    length INTEGER NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL, terms TEXT NOT NULL
);
CREATE INDEX passages_in_order ON passages (document_id, ordinal);
CREATE INDEX passages_by_content ON passages (content, length);
CREATE TABLE sentences (
    id TEXT PRIMARY KEY, passage INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    start INTEGER NOT NULL, stop INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX sentences_in_order ON sentences (passage, start, stop);
CREATE TABLE vectors (content TEXT PRIMARY KEY, vector BLOB NOT NULL);
{log_changes("passages", "Passage", updates=False)}
{log_changes("sentences", "Sentence", updates=False)}
"""
# The passages that wait for a vector. They can be found and read meanwhile.
FORMAT_3 = "CREATE TABLE unembedded (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE);"

TABLES: list[NodeTable | EdgeTable] = [
    NodeTable(
        "Passage",
        "SELECT id, document_id, start, stop, page, heading FROM passages",
        {"document_id": "STRING", "start": "INT64", "stop": "INT64", "page": "INT64", "heading": "STRING"},
    ),
    NodeTable(
        "Sentence",
        "SELECT s.id, p.document_id, s.start, s.stop, substr(p.text, s.start - p.start + 1, s.stop - s.start)"
        " FROM sentences s JOIN passages p ON p.number = s.passage",
        {"document_id": "STRING", "start": "INT64", "stop": "INT64", "text": "STRING"},
    ),
    EdgeTable("HAS_PASSAGE", "Document", "Passage", "SELECT document_id source, id target FROM passages"),
    EdgeTable(
        "HAS_SENTENCE",
        "Passage",
        "Sentence",
        "SELECT p.id source, s.id target FROM sentences s JOIN passages p ON p.number = s.passage",
    ),
    EdgeTable(
        "NEXT",
        "Passage",
        "Passage",
        "SELECT a.id source, b.id target FROM passages a JOIN passages b"
        " ON b.document_id = a.document_id AND b.ordinal = a.ordinal + 1 AND a.ordinal = b.ordinal - 1",
    ),
]

_COLUMNS = "document_id, text, start, stop, page, 0.0, id, heading"


def sentence_id(passage_id: str, ordinal: int) -> str:
    return f"{passage_id}.{ordinal}"


def decode_vectors(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), np.float16).reshape(len(blobs), -1).astype(np.float32)


@dataclass(frozen=True)
class Passages:
    database: Database

    def replace(self, document_id: str, pieces: Sequence[SplitPassage]) -> dict[int, SplitPassage]:
        """Replaces the document's passages with `pieces`. Returns the new ones, by number."""
        added = {}
        with self.database.write() as connection:
            connection.execute(
                f"DELETE FROM passages WHERE document_id = ? AND id NOT {IN_LIST}",
                (document_id, as_list(piece.passage.id for piece in pieces)),
            )
            for piece in pieces:
                passage = piece.passage
                cursor = connection.execute(
                    "INSERT OR IGNORE INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (
                        *(passage.id, document_id, piece.ordinal, passage.start, passage.end),
                        *(passage.page, piece.line, content_of(passage), len(piece.terms)),
                        *(passage.heading, passage.text, " ".join(piece.terms)),
                    ),
                )
                if cursor.rowcount and (number := cursor.lastrowid):
                    added[number] = piece
                    connection.execute(
                        "INSERT INTO unembedded SELECT ?"
                        " WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE content = ?)",
                        (number, content_of(passage)),
                    )
                    connection.executemany(
                        "INSERT INTO sentences VALUES (?, ?, ?, ?)",
                        [
                            (sentence_id(passage.id, n), number, *span)
                            for n, span in enumerate(piece.sentences)
                        ],
                    )
        return added

    def get(self, ids: Sequence[str]) -> list[Passage]:
        """In the order asked for, less any that no longer exist."""
        rows = self.database.rows(
            f"SELECT {_COLUMNS}, metadata FROM passages LEFT JOIN document_metadata USING (document_id)"
            f" WHERE id {IN_LIST}",
            as_list(ids),
        )
        passages = (Passage(*(*row[:-1], json.loads(row[-1] or "{}"))) for row in rows)
        found = {passage.id: passage for passage in passages}
        return [found[id] for id in ids if id in found]

    def by_number(self, numbers: Iterable[int]) -> dict[int, Passage]:
        sql = f"SELECT number, {_COLUMNS} FROM passages WHERE number {IN_LIST}"
        return {row[0]: Passage(*row[1:]) for row in self.database.rows(sql, as_list(numbers))}

    def numbers(self, ids: Iterable[str]) -> list[int]:
        return self.database.column(f"SELECT number FROM passages WHERE id {IN_LIST}", as_list(ids))

    def numbers_in(self, document_ids: Iterable[str]) -> list[int]:
        return self.database.column(
            f"SELECT number FROM passages WHERE document_id {IN_LIST}", as_list(document_ids)
        )

    def term_prefixes(self, prefixes: Iterable[str]) -> list[str]:
        """Those of `prefixes` that some passage's term starts with."""
        return self.database.column(
            "SELECT value FROM json_each(?) WHERE EXISTS"
            " (SELECT 1 FROM occurrences WHERE term >= value AND term <= value || char(1114111))",
            as_list(prefixes),
        )

    def with_characters(self, ranges: str) -> list[int]:
        return self.database.column("SELECT number FROM passages WHERE text GLOB ?", f"*[{ranges}]*")

    def dated_after(self, day: str) -> list[int]:
        sql = "SELECT number FROM passages WHERE document_id IN (SELECT id FROM documents WHERE date > ?)"
        return self.database.column(sql, day)

    def characters_in(self, ids: Iterable[str]) -> int:
        return int(
            self.database.value(f"SELECT total(stop - start) FROM passages WHERE id {IN_LIST}", as_list(ids))
        )

    def counts_in(self, document_ids: Iterable[str]) -> dict[str, int]:
        sql = f"SELECT document_id, count(*) FROM passages WHERE document_id {IN_LIST} GROUP BY 1"
        return dict(self.database.rows(sql, as_list(document_ids)))

    def first_of(self, document_ids: Iterable[str]) -> list[str]:
        sql = f"SELECT id FROM passages WHERE document_id {IN_LIST} AND ordinal = 0 ORDER BY document_id"
        return self.database.column(sql, as_list(document_ids))

    def id_at(self, document_id: str, offset: int) -> str | None:
        sql = "SELECT id FROM passages WHERE document_id = ?1 AND start <= ?2 AND ?2 < stop"
        id: str | None = self.database.value(sql, document_id, offset)
        return id

    def beside(self, number: int) -> list[int]:
        """The passages just before and after this one in its document."""
        return self.database.column(
            "SELECT b.number FROM passages a JOIN passages b ON b.document_id = a.document_id"
            " AND b.ordinal IN (a.ordinal - 1, a.ordinal + 1) WHERE a.number = ?",
            number,
        )

    def sentences(self, passage_id: str) -> list[tuple[int, int]]:
        """Their offsets in the document's text, in order."""
        return self.database.rows(
            "SELECT s.start, s.stop FROM sentences s JOIN passages p ON p.number = s.passage"
            " WHERE p.id = ? ORDER BY s.start",
            passage_id,
        )

    def sentence_texts(self, passage: Passage) -> list[str]:
        at = passage.start
        return [passage.text[start - at : end - at] for start, end in self.sentences(passage.id)]

    def line_at(self, passage: Passage, offset: int) -> int | None:
        """The line of the source file that holds `offset`, where lines correspond."""
        for line, record_line, is_record in self.database.rows(
            "SELECT p.line, d.line, d.is_record FROM passages p JOIN documents d ON d.id = p.document_id"
            " WHERE p.id = ?",
            passage.id,
        ):
            if is_record or line is None:
                return int(record_line) if record_line else None
            return int(line) + passage.text.count("\n", 0, offset - passage.start)
        return None

    def await_vectors(self) -> bool:
        return bool(self.database.value("SELECT 1 FROM unembedded LIMIT 1"))

    def to_embed(self) -> list[int]:
        """One passage for each text that has no vector yet."""
        return self.database.column(
            "SELECT min(number) FROM unembedded JOIN passages ON number = passage"
            " WHERE content NOT IN (SELECT content FROM vectors) GROUP BY content ORDER BY 1"
        )

    def end_embedding(self) -> None:
        """Only now is the vector index told, so that no cache is emptied while embedding goes on."""
        with self.database.write():
            self.database.run(
                "INSERT INTO changes (label, id) SELECT 'Vector', id"
                " FROM unembedded JOIN passages ON number = passage"
            )
            self.database.run("DELETE FROM unembedded")

    def store_vectors(self, vectors: Mapping[str, Vectors]) -> None:
        """Vectors are kept by content, so a moved or shifted passage is not embedded again."""
        rows = [(content, vector.astype(np.float16).tobytes()) for content, vector in vectors.items()]
        self.database.run_many("REPLACE INTO vectors VALUES (?, ?)", rows)

    def vectors(self, ids: Sequence[str] | None = None) -> Iterator[tuple[list[str], Vectors]]:
        """Batches of passage ids and their vectors: of all passages, or of those in `ids` that exist."""
        sql = "SELECT id, vector FROM passages JOIN vectors USING (content)"
        with self.database.read() as connection:
            cursor = (
                connection.execute(f"{sql} ORDER BY id")
                if ids is None
                else connection.execute(f"{sql} WHERE id {IN_LIST} ORDER BY id", (as_list(ids),))
            )
            while batch := cursor.fetchmany(5000):
                yield [row[0] for row in batch], decode_vectors([row[1] for row in batch])

    def drop_unused_vectors(self) -> None:
        self.database.run("DELETE FROM vectors WHERE content NOT IN (SELECT content FROM passages)")
