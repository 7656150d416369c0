"""The tool `sql`: counts, sums, rankings and differences, over files' tables and stored cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from hoptrace.domain.answers import Hop
from hoptrace.domain.errors import SqlError
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.stores.graph.store import Limits
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.citations import MOST_ROW_CITATIONS
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.results import ROWS_SHOWN
from hoptrace.tools.library import Library, WrongMove, listings_again
from hoptrace.tools.reviews.grid import TOLD, doubts_of, grid_of
from hoptrace.tools.tabular.catalog import ReviewTable, file_tables
from hoptrace.tools.tabular.descriptions import describe_review, describe_table
from hoptrace.tools.tabular.run import Ran, run_sql
from hoptrace.tools.tool import Tool

LONG_TABLE = 60  # rows; a shorter one, such as a page holds, is read
TABLES_DESCRIBED, TABLES_LISTED = 2, 8  # unasked, and when a move asks
UNTRACED = "The rows behind this query could not be traced, so it has no quotes."


@dataclass(frozen=True)
class SqlTool(Tool):
    ledger: Ledger
    limits: Limits

    name = "sql"
    description = "a SQLite query over all rows of a table named below. With no text, it names the tables."

    class Arguments(BaseModel):
        text: str = ""
        documents: list[str] = []

    def hint(self, library: Library, evidence: Evidence) -> str:
        """The stored columns, and the long tables that the evidence has rows of."""
        passages = [
            source.passage for f in evidence.findings for source in evidence.sources_of(f) if source.columns
        ]
        tables = [
            table
            for table in file_tables(self.ledger, list({passage.document_id for passage in passages}))
            if table.stored.rows > LONG_TABLE
            and any(
                p.document_id == table.stored.document_id
                and p.start < table.stored.end
                and table.stored.start < p.end
                for p in passages
            )
        ]
        tables.sort(key=lambda table: -table.stored.rows)
        review = describe_review(self.ledger, [item.id for item in library.listings], library.question)
        described = (describe_table(table, library.question) for table in tables[:TABLES_DESCRIBED])
        return "\n".join(filter(None, [review, *described]))

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        chosen = library.named(arguments.documents)
        if not arguments.text.strip():
            return self._tables([item.id for item in chosen], library)
        try:
            ran = run_sql(self.ledger, chosen, arguments.text, self.limits, traces=True)
        except SqlError as error:
            raise WrongMove(error.cause) from None
        if not any(ran.reads):
            raise WrongMove("It reads no table, so it is no evidence.")
        parameters = {"query": arguments.text, "documents": library.for_replay(arguments.documents)}
        hop = Hop(
            str(self.move(**arguments.model_dump())), "", parameters, ran.rows, ran.capped, move=self.name
        )
        grid = next(
            (
                grid_of(self.ledger, chosen, [source.columns[at] for at in source.used(read)])
                for source, read in zip(ran.sources, ran.reads, strict=True)
                if isinstance(source, ReviewTable) and read
            ),
            None,
        )
        covered = (
            [f"{c.name}: {own.counts()}" for c, own in zip(grid.columns, grid.coverage, strict=True)]
            if grid
            else []
        )
        behind = ran.behind or [[] for _ in ran.rows]
        result = Result(
            (hop,),
            "list",
            heading="\n".join(
                [hop.description, *covered, *[TOLD] * bool(covered), *([] if ran.rows else ["No rows."])]
            ),
            **_quotes(ran, [places[: MOST_ROW_CITATIONS + 1] for places in behind]),
            grid=grid,
            caution=" ".join([*ran.cautions(), *([UNTRACED] if ran.behind is None else [])]),
            shows_quotes=False,
            first_rows=ROWS_SHOWN,
            is_computed=True,
            is_table=True,
        )
        is_summary = any(
            len({place for place in places if place[0] == places[0][0]}) > 1 for places in behind
        )
        is_count = (
            grid and len(ran.rows) == 1 and {item.name for item in chosen}.isdisjoint(ran.rows[0].values())
        )
        listing = self._listing(ran, result) if is_summary or (is_count and behind[0]) else None
        unread = (
            [c.name for c, own in zip(grid.columns, grid.coverage, strict=True) if own.unread] if grid else []
        )
        gap = LeftOut(
            f"Some documents are unread for {', '.join(unread)}.",
            "If they could matter, review those columns and repeat it.",
        )
        results = (replace(result, behind=listing.key), listing) if listing else (result,)
        doubts = doubts_of(self.ledger, grid, hop) if grid else []
        return Observation(results=(*results, *doubts), left_out=(gap,) if unread else ())

    def rerun(self, parameters: Mapping[str, Json]) -> list[Row]:
        listings = listings_again(self.ledger, parameters.get("documents"))
        return run_sql(self.ledger, listings, str(parameters.get("query")), self.limits).rows

    def _tables(self, ids: Sequence[str], library: Library) -> Observation:
        tables = sorted(file_tables(self.ledger, ids), key=lambda table: -table.stored.rows)
        described = [describe_table(table, library.question) for table in tables[:TABLES_LISTED]]
        more = (
            f"{len(tables) - TABLES_LISTED} shorter tables are not shown." if tables[TABLES_LISTED:] else ""
        )
        said = " ".join([*described, more]) if tables else "These documents have no table."
        return Observation(left_out=(LeftOut(said, is_limit=False),))

    def _listing(self, ran: Ran, result: Result) -> Result:
        """The rows that were counted or summed, with the columns that the query used."""
        every = list(dict.fromkeys(place for places in ran.behind or () for place in places))
        places = every[: self.limits.rows]
        names = [
            [
                name
                for at, (name, kind) in enumerate(zip(table.columns, table.types, strict=True))
                if at == 0 or (name in (read or ()) and kind != "boolean")
            ]
            for table, read in zip(ran.loaded, ran.reads, strict=True)
        ]
        blank = dict.fromkeys(name for at in sorted({at for at, _ in places}) for name in names[at])
        rows = [
            blank | {name: ran.loaded[at].rows[row][ran.loaded[at].columns.index(name)] for name in names[at]}
            for at, row in places
        ]
        cut = (
            f"Only {len(places):,} of the {len(every):,} rows behind it are listed."
            if every[len(places) :]
            else ""
        )
        return replace(
            result,
            heading=f"The {len(every):,} rows behind that query",
            table=tuple(rows),
            **_quotes(ran, [[place] for place in places]),
            caution=cut,
            shows_rows=False,
        )


def _quotes(ran: Ran, behind: Sequence[Sequence[tuple[int, int]]]) -> dict[str, Any]:
    rows = [
        [pair for at, row in places for pair in ran.sources[at].spans(row, ran.reads[at] or ())]
        for places in behind
    ]
    return {
        "row_spans": tuple(tuple(span for _, span in pairs) for pairs in rows),
        "span_columns": tuple(tuple(column for column, _ in pairs) for pairs in rows),
    }
