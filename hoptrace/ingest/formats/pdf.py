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
from hoptrace.ingest.formats.pdf_file import PdfContent, read_content, render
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
from hoptrace.ingest.formats.pdf_lines import Line, RuledTable
from hoptrace.ingest.formats.pdf_page_numbers import printed_numbers
from hoptrace.ingest.formats.pdf_tables import Grid, with_tables
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.table_headers import count_header_rows, count_titles, is_amount

# When a file was saved says nothing about when its text was written; only a stated date counts.
STATED_DATE = re.compile(r"(?i)\b(?:filed|published|issued|dated)(?: on)?:? (\d{4}-\d\d-\d\d)")
MAX_CAPTION = 280
MAX_COVER_PARAGRAPHS = 12


def read(path: Path) -> Iterator[Document | Failure]:
    content = read_content(path)
    unread = content.scanned
    if unread and ocr.is_installed():
        for index in unread:
            content.pages[index] = ocr.read_lines(render(path, index)) or content.pages[index]
        unread = []
    if unread and not any(content.pages):
        raise UnreadableFile(path, "scanned: it has no text layer.", ocr.NEEDS_EXTRA)
    left_out = [f"{what} on {_numbers(indexes)}" for what, indexes in content.left_out.items()]
    left_out += [f"the embedded file {name}" for name in content.files]
    left_out += ["an XFA form, which only Adobe's viewers show"] * content.has_xfa
    yield replace(
        document_of(path, content),
        unread_pages=tuple(index + 1 for index in unread),
        left_out=tuple(left_out),
    )
    if unread:
        pages = f"{_numbers(unread)} {'were' if len(unread) > 1 else 'was'}"
        yield Failure(str(path), f"scanned {pages} left out. {ocr.NEEDS_EXTRA}", ocr.NEEDS_EXTRA)


def _numbers(indexes: list[int]) -> str:
    numbers = ", ".join(str(index + 1) for index in indexes[:10])
    more = f" and {len(indexes) - 10} more" if len(indexes) > 10 else ""
    return f"page{'s' * (len(indexes) > 1)} {numbers}{more}"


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
    for index, page in enumerate(laid_out):
        writer.page(page, content.comments.get(index, []))
    date = STATED_DATE.search(content.subject)
    document = writer.outline.document(title, iso_date(date[1]) if date else None)
    return replace(document, printed_pages=printed_numbers(content.pages, content.labels))


class _Writer:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._last: Line | None = None  # of the page before
        self._since_table: list[str] = []
        self._caption = ""
        self._lead = ""  # a sentence that leads to several tables, each under its own title
        self._header: list[str] = []
        self._ruled: RuledTable | None = None  # the last table, if ruled, with only the rows of its header

    def page(self, page: Page, comments: list[str]) -> None:
        self.outline.page()
        for index, item in enumerate(page):
            if isinstance(item, Grid) and item.ruled:
                self._ruled_table(item.ruled, opens_page=index == len(self._since_table) < 2)
            elif isinstance(item, Grid):
                self._table(item, opens_page=index == 0)
            else:
                self._text(item)
        self._last = page[-1].lines[-1] if page and isinstance(page[-1], Block) and page[-1].lines else None
        if comments:
            self.outline.paragraphs(comments)
            self._last = None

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
        indents = [0.0] * bool(header) + list(grid.indents) if grid.indents else []
        self.outline.table(rows, caption, 1 if header else 0, is_exact=True, indents=indents)
        self._since_table, self._header, self._last, self._ruled = [], header, None, None

    def _ruled_table(self, table: RuledTable, opens_page: bool) -> None:
        """One that goes on from the page before, in the same columns, keeps its header or its lack of one."""
        if self._since_table:
            self._caption = self._next_caption(self._since_table)
        rows, before = table.rows, self._ruled if opens_page and not table.has_bold_top else None
        if before and table.has_columns_of(before) and not any(row in before.rows for row in rows[:3]):
            header = before.rows
            indents = [0.0] * len(header) + table.indents
            self.outline.table(header + rows, self._caption, len(header), is_exact=True, indents=indents)
        else:
            titles = count_titles(rows)
            known = int(table.has_bold_top and not titles and not any(is_amount(c.text) for c in rows[0]))
            header = rows[titles : titles + count_header_rows(rows[titles:], known)]
            body = rows[titles + len(header) :]
            unused = (
                c.text for row in header[-1:] for at, c in enumerate(row) if not any(r[at].text for r in body)
            )
            self.outline.paragraphs(dict.fromkeys(unused))
            self.outline.table(rows, self._caption, known or None, indents=table.indents)
        self._since_table, self._header, self._last = [], [], None
        self._ruled = replace(table, rows=header)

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
        if not (page and following) or page[-1].table or following[0].table:
            continue
        if following[0].text[0].islower() and re.search(r"[a-z]-$", page[-1].text):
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
