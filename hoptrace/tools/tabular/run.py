"""Runs one query on the tables that it names, and finds the rows behind its own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import process

from hoptrace.domain.errors import SqlError
from hoptrace.domain.graph import Row
from hoptrace.stores.graph.store import Limits
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.stores.sql import sandbox
from hoptrace.stores.sql.sandbox import Loaded, quoted
from hoptrace.tools.tabular.catalog import Source, catalog

MOST_NAMED = 8  # tables, in an error


@dataclass(frozen=True)
class Ran:
    rows: list[Row]
    capped: bool
    sources: list[Source]
    loaded: list[Loaded]
    reads: list[set[str] | None]  # the columns that it used of each source; None where it used no row
    behind: list[list[tuple[int, int]]] | None  # for each row: places among the sources, and in their rows

    def cautions(self) -> Iterator[str]:
        for at, (source, read) in enumerate(zip(self.sources, self.reads, strict=True)):
            groups = ([row for table, row in places if table == at] for places in self.behind or ())
            yield from source.cautions(read or (), [row for rows in groups if rows[1:] for row in rows])


def run_sql(
    ledger: Ledger, listings: Sequence[Listing], query: str, limits: Limits, traces: bool = False
) -> Ran:
    words = set(re.findall(r"\w+", sandbox.checked(query).casefold()))
    with ledger.read():
        every = catalog(ledger, listings)
        sources = [source for source in every if source.name in words]
        loaded = [source.load() for source in sources]
    queries = [query]
    if traces:
        from hoptrace.stores.sql import lineage  # its parser takes a moment to import

        queries += filter(None, [lineage.traced(query, [table.name for table in loaded])])
    try:
        result, *trace = sandbox.run(list(map(sandbox.strictly_quoted, queries)), loaded, limits)
    except SqlError as error:
        raise SqlError(error.cause + _advice(error.cause, every, loaded)) from None
    names = _distinct(result.columns)
    return Ran(
        [dict(zip(names, row, strict=True)) for row in result.rows],
        result.capped,
        sources,
        loaded,
        [
            {column for name, column in result.reads if name.casefold() == table.name} or None
            for table in loaded
        ],
        lineage.behind(result, trace[0]) if trace else None,
    )


def _distinct(columns: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        seen[name] += 1
        names.append(name.replace("`", '"') + (f" ({seen[name]})" if seen[name] > 1 else ""))
    return names


def _advice(cause: str, every: Sequence[Source], loaded: Sequence[Loaded]) -> str:
    if "no such table" in cause:
        names = [source.name for source in every]
        near = [name for name, *_ in process.extract(cause.rpartition(" ")[2], names, limit=MOST_NAMED)]
        return f" The nearest names: {', '.join(near)}." if near else " The chosen documents have no table."
    if "no such column" in cause:
        described = (
            f" {table.name} has: {', '.join(map(quoted, table.columns))}." for table in loaded[:MOST_NAMED]
        )
        return " Text goes in 'single quotes'." + "".join(described)
    return ""
