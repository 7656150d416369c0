"""One document by its id, path or name, and the text of its pages."""

from hoptrace.domain.errors import InputError
from hoptrace.domain.filters import Filter
from hoptrace.domain.pages import page_spans, written
from hoptrace.domain.questions import is_text
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.search.filters import let_in


def id_of(ledger: Ledger, name: str) -> str:
    if is_text(name) and name in ledger.documents.names():
        return name
    ids = let_in(ledger.documents.listings(), Filter([name])) if is_text(name) else []
    if len(ids) != 1:
        cause = (
            f"{name!r} names {len(ids)} documents." if ids else f"This workspace has no document {name!r}."
        )
        raise InputError(cause, "`hoptrace status --documents` lists them.", public=cause)
    return ids[0]


def text_of(ledger: Ledger, name: str, pages: str | int | None) -> str:
    with ledger.read():
        text = ledger.documents.text(id := id_of(ledger, name)) or ""
        if pages is None:
            return text
        starts = ledger.outlines.page_starts(id)
        spans, scans = page_spans(pages, starts, len(text)), ledger.outlines.unread_pages([id]).get(id, [])
    found = "\n\n".join(text[start:end].strip() for start, end in spans)
    if not found.strip() and scans:
        cause = f"There is no text there. These pages are scans, and could not be read: {written(scans)}."
        raise InputError(cause, public=cause)
    return found
