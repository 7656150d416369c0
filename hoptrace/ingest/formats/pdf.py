"""PDF: pages of whole paragraphs, with the headings and tables that the type makes evident."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.formats.pdf_layout import (
    Pages,
    Typography,
    runs_on,
    with_whole_lines,
    without_running_text,
)
from hoptrace.ingest.formats.pdf_lines import Line, PdfContent, read_lines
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
YEARS = re.compile(r"(?:(?:19|20)\d\d ?)+")
MAX_HEADING = 150
MAX_TABLE_HEADER = 300


def read(path: Path) -> Iterator[Document | Failure]:
    content = read_lines(path)
    if content.scanned_pages and not any(content.pages):
        raise UnreadableFile(path, "scanned: it has no text layer. Run OCR on it first.")
    pages = _with_words_kept_on_one_page(without_running_text([with_whole_lines(p) for p in content.pages]))
    typography = Typography(pages)
    outline = Outline(path)
    last: Line | None = None
    for page in pages:
        outline.page()
        _write_page(list(typography.paragraphs(page)), last, typography, outline)
        last = page[-1] if page else None
    date = STATED_DATE.search(content.subject)
    yield outline.document(_title(content, pages, typography), iso_date(date[1]) if date else None)
    if content.scanned_pages * 2 > len(pages):
        reason = f"{content.scanned_pages} of its {len(pages)} pages are scanned, and were left out. Run OCR."
        yield Failure(str(path), reason)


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


def _write_page(
    blocks: list[list[Line]], last: Line | None, typography: Typography, outline: Outline
) -> None:
    headers = _table_headers(blocks)
    in_table, skip_to = False, 0
    for index, block in enumerate(blocks):
        if index < skip_to:
            continue
        text = typography.join(block)
        if index in headers:
            skip_to, in_table = headers[index], True
            header = " ".join(typography.join(lines) for lines in blocks[index:skip_to])
            outline.section(table_header=header[:MAX_TABLE_HEADER])
            outline.paragraph(header)
        elif index == 0 and last and runs_on(last, block[0]):
            outline.resume(text)
        elif in_table and _is_within_table(blocks, index, headers):
            outline.paragraph(text)
        elif level := _heading_level(block, text, typography.body_size):
            in_table = False
            outline.heading(text, level)
        else:
            if in_table:
                in_table = False
                outline.section()
            outline.paragraph(text)
    if in_table:
        outline.section()


def _is_data_row(block: list[Line]) -> bool:
    return block[-1].is_row and not YEARS.fullmatch(block[-1].text)


def _is_within_table(blocks: list[list[Line]], index: int, headers: dict[int, int]) -> bool:
    """A row, or a label among rows."""
    for ahead, block in enumerate(blocks[index : index + 3], index):
        if ahead in headers or _is_data_row(block):
            return ahead not in headers
        if len(block) > 1 and block[-1].text.endswith("."):
            break
    return False


def _table_headers(blocks: list[list[Line]]) -> dict[int, int]:
    """The start and end of each run of blocks that stands over a table's figures, not over its labels."""
    headers: dict[int, int] = {}
    previous_row = -1
    for index, block in enumerate(blocks):
        if not _is_data_row(block):
            continue
        row = block[-1]
        edge = row.left + (row.right - row.left) * 0.2
        above = [i for i in range(previous_row + 1, index) if _is_over_figures(blocks[i], row, edge)]
        if above and index - above[-1] <= 3:
            start = end = above[-1]
            while start - 1 in above:
                start -= 1
            headers[start] = end + 1
        previous_row = index
    return headers


def _is_over_figures(block: list[Line], row: Line, edge: float) -> bool:
    # A centred line in capitals is the table's title.
    is_title = block[0].text[:12].isupper() and len(block[0].text) > 20
    return not is_title and all(line.left > edge and line.baseline > row.baseline for line in block)


def _heading_level(block: list[Line], text: str, body_size: float) -> int:
    """Zero for body text; otherwise lower for the more prominent."""
    size = block[0].size
    stands_out = size > body_size * 1.15 or (size > body_size * 0.85 and all(line.is_bold for line in block))
    is_phrase = len(text) <= MAX_HEADING and not text[0].islower() and not re.search(r"[,;:]$", text)
    if (
        not stands_out
        or not is_phrase
        or block[-1].is_row
        or sum(map(str.isalpha, text)) < max(2, len(text) / 2)
    ):
        return 0
    if text.endswith(".") and len(text.split()) > 12:
        return 0
    rank = next((rank for rank, pattern in enumerate(NUMBERINGS) if re.match(pattern, text)), len(NUMBERINGS))
    return 1 + rank + (0 if rank < len(NUMBERINGS) or size > body_size * 1.15 else 1)


def _title(content: PdfContent, pages: Pages, typography: Typography) -> str:
    """Metadata, if the first page says the same; else the page's opening words, if in display type."""
    blocks = list(typography.paragraphs(pages[0])) if pages else []
    opening = " ".join(typography.join(block) for block in blocks).casefold()
    if len(content.title.split()) > 1 and content.title.casefold() in opening:
        return content.title
    if len(blocks) > 1 and blocks[0][0].size > typography.body_size * 1.25:
        title = typography.join(blocks[0])
        if len(title) <= MAX_HEADING and all(block[0].size < blocks[0][0].size for block in blocks[1:6]):
            return title
    return ""
