"""The lines of a PDF, with their places and type, as PDFium reads them."""

import ctypes
import math
import re
import threading
import unicodedata
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.outline import one_line

# PDFium's mark for a hyphen at the end of a line.
BROKEN_WORD = "\ufffe"
LINE = re.compile(f"[^\\s{BROKEN_WORD}](?:[^\r\n{BROKEN_WORD}]*[^\\s{BROKEN_WORD}])?({BROKEN_WORD})?")
FIGURE = re.compile(r"[$€£¥(\-−+]*\d[\d.,]*[)%]*|[$€£¥%—–-]|\)%?|pts?|bps")
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx", re.IGNORECASE)
LIGATURE = re.compile("[\ufb00-\ufb06]")
UNPRINTABLE = re.compile("[\x01-\x08\x0e-\x1f\ue000-\uf8ff]")

# PDFium must never run in two threads at once, even on different files.
PDFIUM_LOCK = threading.Lock()


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    baseline: float  # grows upward
    size: float
    is_bold: bool
    is_row: bool  # ends in figures that stand apart, in columns
    is_broken: bool  # ends in the middle of a word, or at its hyphen


@dataclass(frozen=True, slots=True)
class PdfContent:
    pages: list[list[Line]]
    scanned_pages: int
    title: str
    subject: str


def read_lines(path: Path) -> PdfContent:
    with PDFIUM_LOCK, closing(_open(path)) as pdf:
        pages, scanned = [], 0
        for page in pdf:
            with closing(page), closing(page.get_textpage()) as characters:
                pages.append(_lines(characters))
                if not pages[-1] and any(True for _ in page.get_objects()):
                    scanned += 1
        return PdfContent(pages, scanned, _metadata(pdf, "Title"), _metadata(pdf, "Subject"))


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


def _lines(characters: pdfium.PdfTextPage) -> list[Line]:
    text = characters.get_text_range(errors="replace")
    if len(text) != characters.count_chars():
        # Offsets must be PDFium's character indexes, which only this slower way guarantees.
        codes = (raw.FPDFText_GetUnicode(characters, index) for index in range(characters.count_chars()))
        text = "".join(BROKEN_WORD if code == 2 else chr(code) if code < 0x110000 else " " for code in codes)
    lines = (_line(characters, match) for match in LINE.finditer(text))
    return [line for line in lines if line.text]


def _line(characters: pdfium.PdfTextPage, match: re.Match[str]) -> Line:
    written = match[0].removesuffix(BROKEN_WORD)
    first, last = match.start(), match.start() + len(written) - 1
    # The middle of a line is safe from drop capitals and footnote marks.
    middle = first + len(written[: len(written) // 2 + 1].rstrip()) - 1
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(characters, middle, matrix)
    raw.FPDFText_GetCharOrigin(characters, middle, x, y)
    size = abs(raw.FPDFText_GetFontSize(characters, middle)) * math.hypot(matrix.c, matrix.d) or 1.0
    written_out = LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), written)
    paired = written_out.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Line(
        text=one_line(UNPRINTABLE.sub("", paired.replace("\uf0b7", "•"))),
        left=characters.get_charbox(first)[0],
        right=characters.get_charbox(last)[2],
        baseline=y.value,
        size=round(size, 1),
        is_bold=all(_is_bold(characters, index) for index in (first, middle, last)),
        is_row=_ends_in_columns(characters, written, first, size),
        is_broken=bool(match[1]),
    )


def _is_bold(characters: pdfium.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(characters, index, name, len(name), None)
    return bool(BOLD_FONT.search(name.value))


def _ends_in_columns(characters: pdfium.PdfTextPage, written: str, offset: int, size: float) -> bool:
    words = list(re.finditer(r"\S+", written))
    while len(words) > 1 and FIGURE.fullmatch(words[-1][0]):
        figure = words.pop()
        gap = characters.get_charbox(offset + figure.start())[0]
        gap -= characters.get_charbox(offset + words[-1].end() - 1)[2]
        if gap > 1.2 * size:
            return True
    return False
