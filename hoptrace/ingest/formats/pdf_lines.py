"""The lines of a PDF, with their places and type, as PDFium reads them."""

import ctypes
import math
import re
import threading
import unicodedata
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.notation import lowered, raised
from hoptrace.ingest.outline import one_line

# PDFium's mark for a hyphen at the end of a line.
BROKEN_WORD = "\ufffe"
LINE = re.compile(f"[^\\s{BROKEN_WORD}](?:[^\r\n{BROKEN_WORD}]*[^\\s{BROKEN_WORD}])?({BROKEN_WORD})?")
WORD = re.compile(r"\S+")
NUMBER = re.compile(r"\d(?:[\d.,]*\d)?(?:[^\W\d_]\b)?")
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx", re.IGNORECASE)
ITALIC_FONT = re.compile(rb"ital|oblique|-\w*it$|cmti", re.IGNORECASE)
LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")
ARABIC = re.compile("[\u0621-\u06d3]{2,}")
IN_WRITTEN_ORDER = re.compile("ل[اأإآ]|الله")
UNPRINTABLE = re.compile("[\x01-\x08\x0e-\x1f\ue000-\uf8ff]")
CELL_GAP = 0.75  # of the type size; a space is 0.25 to 0.6
MAX_PAGES = 20_000
SCAN_PIXELS = 2000  # along the longer side
STAMP_CHARACTERS = 100

# PDFium must never run in two threads at once, even on different files.
PDFIUM_LOCK = threading.Lock()


class Piece(NamedTuple):
    """Words with no wide gap between them."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    baseline: float  # grows upward
    size: float
    pieces: tuple[Piece, ...]
    is_bold: bool = False
    is_broken: bool = False  # ends in the middle of a word, or at its hyphen
    is_italic: bool = False

    @property
    def is_row(self) -> bool:
        """Whether it ends in a figure that stands apart."""
        return len(self.pieces) > 1 and not any(map(str.isalpha, self.pieces[-1].text))


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    page: int  # an index into the pages


@dataclass(frozen=True, slots=True)
class PdfContent:
    pages: list[list[Line]]
    scanned: list[int]  # indexes into `pages`
    title: str
    subject: str
    bookmarks: tuple[Bookmark, ...] = ()


def read_lines(path: Path) -> PdfContent:
    with PDFIUM_LOCK, closing(_open(path)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise UnreadableFile(path, f"longer than the limit of {MAX_PAGES:,} pages. Split it.")
        pages, scanned = [], []
        for index, page in enumerate(pdf):
            with closing(page), closing(page.get_textpage()) as characters:
                pages.append(_TextPage(characters).lines())
                if _is_scanned(page, pages[-1]):
                    scanned.append(index)
        return PdfContent(pages, scanned, _metadata(pdf, "Title"), _metadata(pdf, "Subject"), _bookmarks(pdf))


def render(path: Path, index: int) -> Any:
    """One page as a Pillow image."""
    with PDFIUM_LOCK, closing(_open(path)) as pdf, closing(pdf[index]) as page:  # noqa: SIM117
        with closing(page.render(scale=SCAN_PIXELS / max(page.get_size()))) as bitmap:
            return bitmap.to_pil().copy()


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


def _is_scanned(page: pdfium.PdfPage, lines: list[Line]) -> bool:
    """A picture with no text, or one that fills the page under a stamp such as a page number."""
    if sum(len(line.text) for line in lines) > STAMP_CHARACTERS:
        return False
    images = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if not lines:
        # Letters may be drawn as outlines; a blank page has a few shapes at most.
        return bool(images) or sum(1 for _ in page.get_objects()) > 20
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(area > math.prod(page.get_size()) * 0.7)


class _TextPage:
    """Calls into PDFium are most of the reading time, so few characters of a line are measured."""

    def __init__(self, characters: pdfium.PdfTextPage) -> None:
        self._page = characters.raw
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        # Made once: ctypes would make a pointer for each call.
        self._to_box, self._to_x, self._to_y = map(ctypes.pointer, (self._box, self._x, self._y))
        self._font = ctypes.create_string_buffer(128)
        self._text: str = characters.get_text_range(errors="replace")
        if len(self._text) != characters.count_chars():
            # Offsets must be PDFium's character indexes, which only this slower way guarantees.
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(characters.count_chars()))
            self._text = "".join(BROKEN_WORD if c == 2 else chr(c) if c < 0x110000 else " " for c in codes)
        self._text = ARABIC.sub(self._with_ligatures_in_order, self._text)

    def lines(self) -> list[Line]:
        lines = (self._line(match) for match in LINE.finditer(self._text))
        return [line for line in lines if line.text]

    def _line(self, match: re.Match[str]) -> Line:
        written = match[0].removesuffix(BROKEN_WORD)
        start, end = match.start(), match.start() + len(written)
        # The middle of a line is safe from drop capitals. Of it and the start, the larger is no raised mark.
        middle = start + len(written[: len(written) // 2 + 1].rstrip()) - 1
        size = self._size(middle)
        if len(written) < 40 and size < (opening := self._size(start)) < size * 2:
            middle, size = start, opening
        baseline = self._baseline(middle)
        has_marks = self._has_marks(start, end, baseline, size)
        pieces = [
            Piece(text, left, right)
            for first, last, left, right in self._stretches(start, end, size)
            if (
                text := _plain(
                    self._marked(first, last, baseline, size) if has_marks else self._text[first:last]
                )
            )
        ]
        texts, lefts, rights = zip(*pieces or [Piece("", 0, 0)], strict=True)
        return Line(
            text=" ".join(texts),
            left=min(lefts),
            right=max(rights),
            baseline=baseline,
            size=max(round(size, 1), 0.1),
            pieces=tuple(pieces),
            is_bold=all(BOLD_FONT.search(self._font_name(at)) for at in (middle, start, end - 1)),
            is_broken=bool(match[1]),
            is_italic=all(ITALIC_FONT.search(self._font_name(at)) for at in (middle, start, end - 1)),
        )

    def _has_marks(self, start: int, end: int, baseline: float, size: float) -> bool:
        """Whether a number starts or ends off the baseline."""
        for number in NUMBER.finditer(self._text, start, end):
            for index in {number.start(), number.end() - 1}:
                if abs(self._baseline(index) - baseline) > size * 0.1:
                    return True
        return False

    def _stretches(self, start: int, end: int, size: float) -> list[tuple[int, int, float, float]]:
        """The offsets and edges of each piece."""
        (left, first_right), (last_left, right) = self._edges(start), self._edges(end - 1)
        left, right = min(left, last_left), max(right, first_right)
        is_dense = end - start > 60 and right - left < (end - start) * size * 0.52
        if is_dense and not re.search(r"[\d—–-][)%]*$", self._text[end - 3 : end]):
            return [(start, end, left, right)]  # prose: it has no room for a gap
        found: list[tuple[int, int, float, float]] = []
        for word in WORD.finditer(self._text, start, end):
            opening, stop = word.span()
            edges = self._edges(opening)
            left, *_, right = sorted(edges + self._edges(stop - 1) if stop - opening > 1 else edges)
            if found:
                first, _, before_left, before_right = found[-1]
                gap = max(left - before_right, before_left - right) / size
                if gap < (CELL_GAP / 2 if word[0] in "$€£¥" else CELL_GAP):
                    found[-1] = (first, stop, min(left, before_left), max(right, before_right))
                    continue
            found.append((opening, stop, left, right))
        if len(found) < 5:
            return found
        gaps = [after[2] - before[3] for before, after in pairwise(found)]
        is_justified = max(gaps) < min(min(gaps) * 1.15, size * 2.5)
        if is_justified and sum(self._text[first].islower() for first, *_ in found) > 1:
            return [(start, end, found[0][2], found[-1][3])]
        return found

    def _marked(self, start: int, end: int, baseline: float, size: float) -> str:
        def shift(index: int) -> int:
            rise = 0 if self._text[index].isspace() else (self._baseline(index) - baseline) / size
            if abs(rise) < 0.1 or self._size(index) > size * 0.9:
                return 0
            # PDFium may join the mark that opens a line to the line above.
            return -1 if -0.45 < rise < 0 else 1

        runs = ((way, "".join(self._text[i] for i in run)) for way, run in groupby(range(start, end), shift))
        return "".join(raised(t) if way > 0 else lowered(t) if way else t for way, t in runs)

    def _with_ligatures_in_order(self, word: re.Match[str]) -> str:
        """PDFium reverses right-to-left text by letter, and so also the letters that share one glyph."""
        runs = groupby(range(*word.span()), self._edges)
        glyphs = ("".join(word.string[index] for index in run) for _, run in runs)
        return "".join(glyph if IN_WRITTEN_ORDER.fullmatch(glyph) else glyph[::-1] for glyph in glyphs)

    def _edges(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetLooseCharBox(self._page, index, self._to_box)
        return self._box.left, self._box.right

    def _baseline(self, index: int) -> float:
        raw.FPDFText_GetCharOrigin(self._page, index, self._to_x, self._to_y)
        return self._y.value

    def _size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._page, index, self._matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return float(abs(raw.FPDFText_GetFontSize(self._page, index)) * scale) or 1.0

    def _font_name(self, index: int) -> bytes:
        length = raw.FPDFText_GetFontInfo(self._page, index, self._font, len(self._font), None)
        return self._font.value if 0 < length <= len(self._font) else b""


def _plain(written: str) -> str:
    if written.isascii() and written.isprintable():
        return " ".join(written.split())
    written = LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), written)
    paired = written.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return one_line(UNPRINTABLE.sub("", paired.replace("\uf0b7", "•")))
