"""Consistency checks: compares the graph store and the vector index with the ledger."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from hoptrace.domain.graph import ValueType
from hoptrace.models.embedder import unit_rows
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.store import GraphStore, Limits, typed
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.vectors import VectorIndex

WHOLE_TABLE = Limits.of_a_scan(seconds=3600, rows=2**31 - 1)
VECTOR_TOLERANCE = 1e-3  # the ledger stores float16


def graph_differences(ledger: Ledger, graph: GraphStore) -> Iterator[str]:
    for table in ledger.graph_tables():
        name, match, keys = _pattern(table)
        columns = [*keys, *(f"x.{quote_name(column)}" for column in table.properties)]
        kinds: list[ValueType] = ["STRING"] * len(keys)
        kinds += table.properties.values()
        returned = ", ".join(f"{column} AS c{at}" for at, column in enumerate(columns))
        rows = graph.query(f"MATCH {match} RETURN {returned}", {}, WHOLE_TABLE).rows
        held = _tally((list(row.values()) for row in rows), kinds)
        wanted = _tally((row for batch in ledger.changes.rows(table) for row in batch), kinds)
        if held != wanted:
            lacking, others = (wanted - held).total(), (held - wanted).total()
            yield f"{name} lacks {lacking} of the ledger's rows, and has {others} others"


def vector_differences(ledger: Ledger, index: VectorIndex) -> Iterator[str]:
    others, lacking, unequal = set(index.ids()), 0, 0
    for ids, vectors in ledger.passages.vectors():
        held = index.get(ids)
        others.difference_update(ids)
        lacking += len(ids) - len(held)
        for id, vector in zip(ids, unit_rows(vectors), strict=True):
            if (found := held.get(id)) is not None:
                unequal += bool(
                    found.shape != vector.shape or np.abs(unit_rows(found) - vector).max() > VECTOR_TOLERANCE
                )
    if lacking or unequal or others:
        yield f"it lacks {lacking} vectors, differs in {unequal}, and has {len(others)} others"


def _pattern(table: NodeTable | EdgeTable) -> tuple[str, str, list[str]]:
    if isinstance(table, NodeTable):
        return table.label, f"(x:{quote_name(table.label)})", ["x.id"]
    source, type, target = map(quote_name, (table.source, table.type, table.target))
    return table.type, f"(a:{source})-[x:{type}]->(b:{target})", ["a.id", "b.id"]


def _tally(rows: Iterable[Sequence[Any]], kinds: Sequence[ValueType]) -> Counter[tuple[object, ...]]:
    return Counter(tuple(map(_comparable, row, kinds)) for row in rows)


def _comparable(value: Any, kind: ValueType) -> object:
    return tuple(typed(value, kind) or ()) if kind.endswith("[]") else typed(value, kind)
