"""A program that reads a PDF from standard input. It imports nothing of ours, so that it starts quickly.

`picture PAGE` writes that page as a PNG image. `letters PAGE...` writes JSON: the number of pages, and
each character of those pages with its box.
"""

import ctypes
import json
import sys
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

PIXELS = 2200  # along the longer side
GRID = 100_000  # PDFium gives places on a device in whole numbers


def letters(page: pdfium.PdfPage) -> list[tuple[Any, ...]]:
    """Boxes are shares of the page as it is shown: cropped, turned, and from its top left corner."""
    text, box, x, y = page.get_textpage(), raw.FS_RECTF(), ctypes.c_int(), ctypes.c_int()

    def shown(across: float, up: float) -> tuple[float, float]:
        raw.FPDF_PageToDevice(page.raw, 0, 0, GRID, GRID, 0, across, up, x, y)
        return x.value / GRID, y.value / GRID

    found = []
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text.raw, index)
        raw.FPDFText_GetLooseCharBox(text.raw, index, box)
        xs, ys = zip(shown(box.left, box.top), shown(box.right, box.bottom), strict=True)
        found.append((chr(code) if code <= sys.maxunicode else " ", min(xs), min(ys), max(xs), max(ys)))
    return found


def main(task: str, *numbers: str) -> None:
    pdf = pdfium.PdfDocument(sys.stdin.buffer.read())
    if task == "letters":
        json.dump([len(pdf), [letters(pdf[int(number) - 1]) for number in numbers]], sys.stdout)
    elif int(numbers[0]) <= len(pdf):
        pdf.init_forms()  # or the values in a form's fields are not drawn
        page = pdf[int(numbers[0]) - 1]
        picture = page.render(scale=PIXELS / max(page.get_size())).to_pil()
        picture.save(sys.stdout.buffer, "PNG", compress_level=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
