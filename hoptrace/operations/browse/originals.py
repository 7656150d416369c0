"""The file behind a document, and the place of a span on its pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from hoptrace.domain.documents import Span
from hoptrace.domain.errors import InputError
from hoptrace.ingest.moves import present_sources
from hoptrace.ingest.originals import content_if_unchanged
from hoptrace.ingest.pages.drawing import Box, Letter, UndrawablePage, letters_on
from hoptrace.ingest.pages.marks import PageMarks
from hoptrace.operations.browse.sources import checked_text
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.tables import StoredRow

MOST_MARKED_PAGES = 8
# What reading adds to a row's label: the row that it stands under, or the balances that it lies between.
_ADDED = re.compile(r"^.* > | \([^→]* → .*\)$")


class NoOriginal(InputError):
    """Its message says why, for a reader of the page."""

    SUMMARY = ""


@dataclass(frozen=True, slots=True)
class Mark:
    page: int
    box: Box


@dataclass(frozen=True, slots=True)
class OriginalView:
    name: str | None  # of the file, if it can be had
    note: str = ""  # why the file, or its pages, cannot be shown
    pages: int = 0  # none unless it is a PDF
    page: int = 1  # on which the span starts
    marks: tuple[Mark, ...] = ()
    found: Literal["all", "part", "none"] = "none"  # how much of the span is marked


def original_file(ledger: Ledger, document_id: str) -> tuple[str, bytes]:
    """Its name and content. A file that was indexed where it lies counts only while it is unchanged."""
    with ledger.read():
        original, listings = ledger.originals.get(document_id), ledger.documents.listings([document_id])
    if original is None:
        raise NoOriginal("The original file is not kept.")
    if original.content is not None:
        return original.name, original.content
    path = Path(listings[0].source)
    try:
        if not path.exists():
            path = Path(present_sources(ledger, ledger.folder).get(document_id, path))
        content = content_if_unchanged(path, original)
    except OSError as error:
        raise NoOriginal("The file is no longer where it was indexed, or cannot be read.") from error
    if content is None:
        raise NoOriginal("The file has changed since it was indexed.")
    return original.name, content


def is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


def view_original(ledger: Ledger, span: Span) -> OriginalView | None:
    id = span.document_id
    with ledger.read():  # so that the text and the file are of one version
        if (text := checked_text(ledger, span)) is None:
            return None
        try:
            name, content = original_file(ledger, id)
        except NoOriginal as reason:
            is_missed = is_pdf(id) or ledger.originals.get(id, with_content=False)
            return OriginalView(None, str(reason) if is_missed else "")
        if not is_pdf(name):
            return OriginalView(name)
        spans = ledger.originals.page_spans(id)
        cited = [page for page, (start, end) in spans.items() if start < span.end and end > span.start]
        rows = {page: ledger.tables.rows_within(Span(id, *spans[page])) for page in cited[:MOST_MARKED_PAGES]}
    try:
        count, letters = letters_on(content, list(rows))
    except UndrawablePage as reason:
        return OriginalView(name, str(reason))
    marks: list[Mark] = []
    is_whole = len(rows) == len(cited)
    for page, own in zip(rows, letters, strict=True):
        boxes, has_all = boxes_of(span, text, spans[page], rows[page], own)
        marks += [Mark(page, box) for box in boxes]
        is_whole = is_whole and has_all
    begun = [page for page, (start, _) in spans.items() if start <= span.start]
    view = OriginalView(name, "", count, cited[0] if cited else begun[-1] if begun and span.start else 1)
    return replace(view, marks=tuple(marks), found="all" if is_whole else "part") if marks else view


def printed(row: StoredRow) -> str:
    return " ".join([_ADDED.sub("", row.cells[0]), *row.cells[1:]])


def boxes_of(
    span: Span, text: str, page: tuple[int, int], rows: Sequence[StoredRow], letters: Sequence[Letter]
) -> tuple[list[Box], bool]:
    """Paragraph by paragraph, and row by row. A row is marked whole, as its words are not the page's."""
    written, wanted, at = "", [], page[0]
    for row in [*rows, None]:
        for paragraph in re.compile(".+").finditer(text, at, row.start if row else page[1]):
            first, last = max(span.start, paragraph.start()), min(span.end, paragraph.end())
            if first < last:
                shift = len(written) - paragraph.start()
                wanted.append((first + shift, last + shift))
            written += f"{paragraph[0]}\n"
        if row:
            cells = printed(row)
            if row.start < span.end and row.end > span.start:
                wanted.append((len(written), len(written) + len(cells)))
            written, at = f"{written}{cells}\n", row.end
    marks = PageMarks(written, letters)
    found = [marks.find(*piece) for piece in wanted]
    return [box for boxes, _ in found for box in boxes], all(has_all for _, has_all in found)
