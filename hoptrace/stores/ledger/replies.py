"""The cache of model replies. A reply is deleted with any document that its prompt quoted."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from hoptrace.domain.hashing import content_id
from hoptrace.domain.usage import Call
from hoptrace.prompts.prompt import ANY_DOCUMENT
from hoptrace.stores.ledger.calls import Calls
from hoptrace.stores.ledger.database import IN_LIST, Database, as_list


def _with_any(table: str) -> str:
    return f"""CREATE TRIGGER replies_go_with_any_{table} AFTER DELETE ON {table} BEGIN
        DELETE FROM replies WHERE id IN (SELECT reply FROM quoted WHERE document_id = '{ANY_DOCUMENT}');
    END;"""


# A reply has one row per set of source documents, so a duplicate document keeps it cached after the original
# is removed.
SCHEMA = f"""
CREATE TABLE replies (id TEXT PRIMARY KEY, key TEXT NOT NULL, reply TEXT NOT NULL);
CREATE INDEX replies_by_key ON replies (key);
CREATE TABLE quoted (
    document_id TEXT NOT NULL, reply TEXT NOT NULL REFERENCES replies ON DELETE CASCADE,
    PRIMARY KEY (document_id, reply)
) WITHOUT ROWID;
CREATE INDEX quoted_by_reply ON quoted (reply);
CREATE TRIGGER replies_go_with_document AFTER DELETE ON documents BEGIN
    DELETE FROM replies WHERE id IN (SELECT reply FROM quoted WHERE document_id = old.id);
END;
CREATE TRIGGER replies_go_with_import AFTER DELETE ON triple_sources BEGIN
    DELETE FROM replies WHERE id IN (SELECT reply FROM quoted WHERE document_id = old.id);
END;
{_with_any("passages")}{_with_any("triples")}{_with_any("imported_nodes")}{_with_any("imported_edges")}
"""
# The replies on an edited document may quote what it no longer says.
EDITS_SCHEMA = """
CREATE TABLE edited (document_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TRIGGER passage_leaves_edited AFTER DELETE ON passages BEGIN
    INSERT OR IGNORE INTO edited SELECT document_id FROM quoted WHERE document_id = old.document_id LIMIT 1;
END;
CREATE TRIGGER edited_leaves AFTER DELETE ON documents BEGIN
    DELETE FROM edited WHERE document_id = old.id;
END;
"""

_removals: ContextVar[int | None] = ContextVar("removals", default=None)


@contextmanager
def asked_at(removals: int) -> Iterator[None]:
    """A reply that may quote any document is then stored only if nothing has been removed since."""
    token = _removals.set(removals)
    try:
        yield
    finally:
        _removals.reset(token)


@dataclass(frozen=True)
class Replies:
    database: Database

    def get(self, key: str, documents: tuple[str, ...]) -> str | None:
        found = dict(self.database.rows("SELECT id, reply FROM replies WHERE key = ?", key))
        reply: str | None = next(iter(found.values()), None)
        if reply is not None and _row_id(key, documents) not in found:
            self.put(key, reply, documents)
        return reply

    def put(self, key: str, reply: str, documents: tuple[str, ...]) -> None:
        """Stores nothing if one of the documents was removed during the model call."""
        id, wanted = _row_id(key, documents), as_list(set(documents))
        with self.database.write():
            present = self.database.column(
                f"SELECT id FROM documents WHERE id {IN_LIST} "
                f"UNION SELECT id FROM triple_sources WHERE id {IN_LIST}",
                *(wanted, wanted),
            )
            is_current = _removals.get() in (None, int(self.database.recall("removals") or 0))
            present += [ANY_DOCUMENT] if ANY_DOCUMENT in documents and is_current else []
            if len(present) == len(set(documents)):
                self.database.run("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", id, key, reply)
                self.database.run_many(
                    "INSERT OR IGNORE INTO quoted VALUES (?, ?)", [(d, id) for d in present]
                )

    def log(self, call: Call) -> None:
        Calls(self.database).add(call)

    def forget_answers(self) -> None:
        """Drops the replies that were made for questions. Those of indexing stay."""
        self.database.run(
            "DELETE FROM replies WHERE id IN (SELECT reply FROM quoted WHERE document_id = ?)", ANY_DOCUMENT
        )

    def forget_edited(self) -> None:
        self.database.run("DELETE FROM replies WHERE id IN (SELECT reply FROM quoted NATURAL JOIN edited)")
        self.database.run("DELETE FROM edited")


def _row_id(key: str, documents: tuple[str, ...]) -> str:
    return content_id(key, *sorted(set(documents)))
