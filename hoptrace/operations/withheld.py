"""Stored answers, less what they quoted of documents that have since been removed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from hoptrace.domain.answers import Answer
from hoptrace.domain.citations import Citation
from hoptrace.domain.conversations import Exchange
from hoptrace.domain.reviews import ResultTable, Review
from hoptrace.stores.ledger import Ledger

WITHHELD = "This answer rested on a document that has since been removed. Ask again."


def without_removed(exchanges: Sequence[Exchange], ledger: Ledger) -> list[Exchange]:
    names, removals = ledger.documents.names(), ledger.removals()
    by_name, text_of = {name: id for id, name in names.items()}, cache(ledger.documents.text)

    def is_here(cited: Citation) -> bool:
        """A file that moved with its project has a new id."""
        return cited.document_id in names or (
            cited.name in by_name and cited.quote in (text_of(by_name[cited.name]) or "")
        )

    def shown(kept: Exchange) -> Exchange:
        answer = kept.answer
        behind = (
            c for own in answer.tables if isinstance(own, ResultTable) for row in own.citations for c in row
        )
        if kept.removals not in (None, removals) or not all(map(is_here, (*answer.citations, *behind))):
            return replace(kept, answer=Answer(WITHHELD, abstained=True, question=kept.question), steps=[])
        tables = [
            replace(own, rows=[row for row in own.rows if row.document_id in names])
            if isinstance(own, Review)
            else own
            for own in answer.tables
        ]
        gone = {
            row.document_id for own in answer.tables if isinstance(own, Review) for row in own.rows
        } - names.keys()
        hops = [
            replace(hop, rows=[row for row in hop.rows if str(row.get("document")) not in gone])
            for hop in answer.witness
        ]
        return replace(
            kept,
            answer=replace(
                answer, related=list(filter(is_here, answer.related)), tables=tables, witness=hops
            ),
        )

    return list(map(shown, exchanges))
