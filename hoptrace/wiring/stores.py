"""Chooses a workspace's stores: those that are named, else those that it remembers, else embedded ones."""

import json
import logging
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from hoptrace.domain.errors import StoreError, UsageError, WorkspaceError
from hoptrace.domain.hashing import content_id
from hoptrace.domain.reports import Check
from hoptrace.settings import Settings
from hoptrace.stores.graph.store import GraphStore, Limits
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.stamped import Stamped
from hoptrace.stores.thread_file import ThreadFile
from hoptrace.stores.vacuum import vacuum_database
from hoptrace.wiring import addresses
from hoptrace.wiring.addresses import EMBEDDED
from hoptrace.wiring.once import once

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

    from hoptrace.stores.checkpoints import Checkpoints
    from hoptrace.stores.graph.neo4j.attached import AttachedGraph
    from hoptrace.stores.graph.neo4j.connection import Connection
    from hoptrace.stores.history import History
    from hoptrace.stores.projection import Projections
    from hoptrace.stores.vectors import VectorIndex
    from hoptrace.tools.cypher.source import Queryable

log = logging.getLogger(__name__)

_Store = TypeVar("_Store", bound=Stamped)


class Stores:
    def __init__(
        self,
        folder: Path,
        ledger: Ledger,
        settings: Settings,
        checkpointer: "BaseCheckpointSaver[Any] | None",
    ) -> None:
        self._folder, self._ledger, self._settings, self._supplied = folder, ledger, settings, checkpointer
        self.limits = Limits(
            settings.query_seconds, settings.query_rows, settings.query_result_mb, settings.query_memory_mb
        )
        # With the tenant, so that a folder copied to another tenant's name shares nothing with its original.
        self._owner = content_id(ledger.recall("identity"), settings.tenant)
        self._open = ExitStack()
        self._thread_file = ThreadFile(folder / "threads.sqlite")
        self._attached: AttachedGraph | None = None

    def close(self) -> None:
        self._open.close()

    def places(self) -> dict[str, str | None]:
        places = {kind: self._used(kind)[-1] for kind in ("graph_store", "vector_store")}
        return {"attached": attached} if (attached := self._ledger.recall("attached")) else dict(places)

    @once
    def projections(self) -> "Projections":
        from hoptrace.stores.projection import Projections

        projections = Projections(self._ledger, self._folder, self._graph, self._vectors, self.limits)
        return self._open.enter_context(closing(projections))

    def queryable(self) -> "Queryable":
        """The graph that questions and Cypher go to."""
        if self._attached is None and (address := self._ledger.recall("attached")):
            addresses.check_login_is_for(address, self._settings)
            self._attached = self._attached_at(address)
        return self._attached or self.projections

    def check_writable(self) -> None:
        """Before any long work, so that a wrong password costs seconds."""
        if address := self._ledger.recall("attached"):
            raise WorkspaceError(
                f"{self._folder} is attached to {address}, which it only reads.",
                "Use another workspace.",
                public="This workspace only reads a database.",
            )
        self._graph.stamp()
        self._vectors.stamp()

    def attach(self, url: str | None, sample: int) -> str:
        """With no URL: the database that is attached already, else NEO4J_URI."""
        if self._ledger.documents.any() or self._ledger.has_entities() or self._ledger.imports.tables():
            raise WorkspaceError(f"{self._folder} has a graph of its own. Attach from another workspace.")
        address = self._ledger.recall("attached")
        if url or not address:
            address = addresses.neo4j_address(url or "neo4j", self._settings)
        else:
            addresses.check_login_is_for(address, self._settings)
        graph = self._attached_at(address)
        shape = graph.introspect(sample)
        with self._ledger.write():
            graph.adopt(shape)
            self._ledger.remember("attached", address)
        self._attached = graph
        return address

    @once
    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        from hoptrace.stores.shared_checkpoints import NamespacedSaver

        shared, url = self._supplied, self._settings.thread_store
        if shared is None and url is None:
            return self._own_threads
        if shared is None:
            assert url is not None
            shared = self._postgres(url.get_secret_value())
        elif self._settings.tenant is None:
            return shared  # the caller's own, with the caller's thread ids
        if not self._ledger.recall("has_shared_threads"):
            self._ledger.remember("has_shared_threads", "yes")
        return NamespacedSaver(shared, self._owner)

    @once
    def history(self) -> "History":
        from hoptrace.graphs.turns import reply_message
        from hoptrace.stores.conversation_migration import migrate_conversations
        from hoptrace.stores.history import History

        history, former = History(self.checkpointer), self._folder / "conversations.sqlite"
        # A caller's checkpointer may end with the process, and the only copy would end with it.
        if former.exists() and self._supplied is None:
            migrate_conversations(former, history, reply_message)
        return history

    def side_file_checks(self, thorough: bool) -> list[Check]:
        """Unless `thorough`, each file is only opened."""
        from hoptrace.stores.anchors import AnchorIndex

        is_read = thorough and self._thread_file.path.exists()
        return [
            Check("thread file", self._own_threads.damage() if is_read else self._thread_file.damage(False)),
            Check("anchor index", AnchorIndex(self._folder).damage(thorough)),
        ]

    def mend_threads(self) -> Path | None:
        """Returns where a damaged file was set aside."""
        return self._own_threads.mend() if self._thread_file.path.exists() else None

    def drop(self) -> None:
        """The folder goes last: after a failure it still says where the rest is."""
        from hoptrace.stores.shared_checkpoints import NamespacedSaver

        if isinstance(threads := self.checkpointer, NamespacedSaver):
            threads.delete_all()
        elif self._ledger.recall("has_shared_threads"):
            raise UsageError(
                "This tenant has threads outside its folder.",
                "Give HOPTRACE_THREAD_STORE or the checkpointer.",
            )
        self._graph.drop()
        self._vectors.drop()
        self._drop_former()
        self.close()
        self._ledger.close()
        # Renamed first, so that a kill leaves no half of a tenant under its name.
        shutil.rmtree(self._folder.rename(self._folder.with_name(f".dropped-{uuid4().hex}")))

    def purge(self) -> None:
        """Deletes threads, which hold earlier answers, and the stores no longer in use."""
        from hoptrace.stores.shared_checkpoints import NamespacedSaver

        if isinstance(threads := self.checkpointer, NamespacedSaver):
            threads.delete_all()
        elif self._supplied or self._ledger.recall("has_shared_threads"):
            log.warning("Threads outside the workspace may still quote what was removed. Delete them there.")
        self.mend_threads()
        for file in [*self._folder.glob("threads.damaged-*"), *self._folder.glob("conversations.*")]:
            file.unlink(missing_ok=True)
        if self._thread_file.path.exists():
            self._own_threads.delete_all()
            vacuum_database(self._thread_file.path)
        self._drop_former()

    @once
    def _own_threads(self) -> "Checkpoints":
        from hoptrace.stores.checkpoints import Checkpoints

        return self._open.enter_context(closing(Checkpoints(self._thread_file)))

    def _postgres(self, url: str) -> "BaseCheckpointSaver[Any]":
        try:
            from hoptrace.stores.postgres_checkpoints import postgres_checkpoints
        except ImportError as error:
            raise UsageError(
                "Threads in Postgres need an extra:",
                'pip install ".[postgres]".',
                public="Threads in Postgres need an extra.",
            ) from error
        return self._open.enter_context(postgres_checkpoints(url))

    def _drop_former(self) -> None:
        for kind, make in (("graph_store", self._graph_at), ("vector_store", self._vectors_at)):
            for former in self._used(kind)[:-1]:
                try:
                    with closing(make(former)) as store:
                        store.drop()
                except StoreError as error:
                    log.warning(f"A store that was once used here may still hold its data. {error}")

    @once
    def _graph(self) -> GraphStore:
        named = self._settings.graph_store
        if named is None and (remembered := self._used("graph_store")[-1]) != EMBEDDED:
            addresses.check_login_is_for(remembered, self._settings)
        elif named not in (None, EMBEDDED):
            named = addresses.neo4j_address(str(named), self._settings)
        return self._chosen("graph_store", named, self._graph_at)

    @once
    def _vectors(self) -> "VectorIndex":
        named = self._settings.vector_store
        address = named if named is None or named == EMBEDDED else addresses.chroma_address(named)
        return self._chosen("vector_store", address, self._vectors_at)

    def _chosen(self, kind: str, named: str | None, make: Callable[[str], _Store]) -> _Store:
        used = self._used(kind)
        store = self._open.enter_context(closing(make(named or used[-1])))
        if named and named != used[-1]:
            store.stamp()  # an address that does not work is not remembered
            self._ledger.remember(kind, json.dumps([*(place for place in used if place != named), named]))
        return store

    def _used(self, kind: str) -> list[str]:
        """Every store of this kind that may hold something of ours. The last is the present one."""
        return list(json.loads(self._ledger.recall(kind) or "[]")) or [EMBEDDED]

    def _graph_at(self, address: str) -> GraphStore:
        from hoptrace.stores.graph.embedded import EmbeddedGraph

        if address == EMBEDDED:
            return EmbeddedGraph(self._folder / "graph")
        from hoptrace.stores.graph.neo4j.store import Neo4jStore

        return Neo4jStore(self._connection(address), self._owner)

    def _vectors_at(self, address: str) -> "VectorIndex":
        from hoptrace.stores.vectors import EmbeddedVectors, ServerVectors

        return (
            EmbeddedVectors(self._folder / "vectors")
            if address == EMBEDDED
            else ServerVectors(address, self._owner)
        )

    def _attached_at(self, address: str) -> "AttachedGraph":
        from hoptrace.stores.graph.neo4j.attached import AttachedGraph

        graph = AttachedGraph(self._connection(address), self._ledger, self.limits)
        return self._open.enter_context(closing(graph))

    def _connection(self, address: str) -> "Connection":
        from hoptrace.stores.graph.neo4j.connection import Connection, Login

        secret = self._settings.neo4j_password
        password = secret.get_secret_value() if secret else None
        return Connection(
            Login(*addresses.server_and_database(address), self._settings.neo4j_username, password)
        )
