"""The text of a Word paragraph as the page shows it, with tracked changes accepted."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from hoptrace.ingest.formats.equations import M, office_equation
from hoptrace.ingest.formats.word_numbering import NUMBER_STYLES, Numbering, Styles, W, setting
from hoptrace.ingest.notation import list_number, lowered, raised

Element = Any  # lxml has no types

OLDER_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
LEFT_OUT = {W + "del", W + "moveFrom", W + "pPr", W + "rPr", W + "rt", OLDER_COPY}
CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "br": " ", W + "cr": " ", W + "noBreakHyphen": "-"}
NOTE_KINDS = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
SHIFTS = {"superscript": raised, "subscript": lowered}
ON = ("on", "1", "true")
# Word stores a character of the Symbol font by its place in that font.
SYMBOLS = dict(
    zip(
        b"abcdefghijklmnopqrstuvwxyzDFGLPQSW\xa3\xa5\xae\xb0\xb1\xb3\xb4\xb8\xb9\xbb-",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩ≤∞→°±≥×÷≠≈−",
        strict=True,
    )
)
BOXES = {0xA8: "☐", 0x6F: "☐", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0x78: "☒", 0xFE: "☑"}


class WordText:
    def __init__(self, styles: Styles, numbering: Numbering, last_section: Element) -> None:
        self._styles = styles
        self._numbering = numbering
        self._section = last_section
        self.note_marks: dict[str, dict[str, str]] = {"footnote": {}, "endnote": {}}  # by kind, then id

    def paragraph(self, paragraph: Element) -> str:
        runs = groupby(self._pieces(paragraph, ""), itemgetter(0))
        text = "".join(SHIFTS.get(shift, str)("".join(piece for _, piece in run)) for shift, run in runs)
        if not text.strip() and paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None:
            return ""
        label = self._numbering.label(paragraph)
        return f"{label} {text}" if label and text.strip() else text

    def _pieces(self, parent: Element, shift: str) -> Iterator[tuple[str, str]]:
        for element in parent:
            tag = element.tag
            if tag == W + "t":
                yield shift, element.text or ""
            elif tag == W + "r":
                if element.find(W + "rPr") is None:
                    yield from self._pieces(element, "")
                elif self._styles.setting(element, "rPr", "vanish") not in ON:
                    yield from self._pieces(element, self._styles.setting(element, "rPr", "vertAlign"))
            elif tag in CHARACTERS:
                yield "", CHARACTERS[tag]
            elif tag == W + "sym":
                known = {"Symbol": SYMBOLS, "Wingdings": BOXES}.get(element.get(W + "font"), {})
                code = int(element.get(W + "char", "20"), 16)
                yield shift, known.get(code & 0xFF, "\ufffd" if code >= 0xF000 else chr(code))
            elif tag in NOTE_KINDS:
                if element.get(W + "customMarkFollows") not in ON:
                    yield "", self._note_mark(NOTE_KINDS[tag], element.get(W + "id"))
            elif tag in (M + "oMath", M + "oMathPara"):
                yield "", office_equation(element)
            elif tag not in LEFT_OUT and tag != W + "txbxContent":
                yield from self._pieces(element, shift)

    def _note_mark(self, kind: str, note_id: str) -> str:
        """In square brackets, since a raised 3 after 240 would read as a power."""
        marks = self.note_marks[kind]
        style = setting(self._section, f"{kind}Pr", "numFmt") or ("lowerRoman" if kind == "endnote" else "")
        number = int(setting(self._section, f"{kind}Pr", "numStart") or 1) + len(marks)
        return marks.setdefault(note_id, f"[{list_number(number, NUMBER_STYLES.get(style, '1'))}]")
