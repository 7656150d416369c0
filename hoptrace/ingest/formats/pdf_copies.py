"""Text that a page draws twice in one place.

A printer driver may draw a page in bands, and give each band the letters that reach into it. PDFium drops
some letters of the second copy and keeps others, which makes "76." of "7.6".
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.formats import pdf_calls as calls
from hoptrace.ingest.formats.pdf_drawing import Drawing
from hoptrace.ingest.formats.pdf_hidden import is_in_layer

LEAST_COPIES = 3  # on a page
MAX_OBJECTS = 3000
SLACK = 0.05  # points


def drop_copies(page: pdfium.PdfPage, characters: pdfium.PdfTextPage, drawing: Drawing) -> bool:
    """Leaves the fullest copy of each text on the loaded page. If it did, the text must be loaded again."""
    runs = [run.objects for run in drawing.texts if not run.matrix]
    # Where an object is a letter or two, PDFium drops the copies itself.
    if sum(map(len, runs)) > min(characters.count_chars() / 3, MAX_OBJECTS):
        return False
    rects = {item: tuple(calls.bounds(item)) for run in runs for item in run}
    rects = {item: rect for item, rect in rects.items() if rect[3] > rect[1]}
    if len(rects) - len(set(rects.values())) < LEAST_COPIES:
        return False
    covers, before = dict(_covered(rects)), _letters(characters)
    for item in covers:
        _show(item, False)
    with closing(page.get_textpage()) as rest:
        after = _letters(rest)
    for item, cover in covers.items():
        if not before[item] <= after[cover]:
            _show(item, True)
            if rects[item] == rects[cover] and after[cover] < before[item]:
                _show(cover, False)
    return True


def _covered(rects: dict[int, tuple[float, ...]]) -> Iterator[tuple[int, int]]:
    """Each object that lies within another of its look, and the largest such; of equals, the last."""
    looks = defaultdict(list)
    for item in reversed(rects):
        if not is_in_layer(item):
            looks[calls.font(item), calls.render_mode(item), *calls.fill_colour(item)].append(item)
    for items in looks.values():
        items.sort(key=lambda item: (rects[item][0] - rects[item][2]) * (rects[item][3] - rects[item][1]))
        reaches = np.array([rects[item] for item in items]) * (-1, -1, 1, 1)
        for at, item in enumerate(items):
            if (first := (reaches[: at + 1] > reaches[at] - SLACK).all(axis=1).argmax()) < at:
                yield item, items[first]


def _letters(characters: pdfium.PdfTextPage) -> dict[int, set[int]]:
    """Of each object."""
    found, address = defaultdict(set), calls.address(characters.raw)
    for index in range(characters.count_chars()):
        if (code := raw.FPDFText_GetUnicode(characters.raw, index)) > ord(" "):
            found[calls.character_object(address, index)].add(code)
    return found


def _show(item: int, is_shown: bool) -> None:
    raw.FPDFPageObj_SetIsActive(calls.handle(item), is_shown)
