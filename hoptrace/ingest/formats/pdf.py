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
from hoptrace.ingest.formats.pdf_columns import NOTE
from hoptrace.ingest.formats.pdf_layout import (
    Margins,
    Pages,
    Typography,
    runs_on,
    with_whole_lines,
    without_running_text,
)
from hoptrace.ingest.formats.pdf_lines import Line, PdfContent, read_lines, render
from hoptrace.ingest.formats.pdf_tables import Grid, Parts, with_tables
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.outline import Outline

# Where type does not tell headings apart, their numbering does. Outermost first.
NUMBERINGS = (
    r"(?i)(part|book|chapter) [\dIVX]+\b",
    r"(?i)(item|article|section) [\dIVX]+",
    r"(?i)note \d|\d+\.? ",
)
# When a file was saved says nothing about when its text was written; only a stated date counts.
STATED_DATE = re.compile(r"(?i)\b(?:filed|published|issued|dated)(?: on)?:? (\d{4}-\d\d-\d\d)")
MAX_HEADING = 150
MAX_CAPTION = 280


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
    writer = _Writer(Outline(path), typography)
    for page, own in zip(pages, parts, strict=True):
        writer.page(page, own)
    date = STATED_DATE.search(content.subject)
    return writer.outline.document(_title(content, pages, typography), iso_date(date[1]) if date else None)


class _Writer:
    def __init__(self, outline: Outline, typography: Typography) -> None:
        self.outline, self._typography = outline, typography
        self._last: Line | None = None  # of the page before
        self._since_table: list[str] = []
        self._caption = ""
        self._lead = ""  # a sentence that leads to several tables, each under its own title
        self._header: list[str] = []

    def page(self, lines: list[Line], parts: Parts) -> None:
        self.outline.page()
        margins = self._typography.margins(lines)
        for index, part in enumerate(parts):
            if isinstance(part, Grid):
                self._table(part, opens_page=index == 0)
            else:
                self._text(part, margins)
        self._last = parts[-1][-1] if parts and isinstance(parts[-1], list) else None

    def _text(self, run: list[Line], margins: Margins) -> None:
        for block in self._typography.paragraphs(run, margins):
            text = self._typography.join(block)
            if self._last and runs_on(self._last, block[0]):
                self.outline.resume(text)
            elif level := _heading_level(block, text, self._typography.body_size):
                self.outline.heading(text, level)
            else:
                self.outline.paragraph(text)
            self._last = None
            self._since_table.append(text)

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


def _heading_level(block: list[Line], text: str, body_size: float) -> int:
    """Zero for body text; otherwise lower for the more prominent."""
    size = block[0].size
    stands_out = size > body_size * 1.15 or (size > body_size * 0.85 and all(line.is_bold for line in block))
    if not stands_out:
        return 0
    is_phrase = len(text) <= MAX_HEADING and not text[0].islower() and not re.search(r"[,;:]$", text)
    if not is_phrase or NOTE.fullmatch(text) or sum(map(str.isalpha, text)) < max(2, len(text) / 2):
        return 0
    if text.endswith(".") and len(text.split()) > 12:
        return 0
    rank = next((rank for rank, pattern in enumerate(NUMBERINGS) if re.match(pattern, text)), len(NUMBERINGS))
    return 1 + rank + (0 if rank < len(NUMBERINGS) or size > body_size * 1.15 else 1)


def _title(content: PdfContent, pages: Pages, typography: Typography) -> str:
    """Metadata, if the first page says the same; else the page's opening words, if in display type."""
    blocks = list(typography.paragraphs(pages[0], typography.margins(pages[0]))) if pages else []
    opening = " ".join(typography.join(block) for block in blocks).casefold()
    if len(content.title.split()) > 1 and content.title.casefold() in opening:
        return content.title
    if len(blocks) > 1 and blocks[0][0].size > typography.body_size * 1.25:
        title = typography.join(blocks[0])
        if len(title) <= MAX_HEADING and all(block[0].size < blocks[0][0].size for block in blocks[1:6]):
            return title
    return ""
