"""What a PDF page draws: its ruled lines, filled boxes, pictures and runs of text."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, repeat
from operator import countOf
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.formats import pdf_calls as calls

THIN = 3.0  # points; a thinner box is a line
SNAP = 2.0  # points; lines that are nearer are one
MAX_SEGMENTS = 4000  # in one path; more is a picture
NOT_TEXT = -1  # the render mode of any other object

Rect = tuple[float, float, float, float]  # left, bottom, right, top


class Rule(NamedTuple):
    """A level line at the height `at`, or an upright one at that distance from the left."""

    at: float
    start: float
    end: float


class Fill(NamedTuple):
    rect: Rect
    colour: list[int]
    texts_before: int  # how many runs of text were drawn before it


class TextRun(NamedTuple):
    """The text objects that follow each other in the page, or in a form that `matrix` places on it."""

    objects: list[int]
    matrix: pdfium.PdfMatrix | None


class Drawing:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.texts: list[TextRun] = []
        self.fills: list[Fill] = []
        self.pictures: list[Rect] = []
        self.shapes = 0
        self.render_modes: set[int] = set()
        self._strokes: list[Rect] = []
        self._bars: list[tuple[Rect, list[int]]] = []
        self._walk(calls.page_objects(page.raw), None)
        # A narrow cell of a shaded row is no line.
        shades = {tuple(fill.colour) for fill in self.fills if 450 < sum(fill.colour[:3]) < 765}
        thin = self._strokes + [rect for rect, colour in self._bars if tuple(colour) not in shades]
        self.level = _joined([((y + top) / 2, x, end) for x, y, end, top in thin if end - x > top - y])
        self.upright = _joined([((x + end) / 2, y, top) for x, y, end, top in thin if end - x <= top - y])

    def _walk(self, objects: list[int], matrix: pdfium.PdfMatrix | None) -> None:
        modes, start = list(map(calls.render_mode, objects)), 0
        for mode, group in groupby(modes):
            own = objects[start : (start := start + countOf(group, mode))]
            if mode != NOT_TEXT:
                self.render_modes.add(mode)
                self.texts.append(TextRun(own, matrix))
                continue
            for item in own:
                kind = calls.object_type(item)
                if kind == raw.FPDF_PAGEOBJ_PATH:
                    self._path(item, matrix)
                elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                    self.pictures.append(placed(item, matrix))
                elif kind == raw.FPDF_PAGEOBJ_FORM:
                    count = raw.FPDFFormObj_CountObjects(calls.handle(item))
                    inner = list(map(calls.form_object, repeat(item), range(count)))
                    self._walk(inner, _matrix_of(item, matrix))

    def _path(self, item: int, matrix: pdfium.PdfMatrix | None) -> None:
        self.shapes += 1
        rect = left, bottom, right, top = placed(item, matrix)
        if top - bottom < THIN:  # most paths are such lines, so they cost no other call
            self._strokes.append(rect)
            return
        (is_filled, is_stroked), segments = calls.draw_mode(item), calls.count_segments(item)
        if segments > MAX_SEGMENTS:
            return
        if is_stroked and right - left < THIN:
            self._strokes.append(rect)
            return
        boxes = [rect]
        if is_stroked or segments > 5:
            parts = list(_outlines(item, _matrix_of(item, matrix), segments, bool(is_stroked)))
            are_boxes = sum(map(len, parts)) == segments and all(len(part) < 7 for part in parts)
            boxes = [_around(part) for part in parts if are_boxes and len(part) > 3]
            sides = (_around(pair) for part in parts if is_stroked for pair in pairwise(part))
            self._strokes += [s for s in sides if min(s[2] - s[0], s[3] - s[1]) < 1]
        if is_filled:
            colour = calls.fill_colour(item)
            for box in boxes:
                if _is_thin(box):
                    self._bars.append((box, colour))
                else:
                    self.fills.append(Fill(box, colour, len(self.texts)))


def placed(item: int, matrix: pdfium.PdfMatrix | None) -> Rect:
    left, bottom, right, top = matrix.on_rect(*calls.bounds(item)) if matrix else calls.bounds(item)
    return left, bottom, right, top


def turn_upright(page: pdfium.PdfPage, characters: pdfium.PdfTextPage) -> pdfium.PdfMatrix | None:
    """Turns the loaded page so that most of its text runs from left to right. Gives the turn, if any."""
    count, own = characters.count_chars(), raw.FS_MATRIX()
    turns: Counter[int] = Counter()
    source, to_own = ctypes.byref(characters.raw.contents), ctypes.byref(own)
    for index in range(0, count, count // 12 + 1):
        if raw.FPDFText_GetUnicode(characters.raw, index) > ord(" "):
            calls.character_matrix(source, index, to_own)
            quarters = math.atan2(own.b, own.a) / (math.pi / 2)
            if calls.character_size(source, index) < 0:
                quarters += 2
            turns[round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else 0] += 1
    turn = max(turns, key=turns.__getitem__, default=0)
    if not turn and not page.get_rotation():
        return None
    matrix = pdfium.PdfMatrix().rotate(90 * turn)
    left, bottom, right, top = matrix.on_rect(*page.get_bbox())
    matrix = matrix.translate(-left, -bottom)
    for index in range(raw.FPDFPage_CountObjects(page)):
        item = raw.FPDFPage_GetObject(page, index)
        raw.FPDFPageObj_Transform(item, *matrix.get())
        raw.FPDFPageObj_TransformClipPath(item, *matrix.get())
    page.set_mediabox(0, 0, right - left, top - bottom)
    page.set_cropbox(0, 0, right - left, top - bottom)
    page.set_rotation(0)
    return matrix


def _is_thin(rect: Rect) -> bool:
    return rect[2] - rect[0] < THIN or rect[3] - rect[1] < THIN


def _around(points: Iterable[tuple[float, float]]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _matrix_of(item: int, outer: pdfium.PdfMatrix | None) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(calls.handle(item), own)
    matrix = pdfium.PdfMatrix.from_raw(own)
    return matrix.multiply(outer) if outer else matrix


def _outlines(
    item: int, matrix: pdfium.PdfMatrix, count: int, is_stroked: bool
) -> Iterator[list[tuple[float, float]]]:
    """The corners of each stretch of straight lines in a path."""
    path, x, y = calls.handle(item), ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO and not is_stroked:
            return  # a letter drawn as an outline, or a picture
        if kind != raw.FPDF_SEGMENT_LINETO:
            yield points
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
    yield points


def _joined(strokes: list[tuple[float, float, float]]) -> list[Rule]:
    """Tables are often drawn a cell at a time. Sorted by `at`."""
    tracks: dict[float, list[tuple[float, float]]] = {}
    height = -math.inf
    for at, start, end in sorted(strokes):
        if at - height > SNAP / 2:
            height, tracks[at] = at, []
        tracks[height].append((start, end))
    joined: list[Rule] = []
    for at, track in tracks.items():
        (start, end), *rest = sorted(track)
        for opening, closing in rest:
            if opening > end + SNAP / 2:
                joined.append(Rule(at, start, end))
                start = opening
            if closing > end:
                end = closing
        joined.append(Rule(at, start, end))
    return [rule for rule in joined if rule.end - rule.start > THIN]
