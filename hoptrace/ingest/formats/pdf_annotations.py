"""What was added to a PDF page: the values of its form, typed text, comments and lines through words."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.formats.pdf_drawing import Rect, Rule
from hoptrace.ingest.formats.pdf_lines import Line, Piece
from hoptrace.ingest.outline import one_line

TICKED, UNTICKED = "☒", "☐"
UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
PASSWORD = 1 << 13  # a flag of a text field
EMPTY = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
MEDIA = (raw.FPDF_ANNOT_SOUND, raw.FPDF_ANNOT_MOVIE, raw.FPDF_ANNOT_SCREEN, raw.FPDF_ANNOT_THREED)
ON_WORDS = (raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_UNDERLINE, raw.FPDF_ANNOT_SQUIGGLY)
TYPE_SIZE = 10.0


class Annotations:
    def __init__(
        self, page: pdfium.PdfPage, characters: pdfium.PdfTextPage, turn: pdfium.PdfMatrix | None
    ) -> None:
        self.comments: list[str] = []
        self.strikes: list[Rule] = []
        self.files: list[str] = []
        self.has_hidden = self.has_unread = False
        self._values: list[tuple[Rect, str, str]] = []  # with the name of its field
        self._form, self._characters, self._turn = page.formenv, characters, turn or pdfium.PdfMatrix()
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            note = raw.FPDFPage_GetAnnot(page, index)
            try:
                self._read(note, raw.FPDFAnnot_GetSubtype(note))
            finally:
                raw.FPDFPage_CloseAnnot(note)

    def among(self, lines: list[Line]) -> list[Line]:
        """The page's lines, with each value where it is shown."""
        lines = list(lines)
        for rect, text, name in sorted(self._values, key=lambda value: (-round(value[0][3]), value[0][0])):
            _place(lines, rect, text, name)
        return lines

    def _read(self, note: Any, kind: int) -> None:
        if kind in EMPTY:
            return
        text = self._value(note) if kind == raw.FPDF_ANNOT_WIDGET else _entry(note, b"Contents")
        if raw.FPDFAnnot_GetFlags(note) & UNSEEN:
            self.has_hidden |= text not in ("", UNTICKED)
        elif kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            self.has_unread |= kind == raw.FPDF_ANNOT_FREETEXT and not text
            self._values += [(self._rect(note), text, self._name(note))] if text else []
        elif kind == raw.FPDF_ANNOT_FILEATTACHMENT:
            self.files.append(_text(raw.FPDFAttachment_GetName, raw.FPDFAnnot_GetFileAttachment(note)))
        else:
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                self.strikes += [Rule(y + (top - y) * 0.45, x, end) for x, y, end, top in self._marked(note)]
            is_picture = kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK) and not text
            self.has_unread |= is_picture or kind in MEDIA
            if text:
                rects = self._marked(note) if kind in ON_WORDS else []
                words = one_line(" ".join(self._characters.get_text_bounded(*rect) for rect in rects))
                author = _entry(note, b"T")
                about = f" by {author}" * bool(author) + f" on “{words}”" * bool(words)
                self.comments.append(f"[Comment{about}: {text}]")

    def _value(self, note: Any) -> str:
        kind = raw.FPDFAnnot_GetFormFieldType(self._form, note) if self._form else -1
        if kind < 0:  # a field that the file's form does not list
            kind = raw.FPDF_FORMFIELD_CHECKBOX if _entry(note, b"AS") else kind
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            return UNTICKED if (_entry(note, b"AS") or _entry(note, b"V")) in ("", "Off") else TICKED
        if kind < 0:
            return _entry(note, b"V")
        if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
            options = range(raw.FPDFAnnot_GetOptionCount(self._form, note))
            if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(self._form, note, at)]:
                return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, self._form, note, at) for at in chosen)
        value = _text(raw.FPDFAnnot_GetFormFieldValue, self._form, note)
        if value and raw.FPDFAnnot_GetFormFieldFlags(self._form, note) & PASSWORD:
            self.has_hidden = True
            return ""
        return value

    def _name(self, note: Any) -> str:
        return _text(raw.FPDFAnnot_GetFormFieldAlternateName, self._form, note) if self._form else ""

    def _rect(self, note: Any) -> Rect:
        box = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(note, box)
        rect: Rect = self._turn.on_rect(box.left, box.bottom, box.right, box.top)
        return rect

    def _marked(self, note: Any) -> list[Rect]:
        """The stretch of each line that it marks."""

        def rects() -> Iterator[Rect]:
            quad = raw.FS_QUADPOINTSF()
            for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, index, quad)
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield self._turn.on_rect(min(xs), min(ys), max(xs), max(ys))

        return list(rects()) or [self._rect(note)]


def _entry(note: Any, key: bytes) -> str:
    return _text(raw.FPDFAnnot_GetStringValue, note, key)


def _text(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * (getter(*arguments, None, 0) // 2))()
    getter(*arguments, buffer, ctypes.sizeof(buffer))
    return one_line(bytes(buffer).decode("utf-16-le", "replace").rstrip("\0"))


def _place(lines: list[Line], rect: Rect, text: str, name: str) -> None:
    """Into the nearest line beside it, or else under the line above it."""
    left, bottom, right, top = rect
    own = Piece(text, left, min(right, left + len(text) * TYPE_SIZE / 2))

    def distance(other: Line | Piece) -> float:
        return max(other.left - right, left - other.right, 0)

    beside = [at for at, line in enumerate(lines) if bottom - 2 < line.baseline < top - line.size / 3]
    if beside:
        at = min(beside, key=lambda at: (distance(lines[at]) // TYPE_SIZE, -lines[at].baseline))
        pieces = _with_value(lines[at].pieces, own)
        whole = " ".join(piece.text for piece in pieces)
        lines[at] = replace(lines[at], text=whole, left=pieces[0].left, right=pieces[-1].right, pieces=pieces)
        return
    above = [at for at, line in enumerate(lines) if line.baseline > bottom]
    at = min(above, key=lambda at: lines[at].baseline - top + distance(lines[at]), default=-1)
    if name and (at < 0 or lines[at].baseline - top + distance(lines[at]) > 2 * TYPE_SIZE):
        own = own._replace(text=f"{name.rstrip(':')}: {text}")  # no label is near
    baseline = max(top - TYPE_SIZE, bottom + 1)
    lines.insert(at + 1, Line(own.text, own.left, own.right, baseline, TYPE_SIZE, (own,)))


def _with_value(pieces: tuple[Piece, ...], value: Piece) -> tuple[Piece, ...]:
    """A value joins the label that leads to it, and a box the nearer of the words beside it."""
    before = [piece for piece in pieces if piece.left < value.left]
    after = [piece for piece in pieces if piece.left >= value.left]
    if value.text in (TICKED, UNTICKED):
        gap_before = value.left - before[-1].right if before else float("inf")
        if after and after[0].left - value.right < min(gap_before + TYPE_SIZE / 2, 3 * TYPE_SIZE):
            return (*before, Piece(f"{value.text} {after[0].text}", value.left, after[0].right), *after[1:])
    if before and (before[-1].text.endswith((":", "：", "?")) or value.left - before[-1].right < TYPE_SIZE):
        label = before.pop()
        value = Piece(f"{label.text} {value.text}", label.left, max(label.right, value.right))
    return (*before, value, *after)
