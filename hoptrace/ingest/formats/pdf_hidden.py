"""Finds the words of a PDF page that no viewer shows.

Colours and places only raise a doubt. The page is then drawn with and without the text in doubt, and a
word is hidden if that changes nothing where it stands.
"""

import ctypes
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import accumulate, chain, compress, groupby
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.formats import pdf_calls as calls
from hoptrace.ingest.formats.pdf_drawing import Drawing, Rect, TextRun, placed

SAMPLE = 100  # of a page's text objects are looked at first; browsers write one for each letter
FAINT = 16  # of 255; a smaller difference of colour is not seen
LIGHT = 600  # the sum of red, green and blue
PIXELS = 1200  # along the longer side
BLACKED_OUT = "█"
LAYER = "OC\0".encode("utf-16-le")


def sampled(drawing: Drawing, count: int = SAMPLE) -> list[TextRun]:
    step = sum(len(run.objects) for run in drawing.texts) // count + 1
    # An object may also be a whole line, so a page of few objects is looked at whole.
    if step * count <= 3 * SAMPLE:
        return drawing.texts
    starts = accumulate((len(run.objects) for run in drawing.texts), initial=0)
    return [
        TextRun(run.objects[-at % step :: step], run.matrix)
        for run, at in zip(drawing.texts, starts, strict=False)
    ]


def hidden_characters(
    page: pdfium.PdfPage, characters: pdfium.PdfTextPage, text: str, drawing: Drawing
) -> dict[int, str]:
    """By index, what stands in the place of each: a space, or a block where the page is black."""
    sample = sampled(drawing)
    if _is_plain(drawing, sample):  # then text can only be off the page, and far fewer objects show that
        sample = sampled(drawing, SAMPLE // 8)
    if not any(_in_doubt(page, drawing, sample)):
        return {}
    doubted = set(_in_doubt(page, drawing, drawing.texts))
    scale = PIXELS / max(page.get_size())
    shown = _picture(page, scale)
    for item in doubted:
        raw.FPDFPageObj_SetIsActive(calls.handle(item), False)
    changed = np.abs(shown - _picture(page, scale)).max(axis=2) >= FAINT
    # Where letters are drawn as shapes, invisible text over them is the only record of what they say.
    clear = set(filter(_is_clear, doubted))
    for item in (item for run in drawing.texts for item in run.objects) if clear else ():
        raw.FPDFPageObj_SetIsActive(calls.handle(item), False)
    shapes = _picture(page, scale) if clear else shown
    owner, (x, _, _, y) = partial(calls.character_object, calls.address(characters.raw)), page.get_bbox()
    hidden: dict[int, str] = {}
    for word in re.finditer(r"\S+", text):
        for is_doubted, run in groupby(range(*word.span()), lambda at: owner(at) in doubted):
            if not is_doubted:
                continue
            indexes = list(run)
            left, bottom, right, top = zip(*map(characters.get_charbox, indexes), strict=True)
            edges = min(left) - x, max(right) - x, y - max(top), y - min(bottom)
            a, b, c, d = (max(int(edge * scale) + at % 2, 0) for at, edge in enumerate(edges))
            under = shapes[c:d, a:b]
            is_traced = under.size and owner(indexes[0]) in clear and np.ptp(under[:, :, 1]) > 4 * FAINT
            if not (is_traced or changed[c:d, a:b].any()):
                is_black = under.size and under.mean() < 4 * FAINT
                hidden |= dict.fromkeys(indexes, BLACKED_OUT if is_black else " ")
    # A scan's text may also stand beside it, in white. It is then all the text that the page has.
    is_all = len(hidden) >= len("".join(text.split()))
    return {} if is_all and drawing.pictures else hidden


def _is_plain(drawing: Drawing, runs: list[TextRun]) -> bool:
    """Dark text in no layer, with nothing but light boxes behind it: most pages."""
    if any(fill.texts_before or sum(fill.colour[:3]) < LIGHT for fill in drawing.fills):
        return False
    objects = [item for run in runs for item in run.objects]
    colours = set(map(tuple, map(calls.fill_colour, objects)))
    return (
        drawing.render_modes <= {raw.FPDF_TEXTRENDERMODE_FILL}
        and all(opacity and sum(colour) < LIGHT - 3 * FAINT for *colour, opacity in colours)
        and not any(map(is_in_layer, filter(calls.count_marks, objects)))
    )


def _in_doubt(page: pdfium.PdfPage, drawing: Drawing, runs: list[TextRun]) -> Iterator[int]:
    """Text that is invisible, off the page, in a layer, under a box, or of the colour behind it."""
    items = [(item, run.matrix, order) for order, run in enumerate(runs) for item in run.objects]
    if not items:
        return
    rects = _rows([placed(item, matrix) for item, matrix, _ in items])
    colours = _rows([calls.fill_colour(item) for item, _, _ in items])
    is_pale, is_covered = colours[:, :3].min(axis=1) > 255 - FAINT, np.zeros(len(items), bool)
    orders = np.array([order for _, _, order in items])[:, None]
    opaque = [fill for fill in drawing.fills if fill.colour[3] == 255]
    for start in range(0, len(opaque), 500):  # a map may have more boxes than memory has room to pair
        own = list(zip(*opaque[start : start + 500], strict=True))
        places, shades, before = _rows(own[0]), _rows(own[1]), np.array(own[2])
        text, box = _overlaps(rects, places).nonzero()
        is_alike = np.abs(colours[text, :3] - shades[box, :3]).max(axis=1) < FAINT
        is_white = shades[box, :3].min(axis=1) > 255 - FAINT
        is_covered[text[(before[box] > orders[text, 0]) | (is_alike & ~is_white)]] = True
        is_pale[text[~is_white]] = False
    is_clear = colours[:, 3] == 0
    if raw.FPDF_TEXTRENDERMODE_INVISIBLE in drawing.render_modes:
        is_clear |= [_is_clear(item) for item, _, _ in items]
    doubts = is_pale | is_clear | is_covered
    if drawing.pictures:  # the text of a scan is hidden on purpose, and the picture shows it
        doubts &= ~_overlaps(rects, np.array(drawing.pictures[:500])).any(axis=1)
    box_of_page: Rect = page.get_bbox()
    doubts |= ~_overlaps(rects, np.array([box_of_page]), 0)[:, 0]
    if any(map(calls.count_marks, objects := [item for item, _, _ in items])):
        doubts |= [bool(calls.count_marks(item)) and is_in_layer(item) for item in objects]
    yield from compress(objects, doubts & (rects[:, 3] > rects[:, 1]))


def _rows(fours: Sequence[Sequence[float]]) -> Any:
    return np.fromiter(chain.from_iterable(fours), float).reshape(-1, 4)


def _overlaps(texts: Any, boxes: Any, least: float = 1.0) -> Any:
    """For each text and box, whether the text's middle line runs through the box."""
    middle = (texts[:, 1:2] + texts[:, 3:4]) / 2
    is_across = (texts[:, 2:3] > boxes[:, 0] + least) & (texts[:, 0:1] < boxes[:, 2] - least)
    return is_across & (middle > boxes[:, 1]) & (middle < boxes[:, 3])


def _is_clear(item: int) -> bool:
    return bool(
        calls.render_mode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not calls.fill_colour(item)[3]
    )


def is_in_layer(item: int) -> bool:
    name, length, own = (ctypes.c_ushort * 3)(), ctypes.c_ulong(), calls.handle(item)
    for index in range(calls.count_marks(item)):
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(own, index), name, len(LAYER), length)
        if bytes(name) == LAYER:
            return True
    return False


def _picture(page: pdfium.PdfPage, scale: float) -> Any:
    with closing(page.render(scale=scale, draw_annots=False, may_draw_forms=False)) as bitmap:
        return bitmap.to_numpy()[:, :, :3].astype(np.int16)
