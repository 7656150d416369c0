"""The interface of a graph store."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from hoptrace.domain.graph import Dialect, Json, Rows, ValueType
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.stamped import Stamped

_CASTS: dict[str, type] = {"STRING": str, "INT64": int, "DOUBLE": float, "BOOLEAN": bool}
MEGABYTE = 1 << 20


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: float = 10.0
    rows: int = 1000
    result_mb: float = 32
    memory_mb: float = 1536  # of the embedded engine; a server has its own

    @classmethod
    def of_a_scan(cls, seconds: float, rows: int) -> "Limits":
        """For our own reads of a whole table, whose size follows the graph's."""
        return cls(seconds, rows, math.inf, math.inf)

    @property
    def too_slow(self) -> str:
        return f"The query ran past its limit of {self.seconds:g} s."

    @property
    def too_big(self) -> str:
        return f"One row of the result is over the limit of {self.result_mb:g} MB. Return less."


@dataclass(frozen=True)
class Load:
    """Rows for one table, in batches."""

    table: NodeTable | EdgeTable
    batches: Iterable[list[Any]]


def typed(value: Any, kind: ValueType) -> Any:
    """SQLite gives lists as JSON text, and booleans and whole doubles as integers."""
    cast = _CASTS[kind.removesuffix("[]")]
    if value is None:
        return None
    if not kind.endswith("[]"):
        return cast(value)
    items = json.loads(value) if isinstance(value, str) else value
    return [cast(item) for item in items if item is not None]


class GraphStore(Stamped, Protocol):
    @property
    def dialect(self) -> Dialect: ...

    @property
    def max_incremental_changes(self) -> float:
        """Above this many changes, `replace` is faster than `update`."""

    def replace(self, loads: Sequence[Load]) -> None:
        """Drops all that hoptrace wrote, and loads every table; nodes come before edges."""

    def update(self, stale: Mapping[str, Sequence[str]], loads: Sequence[Load]) -> None:
        """Drops the `stale` nodes, given as ids by label, with their edges; then adds `loads`."""

    def query(self, cypher: str, parameters: Mapping[str, Json], limits: Limits) -> Rows:
        """Runs a query in the engine's read-only mode."""
