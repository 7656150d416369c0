"""What an index report says about the typed graph."""

from dataclasses import replace

from hoptrace.domain.documents import Failure
from hoptrace.domain.reports import IndexReport
from hoptrace.stores.ledger import Ledger


def with_typed_graph(report: IndexReport, ledger: Ledger, signature: str, stopped: bool) -> IndexReport:
    """`signature` is the extractor's. `stopped` says that the budget ran out."""
    failures = ledger.extractions.failures()
    return replace(
        report,
        entities=ledger.entities.count(),
        facts=ledger.facts.count(),
        dropped=ledger.extractions.dropped(),
        pending=ledger.extractions.count_pending(signature),
        stopped_at_limit=stopped,
        waiting_types=tuple(proposal.name for proposal in ledger.schemas.awaiting()),
        failures=(*report.failures, *failures, *([] if stopped or failures else _why_no_facts(ledger))),
    )


def _why_no_facts(ledger: Ledger) -> list[Failure]:
    if ledger.extractions.produced_facts() or not ledger.documents.any():
        return []
    if ledger.extractions.count_statements():
        way_out = "See `hoptrace schema`."
        cause = f"all that were found wait for a type or are filtered out. {way_out}"
    else:
        cause, way_out = "the model gave none that the text bears out. Try another model or schema.", ""
    return [Failure("the typed graph", f"it has no facts: {cause}", way_out)]
