"""The tool `review`: puts questions to every chosen document, and stores the answers as columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from hoptrace.domain.answers import Coverage, Hop, as_text
from hoptrace.domain.columns import Column, StoredCell
from hoptrace.domain.errors import UsageError
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.models.chat import BadReply
from hoptrace.state.review import ReviewInput
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.stores.sql.sandbox import quoted
from hoptrace.tools.library import Library, WrongMove, listings_again
from hoptrace.tools.relations import Growing
from hoptrace.tools.reviews.grid import TOLD, UNREAD, doubts_of, grid_of, has_it
from hoptrace.tools.tool import Tool

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph

MOST_COLUMNS = 6  # in one move
FIRST_ROWS = 15
VALUES_SHOWN = 3  # rows of a column whose values are counted above them
VALUES_COUNTED = 12


@dataclass(frozen=True)
class ReviewTool(Tool):
    ledger: Ledger
    graph: "CompiledStateGraph[Any, Any, Any, Any]"
    tokens: int
    has_model: bool
    grow: Growing | None = None

    name = "review"
    description = (
        'for "which" or "how many" of many documents: puts each of text, a simple question on one document,'
        " no wider than the user's, to them all, as a column for sql. Dear. It reads likely passages, unless"
        ' whole. For facts that chain or change over many documents, give relations ("who owns what").'
    )
    most_uses = 4
    stores = True

    class Arguments(BaseModel):
        text: str | list[str] = ""
        documents: list[str] = []
        whole: bool = False
        relations: list[str] = []

    @property
    def subgraph(self) -> "CompiledStateGraph[Any, Any, Any, Any]":
        return self.graph.copy({"checkpointer": None})  # LangGraph shows none that keeps no checkpoints

    def is_open(self, library: Library) -> bool:
        return self.has_model and library.ledger.documents.any()

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        if arguments.relations:
            return self._grown(arguments, library)
        given = [arguments.text] if isinstance(arguments.text, str) else arguments.text
        questions = list(dict.fromkeys(filter(None, map(str.strip, given)))) or [library.question]
        if questions[MOST_COLUMNS:]:
            raise WrongMove(f"It takes {MOST_COLUMNS} questions at a time.")
        if not (chosen := library.named(arguments.documents)):
            raise WrongMove("There is no document to review.")
        wanted, ids = [Column("", question) for question in questions], [item.id for item in chosen]
        try:
            done = self.graph.invoke(
                ReviewInput(columns=wanted, documents=ids, whole=arguments.whole, tokens=self.tokens)
            )
        except BadReply:
            return Observation(left_out=(LeftOut("No column could be made of a question.", "Reword it."),))
        results = [
            self._result(column, chosen, library.for_replay(arguments.documents))
            for column in done["columns"]
        ]
        left_out = [LeftOut(note) for note in done["notes"]]
        coverages = [result.grid.coverage[0] for result in results if result.grid]
        if unread := max(len(own.unread) for own in coverages):
            left_out.append(LeftOut(f"{unread} documents were not read.", "Repeat it to read on.", False))
        if arguments.whole and (in_part := max(own.in_part for own in coverages)):
            left_out.append(LeftOut(f"{in_part} documents were too long for a question to read whole."))
        doubts = [
            own
            for result in results
            if result.grid
            for own in doubts_of(self.ledger, result.grid, result.hops[0])
        ]
        return Observation(results=(*results, *doubts), left_out=tuple(left_out))

    def _grown(self, arguments: Arguments, library: Library) -> Observation:
        if library.filter or self.grow is None:
            raise WrongMove("The graph is closed to a question on chosen documents.", "Ask for columns.")
        if arguments.relations[MOST_COLUMNS:]:
            raise WrongMove(f"It takes {MOST_COLUMNS} relations at a time.")
        ids = [item.id for item in library.named(arguments.documents)] if arguments.documents else None
        try:
            names = [type.name for type in self.grow.define(arguments.relations)]
        except BadReply:
            names = []
        if not names:
            raise WrongMove("No relation could be made of that.", "Reword it.")
        gaps = [LeftOut(gap, "Name fewer documents.") for gap in self.grow.read_on(names, ids)]
        counts = {name: count for name, count, *_ in self.ledger.named_facts.relations()}
        held = ", ".join(f"{counts.get(name, 0):,} facts of {name}" for name in names)
        columns = [LeftOut("Its text was not used.", "Ask for columns in another move.", False)] * bool(
            arguments.text
        )
        return Observation(
            left_out=(*gaps, *columns, LeftOut(f"The graph now has {held}.", "", is_limit=False))
        )

    def _result(self, column: Column, chosen: Sequence[Listing], for_replay: list[str] | None) -> Result:
        """Its rows are the documents that have it."""
        grid = grid_of(self.ledger, chosen, [column])
        cells, coverage = self.ledger.cells.of(column, grid.documents), grid.coverage[0]
        said = f"review “{column.question}” as {quoted(column.name)} ({column.kind}): {coverage.counts()}"
        parameters = {"column": column.name, "key": column.key, "documents": for_replay}
        hop = Hop(said, "", parameters, _verdicts(cells, grid.documents), move=self.name)
        found = [(item, cells[item.id]) for item in chosen if has_it(cells.get(item.id, UNREAD))]
        rows = (
            {"document": item.name} | ({} if cell.value is True else {column.name: cell.value})
            for item, cell in found
        )
        return Result(
            (hop,),
            "list",
            heading=" ".join(
                filter(
                    None,
                    [said, _commonest([cell for _, cell in found], coverage), TOLD, "Those that have it:"],
                )
            ),
            table=tuple(rows),
            row_spans=tuple(cell.spans[:1] for _, cell in found),
            grid=grid,
            shows_quotes=len(chosen) <= FIRST_ROWS,
            first_rows=FIRST_ROWS if column.type == "boolean" or len(chosen) <= FIRST_ROWS else VALUES_SHOWN,
            is_computed=len(chosen) > FIRST_ROWS,
        )


def reread(ledger: Ledger, parameters: Mapping[str, Json]) -> list[Row]:
    column = next((own for own in ledger.columns.all() if own.key == parameters.get("key")), None)
    if column is None:
        raise UsageError(f"The column {parameters.get('column')} is gone.")
    ids = [item.id for item in listings_again(ledger, parameters.get("documents"))]
    return _verdicts(ledger.cells.of(column, ids), ids)


def _verdicts(cells: Mapping[str, StoredCell], ids: Sequence[str]) -> list[Row]:
    return [
        {"document": id, "status": (own := cells.get(id, UNREAD)).status, "value": own.value} for id in ids
    ]


def _commonest(found: Sequence[StoredCell], coverage: Coverage) -> str:
    counts = Counter(as_text(cell.value)[:60] for cell in found if cell.value is not True)
    if not counts or coverage.chosen <= FIRST_ROWS:
        return ""
    shown = ", ".join(f"{value!r} {count}" for value, count in counts.most_common(VALUES_COUNTED))
    return f"{len(counts)} values{', the commonest' if len(counts) > VALUES_COUNTED else ''}: {shown}."
