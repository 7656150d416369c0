"""How ledger tables appear in the graph store, and the log of what has changed in them.

Triggers log the id of each graph node that changes. A projection that is behind replaces those
nodes, with every edge that touches them. So a changed edge only has to log one of its ends.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from hoptrace.domain.graph import ValueType
from hoptrace.stores.ledger.database import Database

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES ('identity', lower(hex(randomblob(8))));
CREATE TABLE changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT NOT NULL, id TEXT NOT NULL);
"""

ROWS_PER_BATCH = 200_000
_CHANGED = "IN (SELECT id FROM changes WHERE revision > :since AND label = :{})"


@dataclass(frozen=True)
class NodeTable:
    label: str
    select: str  # gives `id`, then the properties in order; a list is JSON text
    properties: Mapping[str, ValueType] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.label


@dataclass(frozen=True)
class EdgeTable:
    type: str
    source: str
    target: str
    select: str  # gives `source` and `target`, then the properties; both ends must exist
    properties: Mapping[str, ValueType] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.type


def log_changes(table: str, label: str, column: str = "id", updates: bool = True) -> str:
    """Triggers that log the `label` node whose id is in `column` when a row of `table` changes."""
    events = {"INSERT": ["new"], "DELETE": ["old"]} | ({"UPDATE": ["old", "new"]} if updates else {})
    return "".join(
        f"CREATE TRIGGER log_{table}_{column}_{label}_{event} AFTER {event} ON {table} BEGIN "
        + "".join(f"INSERT INTO changes (label, id) VALUES ('{label}', {row}.{column});" for row in rows)
        + " END;"
        for event, rows in events.items()
    )


@dataclass(frozen=True)
class Changes:
    database: Database

    def revision(self) -> int:
        return self.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'changes'") or 0

    def has_changes_since(self, revision: int) -> bool:
        """Whether the change log still has every change after `revision`."""
        oldest: int = self.database.value("SELECT min(revision) FROM changes") or self.revision() + 1
        return oldest - 1 <= revision <= self.revision()

    def ids(self, label: str, since: int) -> list[str]:
        sql = "SELECT DISTINCT id FROM changes WHERE revision > ? AND label = ?"
        return self.database.column(sql, since, label)

    def labels(self, since: int) -> set[str]:
        return set(self.database.column("SELECT DISTINCT label FROM changes WHERE revision > ?", since))

    def rows(self, table: NodeTable | EdgeTable, since: int | None = None) -> Iterator[list[Any]]:
        """Batches of a table's rows: all, or those that touch a node changed after `since`."""
        sql, labels = f"SELECT * FROM ({table.select})", {}
        if since is not None and isinstance(table, NodeTable):
            sql, labels = f"{sql} WHERE id {_CHANGED.format('label')}", {"label": table.label}
        elif since is not None and isinstance(table, EdgeTable):
            source, target = _CHANGED.format("source"), _CHANGED.format("target")
            sql = (
                f"{sql} WHERE source {source} UNION ALL {sql} WHERE target {target} AND +source NOT {source}"
            )
            labels = {"source": table.source, "target": table.target}
        with self.database.read() as connection:
            cursor = connection.execute(sql, {"since": since, **labels})
            while batch := cursor.fetchmany(ROWS_PER_BATCH):
                yield batch

    def truncate_up_to(self, revision: int) -> None:
        self.database.run("DELETE FROM changes WHERE revision <= ?", revision)
