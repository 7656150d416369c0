"""A database of the user's own. It is only ever opened in read transactions."""

from collections.abc import Mapping
from uuid import uuid4

from pydantic import TypeAdapter

from hoptrace.domain.errors import StoreError
from hoptrace.domain.graph import Dialect, Json, Rows, Shape
from hoptrace.stores.cypher_guard.check import check_read_only
from hoptrace.stores.graph.neo4j.connection import Connection
from hoptrace.stores.graph.neo4j.introspection import Introspection
from hoptrace.stores.graph.neo4j.values import STAMP
from hoptrace.stores.graph.store import Limits
from hoptrace.stores.ledger import Ledger

NOTES = """\
The engine is Neo4j 5, without APOC. Put a name that holds a space in backticks. Dates and times are shown \
as text but are not text: compare them with date($value) or datetime($value), or by a part such as .year. \
Use point.distance() for points, and IN or any() for lists."""

_SHAPE = TypeAdapter(Shape)


class AttachedGraph:
    """Queries read live data. The graph schema (`Shape`) is the snapshot last saved in the ledger."""

    dialect = Dialect(NOTES, key="elementId({})", head="{}[..{}]", ignores_wrong_arrows=True)

    def __init__(self, connection: Connection, ledger: Ledger, limits: Limits) -> None:
        self._connection, self._ledger, self._limits = connection, ledger, limits

    def introspect(self, sample: int) -> Shape:
        self._check_it_is_no_store()
        shape = Introspection(self._connection, sample).shape()
        if not shape.labels:
            raise StoreError(
                f"{self._connection.place} holds no node with a label. Check the database's name."
            )
        return shape

    def adopt(self, shape: Shape) -> None:
        with self._ledger.write():
            self._ledger.remember("attached_shape", _SHAPE.dump_json(shape).decode())
            self._ledger.remember("attached_version", uuid4().hex)

    def query(
        self, cypher: str, parameters: Mapping[str, Json] | None = None, limits: Limits | None = None
    ) -> Rows:
        check_read_only(cypher)
        self._check_it_is_no_store()
        return self._connection.query(cypher, parameters or {}, limits or self._limits)

    def declared(self) -> Shape:
        return _SHAPE.validate_json(self._ledger.recall("attached_shape") or "{}")

    def version(self) -> str:
        return self._ledger.recall("attached_version") or ""

    def close(self) -> None:
        self._connection.close()

    def _check_it_is_no_store(self) -> None:
        """Tenant isolation: refuses a database that is, or later becomes, a workspace's graph store."""
        if self._connection.read(f"MATCH (s:{STAMP}) RETURN 1 LIMIT 1"):
            raise StoreError(
                f"{self._connection.place} is the graph store of a workspace or tenant. Ask through that one."
            )
