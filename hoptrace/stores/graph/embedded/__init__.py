"""The embedded graph store: Ladybug, written in this process and read in worker processes."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hoptrace.domain.errors import REBUILD, DamagedStore, HoptraceError, WorkspaceError
from hoptrace.domain.graph import Dialect, Json, Rows, ValueType
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.embedded.checksum import Checksum
from hoptrace.stores.graph.embedded.worker import SIZES
from hoptrace.stores.graph.embedded.workers import OpenFile, workers
from hoptrace.stores.graph.store import Limits, Load
from hoptrace.stores.ledger.changes import EdgeTable, NodeTable
from hoptrace.stores.stamped import StoreFolder

if TYPE_CHECKING:
    import ladybug

ROWS_FOR_ALL_CORES = 10_000  # for fewer, setting up each thread's buffers is most of the work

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
(a)-[:T]-(b)-[:T]-(c), exclude the walk back with a <> c. A path of any length with a condition on each \
step is -[:T*1..30 (r, n | WHERE r.p = $p)]->. Use only these functions: {FUNCTIONS}."""


class EmbeddedGraph:
    """Not safe to read during a write. `Projections` holds the lock that prevents it."""

    dialect = Dialect(
        NOTES,
        key="{}.id",
        head="list_slice({}, 1, {})",
        filters_steps=True,
        joined="CAST({} AS STRING)",
        step_ids="properties(rels({}), 'id')",
        number="CAST({} AS DOUBLE)",
        part="CAST(split_part({0}, '{1}', {2}) AS INT64)",
    )
    max_incremental_changes = 30_000

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = OpenFile(folder / "graph.lbug")
        self._checksum = Checksum(self._file.path)

    def stamp(self) -> str | None:
        return StoreFolder(self._folder).stamp() if self._checksum.is_recorded() else None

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
        self._check_file()
        with self._writing() as connection:
            for label, ids in stale.items():
                delete = f"MATCH (n:{quote_name(label)}) WHERE n.id IN $ids DETACH DELETE n"
                connection.execute(delete, {"ids": list(ids)})
            _copy(connection, loads)

    def query(self, cypher: str, parameters: Mapping[str, Json], limits: Limits) -> Rows:
        self._check_file()
        return workers().query(self._file, cypher, parameters, limits)

    def close(self) -> None:
        opened, self._file = self._file, OpenFile(self._file.path)
        workers().release(opened)

    def _check_file(self) -> None:
        if not self._checksum.holds():
            raise DamagedStore(f"The graph store in {self._folder} is damaged.", REBUILD)

    @contextmanager
    def _writing(self) -> Iterator["ladybug.Connection"]:
        import ladybug

        self.close()
        try:
            with (
                closing(ladybug.Database(self._file.path, **SIZES)) as database,
                closing(ladybug.Connection(database)) as connection,
            ):
                connection.execute("CALL auto_checkpoint = false")  # or each table would make one
                yield connection
                connection.execute("CHECKPOINT")
        except HoptraceError:
            raise
        except RuntimeError as error:
            raise WorkspaceError(f"Cannot write the graph store in {self._folder}: {error}") from error
        self._checksum.record()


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


def _copy(connection: "ladybug.Connection", loads: Sequence[Load]) -> None:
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
            connection.set_max_threads_for_exec(1 if len(batch) < ROWS_FOR_ALL_CORES else 0)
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
