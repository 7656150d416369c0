"""Opens a PDF with PDFium, and takes from each page what a viewer shows."""

import math
import threading
from collections import defaultdict
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.formats.pdf_annotations import Annotations
from hoptrace.ingest.formats.pdf_characters import TextPage, text_of
from hoptrace.ingest.formats.pdf_copies import drop_copies
from hoptrace.ingest.formats.pdf_drawing import Drawing, Rect, turn_upright
from hoptrace.ingest.formats.pdf_hidden import hidden_characters, sampled
from hoptrace.ingest.formats.pdf_line_numbers import without_line_numbers
from hoptrace.ingest.formats.pdf_lines import Line
from hoptrace.ingest.formats.pdf_ruled import with_ruled_tables
from hoptrace.ingest.formats.pdf_symbols import symbols_in
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.outline import one_line

MAX_PAGES = 20_000
SCAN_PIXELS = 2000  # along the longer side
STAMP_CHARACTERS = 100
LARGE_PICTURE = 0.1  # of the page; a smaller one is taken for a logo

# PDFium must never run in two threads at once, even on different files.
PDFIUM_LOCK = threading.Lock()


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    page: int  # an index into the pages


@dataclass(slots=True)
class PdfContent:
    """Pages are named by their indexes."""

    pages: list[list[Line]]
    title: str = ""
    subject: str = ""
    bookmarks: tuple[Bookmark, ...] = ()
    labels: list[str] = field(default_factory=list)  # of each page, as the file states them
    comments: dict[int, list[str]] = field(default_factory=dict)
    scanned: list[int] = field(default_factory=list)
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # what, and where
    files: list[str] = field(default_factory=list)  # the names of those embedded
    has_xfa: bool = False


def read_content(path: Path) -> PdfContent:
    with PDFIUM_LOCK, closing(_open(path)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableFile(path, f"longer than the limit of {MAX_PAGES:,} pages. Split it.")
        content = PdfContent([], _metadata(pdf, "Title"), _metadata(pdf, "Subject"), _bookmarks(pdf))
        content.has_xfa = pdf.get_formtype() == raw.FORMTYPE_XFA_FULL
        if pdf.get_formtype() != raw.FORMTYPE_NONE:
            pdf.init_forms()  # the values of fields are read through it
        content.files += [
            one_line(pdf.get_attachment(at).get_name()) for at in range(pdf.count_attachments())
        ]
        for index, page in enumerate(pdf):
            with closing(page):
                _add_page(content, index, page)
        if content.pages and _label(pdf, 0):
            content.labels = [_label(pdf, index) for index in range(len(pdf))]
        return content


def render(path: Path, index: int) -> Any:
    """One page as a Pillow image."""
    with PDFIUM_LOCK, closing(_open(path)) as pdf, closing(pdf[index]) as page:  # noqa: SIM117
        with closing(page.render(scale=SCAN_PIXELS / max(page.get_size()))) as bitmap:
            return bitmap.to_pil().copy()


def _add_page(content: PdfContent, index: int, page: pdfium.PdfPage) -> None:
    with ExitStack() as stack:
        characters = stack.enter_context(closing(page.get_textpage()))
        if turn := turn_upright(page, characters):
            characters = stack.enter_context(closing(page.get_textpage()))
        if drop_copies(page, characters, drawing := Drawing(page)):
            characters = stack.enter_context(closing(page.get_textpage()))
        notes, text = Annotations(page, characters, turn), text_of(characters)
        hidden = hidden_characters(page, characters, text, drawing)
        has_hidden_words = any(text[at].isalnum() for at in hidden)
        if changes := symbols_in(characters, text, sampled(drawing)) | hidden:
            text = "".join(changes.get(at, character) for at, character in enumerate(text))
        lines = TextPage(characters, text, sorted(drawing.level + notes.strikes), drawing.upright).lines()
    is_scanned = _is_scanned(page, lines, drawing)
    content.scanned += [index] * is_scanned
    content.files += notes.files
    content.comments[index] = notes.comments
    has_picture = not is_scanned and any(_is_unread(page, rect, lines) for rect in drawing.pictures)
    for what, is_there in (
        ("hidden text", notes.has_hidden or has_hidden_words),
        ("pictures", has_picture),
        ("stamps, handwriting or media", notes.has_unread),
    ):
        if is_there:
            content.left_out[what].append(index)
    content.pages.append(with_ruled_tables(notes.among(without_line_numbers(lines)), drawing))


def _label(pdf: pdfium.PdfDocument, index: int) -> str:
    try:
        return one_line(pdf.get_page_label(index))
    except UnicodeError:
        return ""


def _open(path: Path) -> pdfium.PdfDocument:
    if not path.stat().st_size:
        raise UnreadableFile(path, "empty: it holds no text.")
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableFile(path, "encrypted with a password. Save a copy without one.") from error
        raise UnreadableFile(path, "corrupt, or not a PDF file. Save or download it again.") from error


def _metadata(pdf: pdfium.PdfDocument, key: str) -> str:
    try:
        return one_line(pdf.get_metadata_value(key))
    except UnicodeError:  # damaged metadata is no reason to refuse the pages
        return ""


def _bookmarks(pdf: pdfium.PdfDocument) -> tuple[Bookmark, ...]:
    try:
        found = [(one_line(mark.get_title()), mark.level + 1, mark.get_dest()) for mark in pdf.get_toc()]
    except UnicodeError:
        return ()
    placed = ((title, level, place.get_index()) for title, level, place in found if title and place)
    return tuple(Bookmark(title, level, page) for title, level, page in placed if page is not None)


def _is_scanned(page: pdfium.PdfPage, lines: list[Line], drawing: Drawing) -> bool:
    """A picture with no text, or a large one under a stamp such as a page number."""
    if sum(len(line.text) for line in lines) > STAMP_CHARACTERS:
        return False
    if not lines:
        # Letters may be drawn as outlines; a blank page has a few shapes at most.
        return bool(drawing.pictures) or drawing.shapes > 20
    return sum(_share(page, rect) for rect in drawing.pictures) > (0.7 if len(lines) > 1 else 0.3)


def _is_unread(page: pdfium.PdfPage, picture: Rect, lines: list[Line]) -> bool:
    """A picture with text over it is a background, or a scan with its text."""
    left, bottom, right, top = picture
    over = (
        line for line in lines if bottom < line.baseline < top and left < line.right and line.left < right
    )
    return _share(page, picture) > LARGE_PICTURE and sum(len(line.text) for line in over) < STAMP_CHARACTERS


def _share(page: pdfium.PdfPage, rect: Rect) -> float:
    return float((rect[2] - rect[0]) * (rect[3] - rect[1]) / math.prod(page.get_size()))
