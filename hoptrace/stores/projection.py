"""Keeps the graph store and the vector index in step with the ledger.

Neither embedded store may be read while another process writes it, so each has a reader-writer
lock. Beside it a stamp names the ledger revision that the store shows. The stamp is removed before a
write and set after it: a write that was cut short leaves none, and the store is then made anew.
The store holds a copy of the stamp, so one that was emptied, swapped or restored is made anew too.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from filelock import ReadWriteLock

from hoptrace.domain.errors import HoptraceError
from hoptrace.domain.graph import Json, Rows, Shape
from hoptrace.domain.hashing import content_id
from hoptrace.domain.reports import Check
from hoptrace.models.embedder import Vectors
from hoptrace.stores.comparison import graph_differences, vector_differences
from hoptrace.stores.cypher_guard.check import check_read_only
from hoptrace.stores.graph.shape import knowledge_shape
from hoptrace.stores.graph.store import GraphStore, Limits, Load
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.changes import NodeTable
from hoptrace.stores.stamped import Stamped
from hoptrace.stores.vectors import VectorIndex

_check_read_only = lru_cache(maxsize=256)(check_read_only)  # a refusal raises, so it is never cached


class _Replica:
    """Keeps one store synchronised with the ledger's change log."""

    def __init__(
        self,
        ledger: Ledger,
        path: Path,
        shape: Callable[[], object],
        write: Callable[[int | None], None],
        store: Stamped,
    ) -> None:
        self._ledger, self._path, self._shape, self._write, self._store = ledger, path, shape, write, store
        self._stamp_file = path.with_suffix(".stamp")
        self._opened_at: str | None = None
        self._idle_locks: list[ReadWriteLock] = []

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Holds the read lock, with the store at least as new as the ledger was on entry."""
        wanted = self._ledger.changes.revision()
        while True:
            with self._lock() as lock, lock.read_lock():
                stamp = self._stamp()
                if stamp and stamp == self._opened_at and int(stamp.split()[1]) >= wanted:
                    yield
                    return
            self.catch_up()

    def catch_up(self, anew: bool = False) -> int:
        """Synchronises the store, and returns the revision that it now has."""
        with self.synchronised(anew) as revision:
            return revision

    @contextmanager
    def synchronised(self, anew: bool = False) -> Iterator[int]:
        """Catches up, and then holds the store and this thread's view of the ledger at one revision."""
        with self._lock() as lock, lock.write_lock(), self._ledger.read():
            shape = content_id(self._ledger.recall("identity"), self._shape())
            revision = self._ledger.changes.revision()
            stamp = self._stamp()
            if stamp != self._opened_at:
                self._store.close()
            shown_shape, shown, _ = (stamp or "none 0 none").split()
            if anew or (shown_shape, int(shown)) != (shape, revision):
                follows = shown_shape == shape and self._ledger.changes.has_changes_since(int(shown))
                self._stamp_file.unlink(missing_ok=True)
                self._write(int(shown) if follows and not anew else None)
                draft = self._stamp_file.with_suffix(".draft")
                # The random suffix distinguishes a rebuilt store from the one that a reader has open.
                stamp = f"{shape} {revision} {uuid4().hex}"
                self._store.set_stamp(stamp)
                draft.write_text(stamp)
                draft.replace(self._stamp_file)
            self._opened_at = stamp
            yield revision

    def close(self) -> None:
        while self._idle_locks:
            self._idle_locks.pop().close()

    def _stamp(self) -> str | None:
        try:
            stamp = self._stamp_file.read_text()
        except FileNotFoundError:
            return None
        return stamp if len(stamp.split()) == 3 and stamp == self._store.stamp() else None

    @contextmanager
    def _lock(self) -> Iterator[ReadWriteLock]:
        """A pooled lock: threads exclude each other only with separate lock objects, and creating one
        costs as much as a query."""
        try:
            lock = self._idle_locks.pop()
        except IndexError:
            lock = ReadWriteLock(self._path.with_suffix(".lock"), is_singleton=False)
        try:
            yield lock
        finally:
            self._idle_locks.append(lock)


class Projections:
    """The graph store and vector index. Use outside ledger transactions, to sync to the newest revision."""

    def __init__(
        self, ledger: Ledger, folder: Path, graph: GraphStore, vectors: VectorIndex, limits: Limits
    ) -> None:
        self.dialect = graph.dialect
        self._ledger, self._graph, self._vectors, self._limits = ledger, graph, vectors, limits
        self._graph_replica = _Replica(
            ledger, folder / "graph", ledger.graph_tables, self._write_graph, graph
        )
        self._vector_replica = _Replica(
            ledger, folder / "vectors", lambda: ledger.recall("embedder"), self._write_vectors, vectors
        )

    def query(
        self, cypher: str, parameters: Mapping[str, Json] | None = None, limits: Limits | None = None
    ) -> Rows:
        _check_read_only(cypher)
        with self._graph_replica.reading():
            return self._graph.query(cypher, parameters or {}, limits or self._limits)

    def declared(self) -> Shape:
        return knowledge_shape(self._ledger)

    def version(self) -> str:
        return f"{self._ledger.recall('identity')} {self._ledger.changes.revision()}"

    def nearest(self, vector: Vectors, count: int) -> list[str]:
        """Ids of the passages nearest to `vector`."""
        with self._vector_replica.reading():
            return self._vectors.nearest(vector, count)

    def catch_up(self, anew: bool = False) -> None:
        # One after the other: in threads, the embedded stores only wait for each other.
        shown = [replica.catch_up(anew) for replica in (self._graph_replica, self._vector_replica)]
        self._ledger.changes.truncate_up_to(min(shown))

    def check(self) -> list[Check]:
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
                checks.append(Check(subject, str(error).removesuffix("Run `hoptrace rebuild`.").rstrip(". ")))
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
        elif stale := self._ledger.changes.ids("Passage", since):
            self._vectors.update(stale, self._ledger.passages.vectors(stale))
