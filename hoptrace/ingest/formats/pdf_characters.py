"""Makes lines of the characters that PDFium reads on a page."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import and_

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.formats import pdf_calls as calls
from hoptrace.ingest.formats.pdf_drawing import Rule
from hoptrace.ingest.formats.pdf_lines import CELL_GAP, Line, Piece
from hoptrace.ingest.notation import lowered, raised
from hoptrace.ingest.outline import one_line

# PDFium's mark for a hyphen at the end of a line.
BROKEN_WORD = "\ufffe"
LINE = re.compile(f"[^\\s{BROKEN_WORD}](?:[^\r\n{BROKEN_WORD}]*[^\\s{BROKEN_WORD}])?({BROKEN_WORD})?")
WORD = re.compile(r"\S+")
NUMBER = re.compile(r"\d(?:[\d.,]*\d)?(?:[^\W\d_]\b)?")
FIGURE_END = re.compile(r"[\d—–-][)%]*$")
LEADER = "...."
AFTER_LEADER = re.compile(r"(?<=\.{4}) +\d")
NEXT_CELL = re.compile(rf"{AFTER_LEADER.pattern}|(?<=[\d)%—]) [$€£¥] \(?[\d—]")
LONG_WORD = re.compile(r"[^\W\d_]{4}|\d+\.\d")
BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx", re.IGNORECASE)
ITALIC_FONT = re.compile(rb"ital|oblique|-\w*it$|cmti", re.IGNORECASE)
LIGATURE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]")
ARABIC = re.compile("[\u0621-\u06d3]{2,}")
IN_WRITTEN_ORDER = re.compile("ل[اأإآ]|الله")
UNPRINTABLE = re.compile("[\x01-\x08\x0e-\x1f\ue000-\uf8ff]")
STRIKE = (0.16, 0.5)  # how far over the baseline a line runs through small letters, in type sizes


def text_of(characters: pdfium.PdfTextPage) -> str:
    """Its offsets are PDFium's character indexes."""
    text: str = characters.get_text_range(errors="replace")
    if len(text) == characters.count_chars():
        return text
    codes = (raw.FPDFText_GetUnicode(characters, index) for index in range(characters.count_chars()))
    return "".join(BROKEN_WORD if c == 2 else chr(c) if c < 0x110000 else " " for c in codes)


class TextPage:
    """Calls into PDFium are most of the reading time, so few characters of a line are measured."""

    def __init__(
        self, characters: pdfium.PdfTextPage, text: str, level: list[Rule], upright: list[Rule]
    ) -> None:
        self._page, self._address = characters.raw, ctypes.byref(characters.raw.contents)
        self._level, self._heights, self._upright = level, [rule.at for rule in level], upright
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._to_box, self._to_matrix, self._to_x, self._to_y = map(
            ctypes.byref, (self._box, self._matrix, self._x, self._y)
        )
        self._font = ctypes.create_string_buffer(128)
        self._fonts: dict[int, tuple[bool, bool]] = {}
        self._text = ARABIC.sub(self._with_ligatures_in_order, text)

    def lines(self) -> list[Line]:
        lines = []
        for match in LINE.finditer(self._text):
            last = match.end() - bool(match[1])
            for start, end in self._levels(match.start(), last):
                lines.append(self._line(start, end, is_broken=bool(match[1]) and end == last))
        return [line for line in lines if line.text]

    def _levels(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """PDFium may run the rows of a table into one line. A word at another height starts a new one."""
        first = self._baseline(start)
        if abs(first - self._baseline(end - 1)) > 1 and not self._is_sideways(start):
            last, height, size, size_before = start, first, 0.0, 0.0
            for word in WORD.finditer(self._text, start, end):
                own_height, own_size = self._baseline(word.start()), self._size(word.start())
                step = abs(own_height - height)
                is_no_mark = own_size < size * 0.9 < size_before and LONG_WORD.match(word[0])
                least = 0.1 if is_no_mark else 0.3 if own_size == size else 0.8
                least = least if last - start > 3 else 0.8  # the mark of a list's item may stand off its line
                if size and step > least * max(size, own_size):
                    yield start, last
                    start, size = word.start(), 0.0
                if own_size >= size:  # a raised mark does not set the height
                    height, size = own_height, own_size
                if size > 1.5 * self._size(word.end() - 1) and len(word[0]) > 3:  # a drop capital
                    height, size = self._baseline(word.end() - 1), self._size(word.end() - 1)
                last, size_before = word.end(), own_size
        yield start, end

    def _line(self, start: int, end: int, is_broken: bool) -> Line:
        written = self._text[start:end]
        # The middle of a line is safe from drop capitals. Of it and the start, the larger is no raised mark.
        middle = start + len(written[: len(written) // 2 + 1].rstrip()) - 1
        size = self._size(middle)
        if len(written) < 40 and size < (opening := self._size(start)) < size * 2:
            middle, size = start, opening
        baseline = self._baseline(middle)
        is_sideways = self._is_sideways(middle)
        has_marks = not is_sideways and self._has_marks(start, end, baseline, size)
        stretches = self._stretches(start, end, baseline, size)
        struck = set() if is_sideways else self._struck(start, end, baseline, size)

        marks = (baseline, size) if has_marks else None
        pieces = [
            Piece(text, left, right)
            for first, last, left, right in stretches
            if (
                text := self._redlined(first, last, marks, struck)
                if struck
                else self._shown(first, last, marks)
            )
        ]
        is_bold, is_italic = self._style(middle)
        for at in (start, end - 1) if is_bold or is_italic else ():
            is_bold, is_italic = map(and_, (is_bold, is_italic), self._style(at))
        texts, lefts, rights = zip(*pieces or [Piece("", 0, 0)], strict=True)
        return Line(
            text=" ".join(texts),
            left=min(lefts),
            right=max(rights),
            baseline=baseline,
            size=max(round(size, 1), 0.1),
            pieces=tuple(pieces),
            is_bold=is_bold,
            is_broken=is_broken,
            is_italic=is_italic,
            is_sideways=is_sideways,
            rules_under=tuple(rule[1:] for rule in self._rules(baseline - 0.9 * size, baseline)),
        )

    def _shown(self, start: int, end: int, marks: tuple[float, float] | None) -> str:
        """`marks` is the line's baseline and size, if anything in it is raised or lowered."""
        return _plain(self._marked(start, end, *marks) if marks else self._text[start:end])

    def _redlined(self, start: int, end: int, marks: tuple[float, float] | None, struck: set[int]) -> str:
        runs = ((is_struck, list(run)) for is_struck, run in groupby(range(start, end), struck.__contains__))
        parts = ((is_struck, self._shown(run[0], run[-1] + 1, marks)) for is_struck, run in runs)
        return " ".join(f"~~{text}~~" if is_struck else text for is_struck, text in parts if text)

    def _rules(self, low: float, high: float) -> list[Rule]:
        return self._level[bisect_left(self._heights, low) : bisect_left(self._heights, high)]

    def _struck(self, start: int, end: int, baseline: float, size: float) -> set[int]:
        """A line that strikes words ends where they do. One that goes far beyond them is a chart's."""
        struck: set[int] = set()
        rules = self._rules(baseline + STRIKE[0] * size, baseline + STRIKE[1] * size)
        if not rules:
            return struck
        inked = [at for at in range(start, end) if not self._text[at].isspace()]
        places = [(at, *self._edges(at)) for at in inked if abs(self._baseline(at) - baseline) < size / 10]
        for rule in rules:
            under = [place for place in places if rule.start < (place[1] + place[2]) / 2 < rule.end]
            length = rule.end - rule.start
            if (
                under
                and 0.6 * (length - size / 2) < abs(under[-1][2] - under[0][1]) < 1.1 * length + size / 10
            ):
                struck.update(range(under[0][0], under[-1][0] + 1))
        return struck if any(self._text[at].isalnum() for at in struck) else set()

    def _has_marks(self, start: int, end: int, baseline: float, size: float) -> bool:
        """Whether a number starts or ends off the baseline."""
        for number in NUMBER.finditer(self._text, start, end):
            for index in {number.start(), number.end() - 1}:
                calls.character_origin(self._address, index, self._to_x, self._to_y)
                if abs(self._y.value - baseline) > size * 0.1:
                    return True
        return False

    def _stretches(
        self, start: int, end: int, baseline: float, size: float
    ) -> list[tuple[int, int, float, float]]:
        """The offsets and edges of each piece."""
        (left, first_right), (last_left, right) = self._edges(start), self._edges(end - 1)
        left, right = min(left, last_left), max(right, first_right)
        posts = [r.at for r in self._upright if left < r.at < right and r.start < baseline + size / 3 < r.end]
        is_dense = end - start > 60 and right - left < (end - start) * size * 0.52
        has_figure = self._text[start].isdigit() or FIGURE_END.search(self._text, end - 3, end)
        if is_dense and not (posts or has_figure or self._text.find(LEADER, start, end) > 0):
            return [(start, end, left, right)]  # prose: it has no room for a gap
        found: list[tuple[int, int, float, float]] = []
        for word in WORD.finditer(self._text, start, end):
            opening, stop = word.span()
            left, right = self._edges(opening)
            if stop - opening > 1:
                last_left, last_right = self._edges(stop - 1)
                left, right = (left, last_right) if left < last_left else (last_left, right)
            if found:
                first, last, before_left, before_right = found[-1]
                gap = max(left - before_right, before_left - right) / size
                is_near = gap < (CELL_GAP / 2 if word[0] in "$€£¥" else CELL_GAP)
                if is_near and not (
                    (posts and any(before_right - 1 < post < left + 1 for post in posts))
                    or (NEXT_CELL if len(found) > 1 else AFTER_LEADER).match(self._text, last, end)
                ):
                    found[-1] = (first, stop, min(left, before_left), max(right, before_right))
                    continue
            found.append((opening, stop, left, right))
        if len(found) < 5 or posts:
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
        calls.character_box(self._address, index, self._to_box)
        return self._box.left, self._box.right

    def _baseline(self, index: int) -> float:
        calls.character_origin(self._address, index, self._to_x, self._to_y)
        return self._y.value

    def _size(self, index: int) -> float:
        calls.character_matrix(self._address, index, self._to_matrix)
        scale = math.hypot(self._matrix.c, self._matrix.d)
        return float(abs(calls.character_size(self._address, index)) * scale) or 1.0

    def _is_sideways(self, index: int) -> bool:
        calls.character_matrix(self._address, index, self._to_matrix)
        return bool(abs(self._matrix.b) > abs(self._matrix.a) / 5)

    def _style(self, index: int) -> tuple[bool, bool]:
        """Whether its font is bold, and whether italic."""
        font = calls.font(calls.character_object(self._address, index))
        if font not in self._fonts:
            length = raw.FPDFText_GetFontInfo(self._page, index, self._font, len(self._font), None)
            name = self._font.value if 0 < length <= len(self._font) else b""
            self._fonts[font] = bool(BOLD_FONT.search(name)), bool(ITALIC_FONT.search(name))
        return self._fonts[font]


def _plain(written: str) -> str:
    if written.isascii() and written.isprintable():
        return " ".join(written.split())
    written = LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), written)
    paired = written.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return one_line(UNPRINTABLE.sub("", paired.replace("\uf0b7", "•")))
