"""Keeps the graph store and the vector index in step with the ledger."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from hoptrace.domain.errors import REBUILD, HoptraceError
from hoptrace.domain.graph import Json, Rows, Shape
from hoptrace.domain.reports import Check
from hoptrace.models.embedder import Vectors
from hoptrace.stores.comparison import graph_differences, vector_differences
from hoptrace.stores.cypher_guard.check import check_read_only
from hoptrace.stores.graph.shape import knowledge_shape
from hoptrace.stores.graph.store import GraphStore, Limits, Load
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.changes import NodeTable
from hoptrace.stores.replica import Replica
from hoptrace.stores.vectors import VectorIndex

_check_read_only = lru_cache(maxsize=256)(check_read_only)  # a refusal raises, so it is never cached


class Projections:
    """The graph store and vector index. Use outside ledger transactions, to sync to the newest revision."""

    def __init__(
        self, ledger: Ledger, folder: Path, graph: GraphStore, vectors: VectorIndex, limits: Limits
    ) -> None:
        self.dialect = graph.dialect
        self._ledger, self._graph, self._vectors, self._limits = ledger, graph, vectors, limits
        self._graph_replica = Replica(ledger, folder / "graph", ledger.graph_tables, self._write_graph, graph)
        self._vector_replica = Replica(
            ledger, folder / "vectors", lambda: ledger.recall("embedder"), self._write_vectors, vectors
        )

    def query(
        self, cypher: str, parameters: Mapping[str, Json] | None = None, limits: Limits | None = None
    ) -> Rows:
        _check_read_only(cypher)
        return self._graph_replica.read(
            lambda: self._graph.query(cypher, parameters or {}, limits or self._limits)
        )

    def declared(self) -> Shape:
        return knowledge_shape(self._ledger)

    def version(self) -> str:
        return f"{self._ledger.recall('identity')} {self._ledger.changes.revision()}"

    def nearest(self, vector: Vectors, count: int) -> list[str]:
        """Ids of the passages nearest to `vector`."""
        return self._vector_replica.read(lambda: self._vectors.nearest(vector, count))

    def catch_up(self, anew: bool = False) -> None:
        # One after the other: in threads, the embedded stores only wait for each other.
        shown = [replica.catch_up(anew) for replica in (self._graph_replica, self._vector_replica)]
        self._ledger.changes.truncate_up_to(min(shown))

    def problems(self) -> list[HoptraceError]:
        """What keeps a store from opening. It changes none, and compares nothing."""
        found = [
            self._graph_replica.problem(lambda: self._graph.query("RETURN 1", {}, self._limits)),
            self._vector_replica.problem(lambda: self._vectors.get(["any"])),
        ]
        return [problem for problem in found if problem]

    def check(self, for_page: bool) -> list[Check]:
        """Lets each store catch up, and compares all that it holds with the ledger."""
        checks = []
        for subject, replica, differences in (
            ("graph store", self._graph_replica, graph_differences(self._ledger, self._graph)),
            ("vector index", self._vector_replica, vector_differences(self._ledger, self._vectors)),
        ):
            try:
                with replica.synchronised():
                    checks.append(Check(subject, "; ".join(differences) or None))
            except HoptraceError as error:
                whole = error.cause if error.way_out == REBUILD else str(error)
                checks.append(Check(subject, (error.public if for_page else whole).rstrip(". ")))
        return checks

    def close(self) -> None:
        """Releases its locks. The caller that created the stores closes them."""
        self._graph_replica.close()
        self._vector_replica.close()

    def _write_graph(self, since: int | None) -> None:
        changes = self._ledger.changes
        tables = sorted(self._ledger.graph_tables(), key=lambda table: not isinstance(table, NodeTable))
        if since is None or changes.revision() - since > self._graph.max_incremental_changes:
            self._graph.replace([Load(table, changes.rows(table)) for table in tables])
            return
        labels = changes.labels(since) & {table.label for table in tables if isinstance(table, NodeTable)}
        touched = [
            table
            for table in tables
            if labels & ({table.label} if isinstance(table, NodeTable) else {table.source, table.target})
        ]
        stale = {label: changes.ids(label, since) for label in sorted(labels)}
        self._graph.update(stale, [Load(table, changes.rows(table, since)) for table in touched])

    def _write_vectors(self, since: int | None) -> None:
        if since is None:
            self._vectors.replace(self._ledger.passages.vectors())
        elif stale := sorted(
            {id for label in ("Passage", "Vector") for id in self._ledger.changes.ids(label, since)}
        ):
            self._vectors.update(stale, self._ledger.passages.vectors(stale))
