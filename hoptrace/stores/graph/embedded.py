"""The embedded graph store: Ladybug, in process."""

import json
import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import ladybug

from hoptrace.domain.errors import HoptraceError, QueryError, WorkspaceError
from hoptrace.domain.graph import Dialect, Json, Rows, ValueType
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.store import Limits, Load
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.stamped import StoreFolder

# The engine's defaults are sized from the machine: most of its memory, and 8 TB of addresses.
BUFFER_BYTES = 1 << 30
ADDRESS_BYTES = 1 << 38
# A connection caches each query's plan, which makes a small query four times faster.
QUERIES_PER_CONNECTION = 500

# The useful ones of those that both the guard allows and the engine has.
FUNCTIONS = """\
count sum avg min max collect coalesce nullif greatest least abs round floor ceil sqrt pow label size \
lower upper trim concat contains starts_with ends_with substring left right replace split_part \
string_split regexp_matches regexp_extract levenshtein list_contains list_distinct list_sort list_slice \
any all none nodes rels length cast date make_date date_part dayname"""

NOTES = f"""\
The engine is Ladybug (Kuzu), not Neo4j. Use label(r) for type(r); label(n) gives a node's one label. \
Lists and substring() count from 1. Use CAST(x AS INT64) for toInteger, and COUNT {{ MATCH ... }} or \
EXISTS {{ MATCH ... }} for subqueries. There is no CALL {{ }}, list comprehension, or WHERE inside a node's \
brackets. Put a name that holds a space, or is a keyword (end, group, order), in backticks. \
WITH ... ORDER BY needs a LIMIT. After DISTINCT or \
an aggregate, ORDER BY only returned aliases. A pattern may use one relationship twice: in \
(a)-[:T]-(b)-[:T]-(c), exclude the walk back with a <> c. Use only these functions: {FUNCTIONS}."""


class EmbeddedGraph:
    """Not safe to read during a write. `Projections` holds the lock that prevents it."""

    dialect = Dialect(
        NOTES,
        key="{}.id",
        head="list_slice({}, 1, {})",
        number="CAST({} AS DOUBLE)",
        part="CAST(split_part({0}, '{1}', {2}) AS INT64)",
    )
    max_incremental_changes = 30_000

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._reader: ladybug.Database | None = None
        self._opening = threading.Lock()
        self._idle: list[tuple[ladybug.Connection, int]] = []  # each with the queries that it has run

    def stamp(self) -> str | None:
        return StoreFolder(self._folder).stamp()

    def set_stamp(self, stamp: str) -> None:
        StoreFolder(self._folder).set_stamp(stamp)

    def drop(self) -> None:
        self.close()
        StoreFolder(self._folder).drop()

    def replace(self, loads: Sequence[Load]) -> None:
        self.drop()
        self._folder.mkdir()
        with self._writing() as connection:
            for statement in _declarations([load.table for load in loads]):
                connection.execute(statement)
            _copy(connection, loads)

    def update(self, stale: Mapping[str, Sequence[str]], loads: Sequence[Load]) -> None:
        with self._writing() as connection:
            for label, ids in stale.items():
                delete = f"MATCH (n:{quote_name(label)}) WHERE n.id IN $ids DETACH DELETE n"
                connection.execute(delete, {"ids": list(ids)})
            _copy(connection, loads)

    def query(self, cypher: str, parameters: Mapping[str, Json], limits: Limits) -> Rows:
        with self._reading() as connection:
            connection.set_query_timeout(max(1, round(limits.seconds * 1000)))
            try:
                result = connection.execute(cypher, dict(parameters))
                assert isinstance(result, ladybug.QueryResult)  # the guard allows one statement
                with result:
                    columns, rows = result.get_column_names(), result.get_n(limits.rows)
                    named = [dict(zip(columns, map(_plain, row), strict=True)) for row in rows]
                    return Rows(named, result.has_next())
            except (RuntimeError, ValueError, TypeError, OverflowError) as error:
                if "Interrupted" in str(error):
                    raise QueryError(f"The query ran past its limit of {limits.seconds:g} s.") from error
                message = re.sub(r" expecting \{[^}]*\}", "", " ".join(str(error).split()))
                raise QueryError(message) from error

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()
        if reader := self._reader:
            self._reader = None
            reader.close()

    def _open(self, read_only: bool) -> ladybug.Database:
        path = self._folder / "graph.lbug"
        try:
            return ladybug.Database(
                path, read_only=read_only, buffer_pool_size=BUFFER_BYTES, max_db_size=ADDRESS_BYTES
            )
        except RuntimeError as error:
            raise WorkspaceError(f"Cannot open {path}: {error} Run `hoptrace rebuild`.") from error

    @contextmanager
    def _reading(self) -> Iterator[ladybug.Connection]:
        with self._opening:
            self._reader = self._reader or self._open(read_only=True)
            connection, used = self._idle.pop() if self._idle else (ladybug.Connection(self._reader), 0)
        with ExitStack() as closer:
            closer.callback(connection.close)
            yield connection
            if used < QUERIES_PER_CONNECTION:
                closer.pop_all()
                self._idle.append((connection, used + 1))

    @contextmanager
    def _writing(self) -> Iterator[ladybug.Connection]:
        self.close()
        try:
            with (
                closing(self._open(read_only=False)) as database,
                closing(ladybug.Connection(database)) as connection,
            ):
                yield connection
        except HoptraceError:
            raise
        except RuntimeError as error:
            raise WorkspaceError(f"Cannot write the graph store in {self._folder}: {error}") from error


def _declarations(tables: Sequence[NodeTable | EdgeTable]) -> Iterator[str]:
    def columns(table: NodeTable | EdgeTable) -> str:
        return "".join(f", {quote_name(name)} {kind}" for name, kind in table.properties.items())

    edges = defaultdict(list)  # one type may join several pairs of labels, with the same properties
    for table in tables:
        if isinstance(table, NodeTable):
            yield f"CREATE NODE TABLE {quote_name(table.label)} (id STRING PRIMARY KEY{columns(table)})"
        else:
            edges[table.type].append(table)
    for name, group in edges.items():
        ends = ", ".join(f"FROM {quote_name(edge.source)} TO {quote_name(edge.target)}" for edge in group)
        yield f"CREATE REL TABLE {quote_name(name)} ({ends}{columns(group[0])})"


def _copy(connection: ladybug.Connection, loads: Sequence[Load]) -> None:
    import pyarrow

    for load in loads:
        table = load.table
        kinds: list[ValueType] = ["STRING", *table.properties.values()]
        if isinstance(table, NodeTable):
            statement = f"COPY {quote_name(table.label)} FROM $rows"
        else:
            kinds.insert(0, "STRING")
            ends = f"from={_literal(table.source)}, to={_literal(table.target)}"
            statement = f"COPY {quote_name(table.type)} FROM $rows ({ends})"
        for batch in load.batches:
            columns = map(_arrow_column, zip(*batch, strict=True), kinds)
            rows = pyarrow.table({f"c{n}": column for n, column in enumerate(columns)})
            connection.execute(statement, {"rows": rows})


def _literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _arrow_column(values: Sequence[Any], kind: ValueType) -> Any:
    import pyarrow

    item = pyarrow.type_for_alias(kind.removesuffix("[]").lower())
    if kind.endswith("[]"):
        return pyarrow.array([value and json.loads(value) for value in values], pyarrow.list_(item))
    if kind == "BOOLEAN":
        values = [value if value is None else bool(value) for value in values]
    return pyarrow.array(values, item)


def _plain(value: Any) -> Json:
    """Converts to JSON, dropping the engine's internal ids, which change between builds."""
    match value:
        case dict() if "_LABEL" in value:
            kept = {k: _plain(v) for k, v in value.items() if k not in _ENGINE_KEYS and v is not None}
            return {"_label": value["_LABEL"], **kept}
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case float() if not math.isfinite(value):
            return None
        case str() | int() | float() | None:
            return value
    return str(value)


_ENGINE_KEYS = frozenset({"_ID", "_LABEL", "_SRC", "_DST"})
