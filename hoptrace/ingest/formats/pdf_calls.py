"""The calls into PDFium that are made thousands of times a page, bound to take plain addresses.

pypdfium2's own bindings make a pointer object and release the GIL for each call, which doubles their time.
"""

import ctypes
from itertools import repeat
from typing import Any

import pypdfium2.raw as raw

_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int


def address(handle: Any) -> int:
    return ctypes.cast(handle, _ADDRESS).value or 0


def _bound(function: Any, result: Any, *arguments: Any) -> Any:
    bound = ctypes.PYFUNCTYPE(result)(address(function))
    bound.argtypes = arguments or None  # type: ignore[assignment]
    return bound


_page_object = _bound(raw.FPDFPage_GetObject, _ADDRESS)
form_object = _bound(raw.FPDFFormObj_GetObject, _ADDRESS, _ADDRESS, ctypes.c_ulong)
object_type = _bound(raw.FPDFPageObj_GetType, _INT, _ADDRESS)
render_mode = _bound(raw.FPDFTextObj_GetTextRenderMode, _INT, _ADDRESS)
font = _bound(raw.FPDFTextObj_GetFont, _ADDRESS, _ADDRESS)
count_marks = _bound(raw.FPDFPageObj_CountMarks, _INT, _ADDRESS)
count_segments = _bound(raw.FPDFPath_CountSegments, _INT, _ADDRESS)
character_object = _bound(raw.FPDFText_GetTextObject, _ADDRESS, _ADDRESS, _INT)
# With no types to convert to, these are faster still. Give them pointers made by `ctypes.byref`.
character_box = _bound(raw.FPDFText_GetLooseCharBox, _INT)
character_origin = _bound(raw.FPDFText_GetCharOrigin, _INT)
character_matrix = _bound(raw.FPDFText_GetMatrix, _INT)
character_size = _bound(raw.FPDFText_GetFontSize, ctypes.c_double)
_bounds = _bound(raw.FPDFPageObj_GetBounds, _INT)
_fill = _bound(raw.FPDFPageObj_GetFillColor, _INT)
_draw_mode = _bound(raw.FPDFPath_GetDrawMode, _INT)

# One set of buffers serves all calls, as they are made under PDFium's lock.
_FLOATS, _INTEGERS = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
_TO_FLOATS = [ctypes.byref(_FLOATS, 4 * at) for at in range(4)]
_TO_INTEGERS = [ctypes.byref(_INTEGERS, 4 * at) for at in range(4)]


def page_objects(page: Any) -> list[int]:
    own = ctypes.byref(page.contents)
    return list(map(_page_object, repeat(own), range(raw.FPDFPage_CountObjects(page))))


def handle(item: int) -> Any:
    """A page object as pypdfium2's bindings take it."""
    return ctypes.cast(item, raw.FPDF_PAGEOBJECT)


def bounds(item: int) -> list[float]:
    """Left, bottom, right and top."""
    return _FLOATS[:] if _bounds(_ADDRESS(item), *_TO_FLOATS) else [0.0] * 4


def fill_colour(item: int) -> list[int]:
    """Red, green, blue and opacity, to 255."""
    return _INTEGERS[:] if _fill(_ADDRESS(item), *_TO_INTEGERS) else [0, 0, 0, 255]


def draw_mode(path: int) -> list[int]:
    """Whether it is filled, and whether it is stroked."""
    _draw_mode(_ADDRESS(path), _TO_INTEGERS[0], _TO_INTEGERS[1])
    return _INTEGERS[:2]
