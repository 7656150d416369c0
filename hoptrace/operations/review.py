"""A review that a user asks for, and a person's correction of a cell."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from hoptrace.domain.answer_text import NEEDS_A_MODEL
from hoptrace.domain.columns import Column, StoredCell
from hoptrace.domain.documents import Span
from hoptrace.domain.errors import UsageError
from hoptrace.domain.hashing import content_id
from hoptrace.domain.questions import is_text
from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.domain.reviews import Review, ReviewCell
from hoptrace.domain.schema import ColumnCount
from hoptrace.models.budget import Budget, BudgetSpent, metered
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.patterns import as_regex, check_pattern, compiled
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.reviews.checks import entity_key, typed
from hoptrace.tools.reviews.columns import as_stored, missing_cells
from hoptrace.tools.reviews.grid import review_of
from hoptrace.tools.reviews.likely import Ranker
from hoptrace.tools.reviews.windows import Reader
from hoptrace.tools.search.search import Search

if TYPE_CHECKING:
    from hoptrace.graphs.threads import Graph

STOPPED = "It stopped before a call that could pass the limit. Run it again to go on, or raise the limit."
CLOSEST = "With no chat model, this is only the closest quote."


def review(
    graph: "Graph",
    ledger: Ledger,
    listings: Sequence[Listing],
    columns: list[Column],
    whole: bool,
    budget: Budget,
    on_progress: OnProgress,
) -> Review:
    from hoptrace.graphs.run import run_graph

    given = {"columns": columns, "documents": [item.id for item in listings], "whole": whole, "tokens": None}
    with metered(budget) as meter:
        try:
            done: Any = run_graph(graph, given, None, on_progress)
        except BudgetSpent:  # before there were columns
            stored = [as_stored(column, ledger.columns.all()) for column in columns]
            done = {"columns": stored, "failures": [], "notes": [], "out_of_budget": True}
    failed = {(id, c.key): StoredCell(note=why) for id, why in done["failures"] for c in done["columns"]}
    notes = [*done["notes"], *([STOPPED] if done["out_of_budget"] else [])]
    if failed:
        notes.append(f"{len(dict(done['failures'])):,} documents could not be read. {done['failures'][0][1]}")
    made = review_of(ledger, ledger.documents.listings(given["documents"]), done["columns"], failed)  # type: ignore[arg-type]
    return replace(made, usage=meter.usage, stopped_at_limit=done["out_of_budget"], notes=notes)


def closest_quotes(
    ledger: Ledger, search: Search, listings: Sequence[Listing], wanted: list[Column], on_progress: OnProgress
) -> Review:
    """With no chat model. Cells that were read before are shown, and these guesses are not stored."""
    columns, guesses = [as_stored(column, ledger.columns.all()) for column in wanted], {}
    missing = missing_cells(ledger, columns, [item.id for item in listings], False)
    rankers = {column.key: Ranker(column, search) for column in columns}
    for done, (id, own) in enumerate(missing.items()):
        on_progress(Progress("closest quotes", done, len(missing)))
        reader = Reader(ledger, id)
        for column in own:
            spans = tuple(line.span for line in rankers[column.key].best(reader)[:1])
            guesses[id, column.key] = StoredCell("unsure", None, spans, note=CLOSEST)
    notes = [f"Each unsure cell holds only the closest quote. {NEEDS_A_MODEL}"] if guesses else []
    return replace(review_of(ledger, listings, columns, guesses), notes=notes)


def correct(ledger: Ledger, document_id: str, name: str, value: object, quote: str | None) -> ReviewCell:
    """A value of None says that the document does not have it."""
    column, text = column_named(ledger, name), ledger.documents.text(document_id) or ""
    try:
        if not is_text(str(value)):
            raise ValueError("valid text")
        own = None if value in (None, "", []) else typed(column, value)
    except ValueError as problem:
        raise UsageError(f"A value of {column.name} must be {problem}.") from None
    spans: list[Span] = []
    if quote:
        check_pattern(quote)
        if (found := compiled(as_regex(quote, any_marks=True)).search(text)) is None:
            raise UsageError("That quote is not in the document.")
        spans = Evidence(ledger).sentences_at(Span(document_id, *found.span()))
    cell = StoredCell("absent" if own is None else "found", own, tuple(spans), "corrected")
    ledger.cells.store(document_id, content_id(text), [(column, cell, entity_key(column, own, document_id))])
    return review_of(ledger, ledger.documents.listings([document_id]), [column]).rows[0].cells[column.name]


def column_named(ledger: Ledger, name: str) -> Column:
    if (column := ledger.columns.named(name)) is None:
        names = ", ".join(own.name for own in ledger.columns.all()) or "none"
        raise UsageError(f"There is no column {name!r}. The columns: {names}.")
    return column


def column_counts(ledger: Ledger) -> list[ColumnCount]:
    ids = list(ledger.documents.names())
    return [
        ColumnCount(c.name, c.question, c.kind, dict(ledger.cells.tally(c, ids)[0]))
        for c in ledger.columns.all()
    ]
