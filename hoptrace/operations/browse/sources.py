"""A span with the text around it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from hoptrace.domain.documents import Span
from hoptrace.domain.errors import UsageError
from hoptrace.operations.browse.table_blocks import TableBlock, TextBlock, blocks_of
from hoptrace.stores.ledger import Ledger

AROUND = 2000  # characters on each side


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Cut on the server: offsets count code points, and a browser's strings count UTF-16 units."""

    document_id: str
    title: str
    before: str
    quote: str
    after: str
    start: int  # of `before`, in the document
    end: int  # of `after`
    length: int  # of the document
    blocks: tuple[TextBlock | TableBlock, ...] = ()  # the same stretch, where it has tables


def excerpt(ledger: Ledger, document_id: str, start: int, end: int, around: int = AROUND) -> Excerpt | None:
    cited = Span(document_id, start, end)
    with ledger.read():
        if (text := checked_text(ledger, cited)) is None:
            return None
        first, last = max(0, start - around), min(len(text), end + around)
        title = titles_of(ledger, [document_id]).get(document_id, document_id)
        blocks = blocks_of(ledger, text, Span(document_id, first, last), cited)
    parts = text[first:start], text[start:end], text[end:last]
    return Excerpt(document_id, title, *parts, first, last, len(text), blocks)


def checked_text(ledger: Ledger, span: Span) -> str | None:
    """All the text of the span's document, if there is one."""
    text = ledger.documents.text(span.document_id)
    if text is not None and not span.start <= span.end <= len(text):
        raise UsageError(
            f"{span.start} to {span.end} is no span of this document, which has {len(text):,} characters."
        )
    return text


def titles_of(ledger: Ledger, document_ids: Iterable[str]) -> dict[str, str]:
    """A document's own title, else its file's name, else its id."""
    return {
        listing.id: listing.title or (file_name(listing.id) if listing.id == listing.source else listing.id)
        for listing in ledger.documents.listings(document_ids)
    }


def file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
