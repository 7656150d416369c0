"""Neo4j as the graph store. A database holds one workspace, so a query needs no tenant filter."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hoptrace.domain.errors import StoreError
from hoptrace.domain.graph import Dialect, Json, Rows
from hoptrace.domain.hashing import content_id
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.neo4j.connection import Connection
from hoptrace.stores.graph.neo4j.values import OURS, STAMP
from hoptrace.stores.graph.store import Limits, Load, typed
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable

ROWS_PER_WRITE = 5000
NODES_PER_DELETE = 2000
SCHEMA_PREFIX = "hoptrace_"
# Witness queries start from a node with one of these.
INDEXED_PROPERTIES = ("name", "title")
# An index refuses values of more than about 8,000 bytes.
LONGEST_INDEXED = 2000

NOTES = """\
The engine is Neo4j 5, without APOC. Use only its built-in aggregate, string, list, number, conversion and \
date functions. A path of any length with a condition on each step is -[r:T*1..30]-> with \
all(step IN r WHERE step.p = $p)."""

_OUR_NODES = f"CALL {{ MATCH (n:{OURS}) RETURN count(n) AS nodes }}"


class Neo4jStore:
    dialect = Dialect(NOTES, key="{}.id", head="{}[..{}]", ignores_wrong_arrows=True)
    max_incremental_changes = math.inf  # an incremental update is always faster than a reload here

    def __init__(self, connection: Connection, owner: str) -> None:
        self._connection, self._owner = connection, owner

    def stamp(self) -> str | None:
        """Also None if our nodes were deleted externally."""
        found = self._connection.read(
            f"{_OUR_NODES} MATCH (s:{STAMP}) RETURN s.owner, CASE s.nodes WHEN nodes THEN s.stamp END"
        )
        for owner, stamp in found:
            self._check(owner)
            return None if stamp is None else str(stamp)
        return None

    def set_stamp(self, stamp: str) -> None:
        self._connection.write(
            f"{_OUR_NODES} MATCH (s:{STAMP} {{owner: $owner}}) SET s.stamp = $stamp, s.nodes = nodes",
            owner=self._owner,
            stamp=stamp,
        )

    def replace(self, loads: Sequence[Load]) -> None:
        nodes = [load.table for load in loads if isinstance(load.table, NodeTable)]
        self._check_labels_are_free([table.label for table in nodes])
        self._claim()
        self._delete_ours()
        self._declare(dict(item for table in nodes for item in _schema(table)))
        self._load(loads)

    def update(self, stale: Mapping[str, Sequence[str]], loads: Sequence[Load]) -> None:
        self._claim()
        for label, ids in stale.items():
            delete = f"UNWIND $ids AS id MATCH {_node('n', label, 'id')} DETACH DELETE n"
            for at in range(0, len(ids), NODES_PER_DELETE):
                self._connection.write(delete, ids=list(ids[at : at + NODES_PER_DELETE]))
        self._load(loads)

    def query(self, cypher: str, parameters: Mapping[str, Json], limits: Limits) -> Rows:
        return self._connection.query(cypher, parameters, limits)

    def drop(self) -> None:
        """Does nothing if another workspace owns the database."""
        stamp = f"MATCH (s:{STAMP} {{owner: $owner}})"
        if self._connection.write(f"{stamp} SET s.stamp = null RETURN 1", owner=self._owner):
            self._delete_ours()
            self._declare({})
            self._connection.write(f"DROP CONSTRAINT {STAMP} IF EXISTS")
            self._connection.write(f"{stamp} DELETE s", owner=self._owner)

    def close(self) -> None:
        self._connection.close()

    def _claim(self) -> None:
        """Takes ownership. A uniqueness constraint settles a race between workspaces for an empty
        database."""
        write = self._connection.write
        write(f"CREATE CONSTRAINT {STAMP} IF NOT EXISTS FOR (s:{STAMP}) REQUIRE s.id IS UNIQUE")
        claim = (
            f"MERGE (s:{STAMP} {{id: 'stamp'}}) ON CREATE SET s.owner = $owner"
            " SET s.stamp = CASE WHEN s.owner <> $owner THEN s.stamp END RETURN s.owner"
        )
        self._check(write(claim, owner=self._owner)[0][0])

    def _check(self, owner: str) -> None:
        if owner != self._owner:
            raise StoreError(
                f"{self._connection.place} shows another workspace or tenant, and one query could read "
                "both. Give each a database of its own. If the other is gone, free this one with "
                f"`MATCH (s:{STAMP}) DELETE s`."
            )

    def _check_labels_are_free(self, labels: Sequence[str]) -> None:
        """Refuses labels that the user's nodes have: our constraints and queries would apply to them."""
        in_use = {record[0] for record in self._connection.read("CALL db.labels()")}
        for label in sorted(in_use.intersection(labels)):
            if self._connection.read(f"MATCH (n:{quote_name(label)}) WHERE NOT n:{OURS} RETURN 1 LIMIT 1"):
                raise StoreError(
                    f"{self._connection.place} has {label} nodes that hoptrace did not write, and it needs "
                    "that label.",
                    "Use another database, or `hoptrace attach` to ask about this one.",
                )

    def _delete_ours(self) -> None:
        delete = f"MATCH (n:{OURS}) WITH n LIMIT {NODES_PER_DELETE} DETACH DELETE n RETURN count(*)"
        while self._connection.write(delete)[0][0]:
            pass

    def _declare(self, wanted: Mapping[str, str]) -> None:
        """Creates and drops our constraints and indexes to match `wanted` (statements by name)."""
        listing = "SHOW INDEXES YIELD name, owningConstraint WHERE name STARTS WITH $ours"
        present = {row[0]: row[1] for row in self._connection.write(listing, ours=SCHEMA_PREFIX)}
        for name in present.keys() - wanted.keys():
            self._connection.write(f"DROP {'CONSTRAINT' if present[name] else 'INDEX'} {quote_name(name)}")
        for name in wanted.keys() - present.keys():
            self._connection.write(wanted[name])

    def _load(self, loads: Sequence[Load]) -> None:
        for load in loads:
            statement = _creation(load.table)
            for batch in load.batches:
                if isinstance(load.table, NodeTable):
                    self._drop_indexes_on_long_values(load.table, batch)
                for at in range(0, len(batch), ROWS_PER_WRITE):
                    self._connection.write(
                        statement, rows=_typed(load.table, batch[at : at + ROWS_PER_WRITE])
                    )

    def _drop_indexes_on_long_values(self, table: NodeTable, batch: Sequence[Any]) -> None:
        for column, name in enumerate(table.properties, start=1):
            if name in INDEXED_PROPERTIES and any(len(str(row[column])) > LONGEST_INDEXED for row in batch):
                self._connection.write(f"DROP INDEX {_schema_name(table, name)} IF EXISTS")


def _schema_name(table: NodeTable, column: str) -> str:
    label = table.label if table.label.isascii() and table.label.isalnum() else content_id(table.label)
    return f"{SCHEMA_PREFIX}{label}_{column}"


def _schema(table: NodeTable) -> Iterator[tuple[str, str]]:
    nodes = f"IF NOT EXISTS FOR (n:{quote_name(table.label)})"
    name = _schema_name(table, "id")
    yield name, f"CREATE CONSTRAINT {name} {nodes} REQUIRE n.id IS UNIQUE"
    for column in INDEXED_PROPERTIES:
        if table.properties.get(column) == "STRING":
            name = _schema_name(table, column)
            yield name, f"CREATE INDEX {name} {nodes} ON (n.{column})"


def _node(variable: str, label: str, id: str) -> str:
    return f"({variable}:{quote_name(label)}:{OURS} {{id: {id}}})"


def _creation(table: NodeTable | EdgeTable) -> str:
    first = 1 if isinstance(table, NodeTable) else 2
    values = [f"{quote_name(name)}: row[{at}]" for at, name in enumerate(table.properties, start=first)]
    if isinstance(table, NodeTable):
        return f"UNWIND $rows AS row CREATE {_node('', table.label, ', '.join(['row[0]', *values]))}"
    # The hints matter: statistics lag behind a load, and a plan made for an empty label scans it.
    ends = " ".join(
        f"MATCH {_node(end, label, f'row[{at}]')} USING INDEX {end}:{quote_name(label)}(id)"
        for at, (end, label) in enumerate((("a", table.source), ("b", table.target)))
    )
    return f"UNWIND $rows AS row {ends} CREATE (a)-[:{quote_name(table.type)} {{{', '.join(values)}}}]->(b)"


def _typed(table: NodeTable | EdgeTable, batch: Sequence[Any]) -> list[list[Any]]:
    rows = [list(row) for row in batch]
    for column, kind in enumerate(table.properties.values(), start=1 if isinstance(table, NodeTable) else 2):
        for row in rows if kind not in ("STRING", "INT64") else ():
            row[column] = typed(row[column], kind)
    return rows
