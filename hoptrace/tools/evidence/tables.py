"""The reviews and results that an answer rests on, and how completely their documents were read."""

from hoptrace.domain.answers import Coverage
from hoptrace.domain.columns import Column
from hoptrace.domain.drafts import Draft
from hoptrace.domain.moves import Result
from hoptrace.domain.reviews import ResultTable, Review
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.quotes import citations_by_span
from hoptrace.tools.reviews.grid import review_of

_Covered = dict[tuple[str, ...], dict[str, tuple[Column, Coverage]]]  # by documents, and by column


def coverage_of(draft: Draft, evidence: Evidence) -> tuple[Coverage | None, list[str]]:
    """Of all the columns that bear on the answer: the least complete, and a note on each."""
    every = [pair for columns in _covered(draft, evidence).values() for pair in columns.values()]
    notes = [f"Documents{f', for “{column.question}”' if every[1:] else ''}: {own}" for column, own in every]
    return max((own for _, own in every), key=lambda own: (len(own.unread), own.in_part), default=None), notes


def tables_of(draft: Draft, evidence: Evidence, ledger: Ledger) -> list[Review | ResultTable]:
    cited = (evidence.results[own.result] for claim in draft.claims for own in claim.results)
    keys = dict.fromkeys(key for result in cited if result.is_table for key in (result.key, result.behind))
    reviews = [
        review_of(ledger, ledger.documents.listings(ids), [column for column, _ in columns.values()])
        for ids, columns in _covered(draft, evidence).items()
    ]
    return [*reviews, *(_table(evidence.results[key], ledger) for key in keys if key in evidence.results)]


def _covered(draft: Draft, evidence: Evidence) -> _Covered:
    """A later move knows better than an earlier one."""
    cited = {own.result for claim in draft.claims for own in claim.results}
    found: _Covered = {}
    for finding in evidence.findings:
        for result in finding.observation.results:
            if (grid := result.grid) and grid.columns and (finding.round or result.key in cited):
                pairs = zip(grid.columns, grid.coverage, strict=True)
                found.setdefault(tuple(grid.documents), {}).update({pair[0].key: pair for pair in pairs})
    return found


def _table(result: Result, ledger: Ledger) -> ResultTable:
    cited = citations_by_span(ledger, (span for own in result.row_spans for span in own))
    title = (
        result.hops[-1].description if result.table is None else f"{result.heading}. {result.caution}".strip()
    )
    quotes = [[cited[span] for span in own if span in cited] for own in result.row_spans]
    return ResultTable(title, list(result.rows[0]) if result.rows else [], result.rows, quotes)
