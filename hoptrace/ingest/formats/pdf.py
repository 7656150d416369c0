"""PDF: pages of whole paragraphs, with the headings and tables that the type makes evident."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.tables import Cell
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.formats import ocr
from hoptrace.ingest.formats.pdf_contents import Contents
from hoptrace.ingest.formats.pdf_headings import (
    MAX_HEADING,
    Block,
    Page,
    blocks_of,
    drop_false_headings,
    is_cover,
    is_label,
    join_labels,
    page_of,
)
from hoptrace.ingest.formats.pdf_layout import (
    Pages,
    Typography,
    runs_on,
    with_whole_lines,
    without_running_text,
)
from hoptrace.ingest.formats.pdf_levels import set_levels
from hoptrace.ingest.formats.pdf_lines import Line, PdfContent, read_lines, render
from hoptrace.ingest.formats.pdf_tables import Grid, with_tables
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.outline import Outline

# When a file was saved says nothing about when its text was written; only a stated date counts.
STATED_DATE = re.compile(r"(?i)\b(?:filed|published|issued|dated)(?: on)?:? (\d{4}-\d\d-\d\d)")
MAX_CAPTION = 280
MAX_COVER_PARAGRAPHS = 12


def read(path: Path) -> Iterator[Document | Failure]:
    content = read_lines(path)
    unread = content.scanned
    if unread and ocr.is_installed():
        for index in unread:
            content.pages[index] = ocr.read_lines(render(path, index)) or content.pages[index]
        unread = []
    if unread and not any(content.pages):
        raise UnreadableFile(path, "scanned: it has no text layer.", ocr.NEEDS_EXTRA)
    yield replace(document_of(path, content), unread_pages=tuple(index + 1 for index in unread))
    if unread:
        numbers = ", ".join(str(index + 1) for index in unread[:10]) + ", ..." * (len(unread) > 10)
        pages = f"pages {numbers} were" if len(unread) > 1 else f"page {numbers} was"
        yield Failure(str(path), f"scanned {pages} left out. {ocr.NEEDS_EXTRA}", ocr.NEEDS_EXTRA)


def document_of(path: Path, content: PdfContent) -> Document:
    pages = _with_words_kept_on_one_page(without_running_text([with_whole_lines(p) for p in content.pages]))
    parts = with_tables(pages)
    typography = Typography([run for page in parts for run in page if isinstance(run, list)])
    contents = Contents(pages, content.pages)
    laid_out = [page_of(at, pages[at], own, typography, contents) for at, own in enumerate(parts)]
    title = _title(content.title, laid_out[0], typography.body_size) if pages else ""
    drop_false_headings(laid_out, contents)
    for page in laid_out:
        join_labels(page)
    # A title holds no sections, unless its type shows that it is only the first of several chapters.
    headings = [block for block in blocks_of(laid_out) if block.title]
    if headings and headings[0].title == title:
        headings[0].is_leaf = all(block.style != headings[0].style for block in headings[1:])
    set_levels(laid_out, content.bookmarks)
    writer = _Writer(Outline(path))
    for page in laid_out:
        writer.page(page)
    date = STATED_DATE.search(content.subject)
    return writer.outline.document(title, iso_date(date[1]) if date else None)


class _Writer:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._last: Line | None = None  # of the page before
        self._since_table: list[str] = []
        self._caption = ""
        self._lead = ""  # a sentence that leads to several tables, each under its own title
        self._header: list[str] = []

    def page(self, page: Page) -> None:
        self.outline.page()
        for index, item in enumerate(page):
            if isinstance(item, Grid):
                self._table(item, opens_page=index == 0)
            else:
                self._text(item)
        self._last = page[-1].lines[-1] if page and isinstance(page[-1], Block) and page[-1].lines else None

    def _text(self, block: Block) -> None:
        if not block.text:
            self.outline.heading("", block.level, block.title)
            self._last = None
            return
        if self._last and runs_on(self._last, block.lines[0]):
            self.outline.resume(block.text)
        elif block.title and not block.is_minor:
            self.outline.heading(block.text, block.level, block.title)
        else:
            if block.title:
                self.outline.minor_heading(block.title, block.level)
            self.outline.paragraph(block.text)
        self._last = None
        self._since_table.append(block.text)

    def _table(self, grid: Grid, opens_page: bool) -> None:
        """A table with no text before it shares the last caption and, over a page break, its header."""
        header = grid.header
        if self._since_table:
            self._caption = self._next_caption(self._since_table)
        if (
            not header
            and opens_page
            and len(self._since_table) < 2
            and len(self._header) == len(grid.rows[0])
        ):
            header = self._header
        rows = [[Cell(text) for text in row] for row in ([header] if header else []) + grid.rows]
        # No row would show the header of an empty column.
        self.outline.paragraphs(
            name for at, name in enumerate(grid.header) if not any(r[at] for r in grid.rows)
        )
        self.outline.paragraphs(grid.notes)
        caption = " ".join([self._caption, *grid.notes]).strip()
        self.outline.table(rows, caption, 1 if header else 0, is_exact=True)
        self._since_table, self._header, self._last = [], header, None

    def _next_caption(self, before: list[str]) -> str:
        if len(before) > 1 or not _is_title(before[0]):
            has_lead = len(before) > 1 and before[-2].endswith(":") and _is_title(before[-1])
            self._lead = _caption(before[:-1]) if has_lead else ""
        return f"{self._lead} {before[-1]}" if self._lead else _caption(before)


def _is_title(text: str) -> bool:
    return len(text) <= MAX_HEADING and not text.endswith((".", ":", ")"))


def _caption(before: list[str]) -> str:
    """The sentence that leads to a table, or else the lines of its title."""
    sentence = re.split(r"(?<=[a-z\d)]{2}\.) (?=[A-Z])", before[-1])[-1]
    if sentence.endswith((":", ").")):
        return sentence if len(sentence) <= MAX_CAPTION else f"…{sentence[-MAX_CAPTION:].partition(' ')[2]}"
    title = takewhile(lambda text: len(text) <= MAX_CAPTION and not text.endswith("."), before[:-5:-1])
    return " ".join(reversed(list(title)))[-MAX_CAPTION:]


def _with_words_kept_on_one_page(pages: Pages) -> Pages:
    """Bring the end of a word that a page break cut back to its start."""
    for page, following in zip(pages, pages[1:], strict=False):  # noqa: RUF007 (both lists are changed)
        if page and following and following[0].text[0].islower() and re.search(r"[a-z]-$", page[-1].text):
            tail, _, rest = following[0].text.partition(" ")
            page[-1:] = [
                replace(page[-1], text=page[-1].text[:-1], is_broken=True),
                replace(page[-1], text=tail),
            ]
            following[:1] = [replace(following[0], text=rest)] if rest else []
    return pages


def _title(stated: str, page: Page, body_size: float) -> str:
    """Metadata, if the first page says the same; else the page's opening words, if in display type."""
    blocks = blocks_of([page])
    if len(stated.split()) > 1 and stated.casefold() in " ".join(block.text for block in blocks).casefold():
        return stated
    sizes = [block.lines[0].size for block in blocks]
    if len(blocks) < 2 or sizes[0] <= body_size * 1.25 or len(blocks[0].text) > MAX_HEADING:
        return ""
    # A form is a cover of many short lines. It opens with the name of the office that prints it.
    is_form = len(blocks) > MAX_COVER_PARAGRAPHS and is_cover(page)
    return blocks[0].text if sizes[0] > max(sizes[1:6]) and not (is_form or is_label(blocks[0].text)) else ""
