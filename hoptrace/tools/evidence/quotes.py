"""Citations for many spans at once, from their documents' texts."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator

from hoptrace.domain.citations import Citation
from hoptrace.domain.documents import Span
from hoptrace.domain.pages import page_at
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing


def citations_by_span(ledger: Ledger, spans: Iterable[Span]) -> dict[Span, Citation]:
    by_document = defaultdict(set)
    for span in spans:
        by_document[span.document_id].add((span.start, span.end))
    with ledger.read():
        return {
            Span(item.id, citation.start, citation.end): citation
            for item in ledger.documents.listings(by_document)
            for citation in citations_in(
                ledger,
                item,
                ledger.documents.text(item.id) or "",
                ((*own, own[0]) for own in sorted(by_document[item.id])),
            )
        }


def citations_in(
    ledger: Ledger, item: Listing, text: str, places: Iterable[tuple[int, int, int]]
) -> Iterator[Citation]:
    """Each place is a start, an end, and the offset that gives its page. They are in the text's order."""
    pages, sections = ledger.outlines.page_starts(item.id), ledger.outlines.of(item.id)
    starts = [section.start for section in sections]
    line, counted = item.line, 0
    for start, end, at in places:
        if line is not None and not item.is_record:
            line, counted = line + text.count("\n", counted, start), start
        above = (own.title for own in sections[: bisect_right(starts, at)] if at < own.end)
        yield Citation(
            *(item.id, text[start:end], start, end, page_at(pages, at), item.source, line),
            *(item.title, item.name, item.metadata, " > ".join(above), item.date),
            printed_page=ledger.outlines.printed_page(item.id, page_at(pages, at)),
        )
