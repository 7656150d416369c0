"""Imported nodes and relationships. Each label and type gets a table of its own in the graph store."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hoptrace.domain.graph import ValueType
from hoptrace.domain.imports import GraphFile
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.ledger.database import Database

# `imported_tables` is derived from the other two, after each change to them.
SCHEMA = """
CREATE TABLE imported_nodes (id TEXT PRIMARY KEY, file TEXT NOT NULL, label TEXT NOT NULL,
    properties TEXT NOT NULL);
CREATE INDEX imported_nodes_by_label ON imported_nodes (label);
CREATE TABLE imported_edges (
    file TEXT NOT NULL, source TEXT NOT NULL, type TEXT NOT NULL, target TEXT NOT NULL,
    properties TEXT NOT NULL
);
CREATE INDEX imported_edges_by_type ON imported_edges (type);
CREATE TABLE imported_tables (name TEXT NOT NULL, source TEXT, target TEXT, properties TEXT NOT NULL);
"""

_EDGES = "imported_edges e JOIN imported_nodes a ON a.id = e.source JOIN imported_nodes b ON b.id = e.target"
_KINDS = {"integer": "INT64", "real": "DOUBLE", "true": "BOOLEAN", "false": "BOOLEAN", "text": "STRING"}


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _columns(alias: str, properties: Mapping[str, ValueType]) -> str:
    def column(name: str, kind: ValueType) -> str:
        value = "iif(type = 'array', value, json_array(value))" if kind.endswith("[]") else "value"
        value = "CAST(value AS TEXT)" if kind == "STRING" else value
        return f", (SELECT {value} FROM json_each({alias}.properties) WHERE key = {_literal(name)})"

    return "".join(column(name, kind) for name, kind in properties.items())


def _common_kind(seen: set[tuple[str, str | None]]) -> str:
    """The common column type of the values seen. Conflicting types become STRING."""
    kinds = {_KINDS.get(item or kind, "") for kind, item in seen} - {""}
    kind = "DOUBLE" if kinds == {"INT64", "DOUBLE"} else kinds.pop() if len(kinds) == 1 else None
    is_list = any(kind == "array" for kind, _ in seen)
    return "STRING" if kind is None else f"{kind}[]" if is_list else kind


@dataclass(frozen=True)
class Imports:
    database: Database

    def replace(self, files: Sequence[GraphFile]) -> None:
        """Replaces each file's nodes and relationships. A node's first label is its table."""
        with self.database.write():
            deleted = sum(self._delete(file.source) for file in files)
            for file in files:
                self.database.run_many(
                    "REPLACE INTO imported_nodes VALUES (?, ?, ?, ?)",
                    ((n.id, file.source, n.labels[0], json.dumps(dict(n.properties))) for n in file.nodes),
                )
                self.database.run_many(
                    "INSERT INTO imported_edges VALUES (?, ?, ?, ?, ?)",
                    (
                        (file.source, r.start, r.type, r.end, json.dumps(dict(r.properties)))
                        for r in file.relationships
                    ),
                )
            if deleted or any(file.nodes or file.relationships for file in files):
                self._declare()

    def remove(self, source: str) -> bool:
        with self.database.write():
            if found := bool(self._delete(source)):
                self._declare()
        return found

    def counts(self) -> dict[str, int]:
        """A relationship counts while both its ends are there."""
        return {
            "imported_nodes": self.database.value("SELECT count(*) FROM imported_nodes"),
            "imported_relationships": self.database.value(f"SELECT count(*) FROM {_EDGES}"),
        }

    def sources(self) -> list[str]:
        return self.database.column("SELECT file FROM imported_nodes UNION SELECT file FROM imported_edges")

    def other_file_with(self, ids: Sequence[str], sources: Sequence[str]) -> tuple[str, str] | None:
        """One of `ids` that a file outside `sources` holds, and that file."""
        listed = "(SELECT value FROM json_each(?))"
        sql = f"SELECT id, file FROM imported_nodes WHERE id IN {listed} AND file NOT IN {listed} LIMIT 1"
        return next(iter(self.database.rows(sql, json.dumps(ids), json.dumps(sources))), None)

    def tables(self) -> list[NodeTable | EdgeTable]:
        tables: list[NodeTable | EdgeTable] = []
        for name, source, target, stored in self.database.rows(
            "SELECT * FROM imported_tables ORDER BY rowid"
        ):
            properties = json.loads(stored)
            if source is None:
                select = (
                    f"SELECT id{_columns('n', properties)} FROM imported_nodes"
                    f" n WHERE label = {_literal(name)}"
                )
                tables.append(NodeTable(name, select, properties))
            else:
                select = (
                    f"SELECT e.source source, e.target target{_columns('e', properties)} FROM {_EDGES}"
                    " WHERE (e.type, a.label, b.label) ="
                    f" ({', '.join(map(_literal, (name, source, target)))})"
                )
                tables.append(EdgeTable(name, source, target, select, properties))
        return tables

    def _delete(self, source: str) -> int:
        self.database.run(
            "INSERT INTO changes (label, id) SELECT label, id FROM imported_nodes"
            " WHERE file = ?1 OR id IN (SELECT source FROM imported_edges WHERE file = ?1)",
            source,
        )
        return sum(
            self.database.run(f"DELETE FROM imported_{t} WHERE file = ?", source) for t in ("nodes", "edges")
        )

    def _declare(self) -> None:
        run, rows = self.database.run, self.database.rows
        run("INSERT INTO changes (label, id) SELECT label, id FROM imported_nodes")
        run("DELETE FROM imported_tables")
        for table, column, declared in (
            ("imported_nodes", "label", "SELECT DISTINCT label, NULL, NULL FROM imported_nodes"),
            ("imported_edges", "type", f"SELECT DISTINCT e.type, a.label, b.label FROM {_EDGES}"),
        ):
            seen: dict[str, dict[str, set[tuple[str, str | None]]]] = {}
            for name, key, kind, item in rows(
                f"SELECT DISTINCT t.{column}, p.key, p.type, i.type FROM {table} t, json_each(t.properties) p"
                " LEFT JOIN json_each(iif(p.type = 'array', p.value, '[]')) i ORDER BY 2"
            ):
                seen.setdefault(name, {}).setdefault(key, set()).add((kind, item))
            for name, source, target in rows(f"{declared} ORDER BY 1, 2, 3"):
                properties = {key: _common_kind(kinds) for key, kinds in seen.get(name, {}).items()}
                run(
                    "INSERT INTO imported_tables VALUES (?, ?, ?, ?)",
                    name,
                    source,
                    target,
                    json.dumps(properties),
                )
