"""From the lines of a PDF to its paragraphs: running text dropped, broken words mended."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from hoptrace.ingest.formats.pdf_lines import CELL_GAP, Line, Piece
from hoptrace.ingest.notation import lowered, raised

Pages = list[list[Line]]

EDGE_LINES = 3
MAX_MARK = 12  # characters
MAX_MARKS = 200  # on a page
PAGE_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![\d.,])")
BULLET = re.compile(r"[•◦▪■●‣☐☒]|(?:\(\w{1,2}\)|\d{1,2}\.) [A-Z]")
SENTENCE_ENDS = tuple(".!?:。！？：")
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def with_whole_lines(lines: list[Line]) -> list[Line]:
    """PDFium starts a new line at a raised mark or an accent; put such pieces together again."""
    whole: list[Line] = []
    for line in _with_marks_in_place(lines):
        under = [whole.pop()] if len(whole) > 1 and _ends_late(whole[-2], whole[-1], line) else []
        _add(whole, line)
        whole += under
    return whole


def _ends_late(start: Line, under: Line, end: Line) -> bool:
    """A line's end may be written after the row under it. Unlike a wrapped cell, that row reaches as far."""
    return (
        abs(start.baseline - end.baseline) < end.size / 10
        and start.size == end.size
        and len(under.pieces) > 1
        and 0.8 < (end.baseline - under.baseline) / end.size < 2
        and start.right - 1 < end.left
        and end.right < under.right + 1
    )


def _add(whole: list[Line], line: Line) -> None:
    last = whole[-1] if whole else None
    size = max(last.size, line.size) if last else 0
    if not last or abs(last.baseline - line.baseline) > size * 0.6 or line.left - last.right < -size:
        whole.append(line)
        return
    gap = (line.left - last.right) / size
    if last.table or line.table or last.is_sideways or line.is_sideways:
        whole.append(line)
        return
    if gap > CELL_GAP and (abs(last.baseline - line.baseline) > size / 5 or line.size != last.size):
        whole.append(line)
        return
    main = max(
        last,
        line,
        key=lambda part: (
            part.size > size * 0.9 or len(part.text) > MAX_MARK,
            part.size * len(part.text),
        ),
    )
    before, after = _as_set(last, line), _as_set(line, last)
    if gap <= CELL_GAP:
        text = before[-1].text + (" " if gap > 0.15 else "") + after[0].text
        before, after = before[:-1], (Piece(text, before[-1].left, after[0].right), *after[1:])
    pieces = before + after
    ends = replace(main, left=last.left, right=line.right, is_broken=line.is_broken)
    whole[-1] = replace(ends, text=" ".join(piece.text for piece in pieces), pieces=pieces)


def _with_marks_in_place(lines: list[Line]) -> list[Line]:
    """Browsers may write a page's raised marks after all of its text."""
    lines = list(lines)
    body_size = median(line.size for line in lines) if lines else 0
    marks = [
        at for at, line in enumerate(lines) if line.size < body_size * 0.9 and len(line.text) <= MAX_MARK
    ]
    moved = set()
    for at in marks[:MAX_MARKS]:
        mark = lines[at]
        for index, line in enumerate(lines):
            is_raised = (
                0.1 < (mark.baseline - line.baseline) / line.size < 0.8 and mark.size < line.size * 0.9
            )
            if not is_raised or line.table or mark.is_sideways or abs(index - at) < 2:
                continue
            text = raised(mark.text)
            pieces = tuple(
                Piece(p.text + text, p.left, mark.right)
                if -0.3 < (mark.left - p.right) / line.size < 0.6
                else p
                for p in line.pieces
            )
            if pieces == line.pieces and 0 <= line.left - mark.right < line.size * 3:
                pieces = (pieces[0]._replace(text=f"{text} {pieces[0].text}"), *pieces[1:])
            if pieces != line.pieces:
                lines[index] = replace(line, text=" ".join(p.text for p in pieces), pieces=pieces)
                moved.add(at)
                break
    return [line for at, line in enumerate(lines) if at not in moved]


def _as_set(part: Line, neighbour: Line) -> tuple[Piece, ...]:
    """Smaller type off its neighbour's baseline is a superscript or a subscript."""
    rise = (part.baseline - neighbour.baseline) / neighbour.size
    if part.size > neighbour.size * 0.9 or abs(rise) < 0.1 or len(part.text) > MAX_MARK:
        return part.pieces
    mark = raised if rise > 0 else lowered
    return tuple(piece._replace(text=mark(piece.text)) for piece in part.pieces)


def without_running_text(pages: Pages) -> Pages:
    """Headers and footers stay only where they first appear, and bare page numbers go."""
    for _ in range(EDGE_LINES):
        seen: set[str] = set()
        edges = [
            {line: set(_forms(line, number)) for line in edge_lines(page)}
            for number, page in enumerate(pages)
        ]
        counts = Counter(form for edge in edges for form in set().union(*edge.values()))
        often = max(2 if len(pages) < 4 else 3, min(len(pages) * 0.3, 6))
        running: list[set[int]] = []
        for edge in edges:
            repeated = {line: {f for f in forms if counts[f] >= often} for line, forms in edge.items()}
            running.append(
                {
                    id(line)
                    for line, forms in repeated.items()
                    if forms and (forms & seen or not WORD.search(line.text))
                }
            )
            seen.update(*repeated.values())
        if not any(running):
            break
        pages = [
            [line for line in page if id(line) not in gone] for page, gone in zip(pages, running, strict=True)
        ]
    return pages


def edge_lines(page: list[Line]) -> list[Line]:
    if len(page) < 2:
        return []
    heights = [line.baseline for line in page]
    top, bottom = max(heights), min(heights)
    return [line for line in page if min(top - line.baseline, line.baseline - bottom) < 2]


def _forms(line: Line, page_number: int) -> Iterator[str]:
    """What is the same on each page: the text, or the text with a number that counts the pages."""
    yield f"{line.text} @{round(line.baseline / 20)}"
    if len(line.text) < 150:
        for number in PAGE_NUMBER.finditer(line.text):
            yield f"{line.text[: number.start()]}<{int(number[0]) - page_number}>{line.text[number.end() :]}"


class Margins(NamedTuple):
    """Where a page's lines of prose end."""

    widest: dict[int, float]  # by the column in which they start
    ends: Counter[int]  # in steps of two points


class Typography:
    """What is usual in one document: its body size, its line spacing and its words."""

    def __init__(self, pages: Pages) -> None:
        lines = [line for page in pages for line in page]
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self.body_size = max(sizes, key=sizes.__getitem__, default=10.0)
        prose = [line for line in lines if len(line.text) > 40] or lines
        lefts, rights = sorted(line.left for line in prose), sorted(line.right for line in prose)
        # Of the text on a page, less the few lines that stick out.
        self.edges = (lefts[len(prose) // 10], rights[-1 - len(prose) // 10]) if prose else (0, 0)
        spacings = Counter(
            round(spacing, 1)
            for above, below in pairwise(lines)
            if below.text[0].islower() or not _ends_sentence(above)
            if not above.is_row and 0.9 < (spacing := (above.baseline - below.baseline) / below.size) < 2.6
        )
        self._spacing = max(spacings, key=spacings.__getitem__, default=1.2)
        self._words: set[str] = set()
        breaks = []
        whole: set[str] = set()
        for above, line in zip([None, *lines], lines, strict=False):
            follows_break = above is not None and above.is_broken
            if follows_break or line.is_broken:
                words = WORD.findall(line.text.lower())
                self._words.update(words[follows_break : len(words) - line.is_broken])
            else:
                whole.update(line.text.split())
            if above and follows_break:
                breaks.append(_halves(above.text, line.text))
        self._words.update(WORD.findall(" ".join(whole).lower()))
        # Browsers and most word processors break lines only at hyphens that were already there.
        mended = sum(head + tail in self._words for head, tail in breaks)
        self._hyphenates = len(breaks) < 8 or mended > len(breaks) / 5

    def margins(self, page: list[Line]) -> Margins:
        prose = [line for line in page if not line.is_row]
        widest: dict[int, float] = {}
        for line in prose:
            column = self._column(line)
            widest[column] = max(widest.get(column, 0), line.right)
        return Margins(widest, Counter(round(line.right / 2) for line in prose))

    def paragraphs(self, run: list[Line], margins: Margins) -> Iterator[list[Line]]:
        widest, ends = margins
        paragraph: list[Line] = []
        for line in run:
            if paragraph:
                column = self._column(paragraph[-1])
                margin = max(widest.get(column - 1, 0), widest.get(column, 0), widest.get(column + 1, 0))
                right = paragraph[-1].right
                end = round(right / 2)
                if ends.get(end - 1, 0) + ends.get(end, 0) + ends.get(end + 1, 0) >= 8:
                    margin = right  # the edge of a justified column, under something wider
                if not self._continues(paragraph[-1], line, margin):
                    yield paragraph
                    paragraph = []
            paragraph.append(line)
        if paragraph:
            yield paragraph

    def join(self, lines: list[Line]) -> str:
        parts = [lines[0].text]
        for above, below in pairwise(lines):
            if above.is_broken:
                parts.append("-" if self._keeps_hyphen(above.text, below.text) else "")
            elif not (UNSPACED.match(above.text[-1]) or re.search(r"\w[-–—/]$", above.text[-2:])):
                parts.append(" ")
            parts.append(below.text)
        return "".join(parts)

    def _column(self, line: Line) -> int:
        return int(line.left / (3 * self.body_size))

    def _continues(self, above: Line, below: Line, margin: float) -> bool:
        if above.is_broken:
            return abs(above.size - below.size) <= 1
        if above.is_row or BULLET.match(below.text) or abs(above.size - below.size) > 1:
            return False
        drop = (above.baseline - below.baseline) / below.size
        if runs_on(above, below):
            return drop < 2.6  # also up, to the top of the next column
        if above.size == below.size > self.body_size * 1.3 and 0.5 < drop < 1.4:
            return True  # a title that wraps
        if above.left - below.left > 8 * below.size:
            return False
        if not 0.5 < drop < self._spacing * 1.2 + 0.05 or above.is_bold != below.is_bold:
            return False
        if _ends_sentence(above) and below.left - above.left > 0.8 * below.size:
            return False
        # A line that had room for the next word was ended on purpose.
        next_word = 1 if UNSPACED.match(below.text) else len(below.text.split()[0])
        return margin - above.right < (next_word * 0.6 + 2) * below.size

    def _keeps_hyphen(self, above: str, below: str) -> bool:
        head, tail = _halves(above, below)
        if f"{head}-{tail}" in self._words or not above[-1].isalpha():
            return True
        if head + tail in self._words:
            return False
        are_words = min(len(head), len(tail)) > 2 and {head, tail} <= self._words
        return are_words or not below[0].islower() or not self._hyphenates


def _ends_sentence(line: Line) -> bool:
    return line.text.rstrip('"”’)').endswith(SENTENCE_ENDS)


def runs_on(above: Line, below: Line) -> bool:
    """Whether a sentence plainly goes on from one line to the other."""
    is_open = not (above.is_row or _ends_sentence(above))
    return is_open and below.text[0].islower() and below.text.split()[0][:2].islower()


def _halves(above: str, below: str) -> tuple[str, str]:
    heads, tail = WORD.findall(above[-60:].lower()), WORD.match(below.lower())
    return heads[-1] if heads else "", tail[0] if tail else ""
