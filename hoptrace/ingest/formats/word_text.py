"""The text of a Word paragraph as the page shows it, with tracked changes accepted."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from hoptrace.ingest.formats.equations import M, office_equation
from hoptrace.ingest.formats.word_numbering import NUMBER_STYLES, Numbering, Styles, W, run_settings, setting
from hoptrace.ingest.left_out import LeftOut
from hoptrace.ingest.marks import joined, struck_if, tick
from hoptrace.ingest.notation import list_number, lowered, raised
from hoptrace.ingest.symbol_fonts import in_font

Element = Any  # lxml has no types

OLDER_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
LEFT_OUT = {W + "del", W + "moveFrom", W + "pPr", W + "rPr", W + "rt", OLDER_COPY}
CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "br": " ", W + "cr": " ", W + "noBreakHyphen": "-"}
NOTE_KINDS = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
SHIFTS = {"superscript": raised, "subscript": lowered}
ON = ("on", "1", "true")
UNREAD = {
    W + "del": "tracked deletions",
    W + "object": "embedded objects",
    W + "control": "embedded objects",
    W + "subDoc": "linked documents",
    "{http://schemas.microsoft.com/office/drawing/2014/chartex}chart": "embedded objects",
    "{http://schemas.openxmlformats.org/drawingml/2006/picture}pic": "pictures",
    "{urn:schemas-microsoft-com:vml}imagedata": "pictures",
}
WORD_ART = "{urn:schemas-microsoft-com:vml}textpath"


class Look(NamedTuple):
    shift: str = ""
    is_struck: bool = False
    font: str = ""
    is_hidden: bool = False


class WordText:
    def __init__(
        self, styles: Styles, numbering: Numbering, last_section: Element, left_out: LeftOut
    ) -> None:
        self._styles = styles
        self._numbering = numbering
        self._section = last_section
        self._left_out = left_out
        self._commented: dict[str, list[str]] = {}  # the words so far of each comment whose range is open
        self.note_marks: dict[str, dict[str, str]] = {"footnote": {}, "endnote": {}}  # by kind, then id
        self.comments: dict[str, str] = {}  # those met and not yet written: by id, the words that each is on

    def paragraph(self, paragraph: Element) -> str:
        style = setting(paragraph, "pPr", "pStyle")
        pieces = []
        for look, piece in self._pieces(paragraph, style, self._look(None, style)):
            pieces.append(((look.shift, look.is_struck), piece))
            for words in self._commented.values():
                words.append(struck_if(look.is_struck, piece))
        for words in self._commented.values():
            words.append(" ")
        text = joined(
            struck_if(is_struck, SHIFTS.get(shift, str)("".join(piece for _, piece in run)))
            for (shift, is_struck), run in groupby(pieces, itemgetter(0))
        )
        is_gone = paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None
        if not text.strip() and (is_gone or self._look(paragraph.find(f"{W}pPr/{W}rPr"), style).is_hidden):
            return ""
        label = self._numbering.label(paragraph)
        return f"{label} {text}" if label and text.strip() else text

    def is_hidden(self, element: Element) -> bool:
        """Whether a drawing is switched off, or stands in a hidden run."""
        for outer in element.iterancestors():
            if (
                outer.tag == W + "r"
                and self._look(
                    outer.find(W + "rPr"), setting(next(outer.iterancestors(W + "p"), None), "pPr", "pStyle")
                ).is_hidden
            ):
                return True
            if outer.tag.endswith(("}anchor", "}inline")) and any(own.get("hidden") in ON for own in outer):
                return True
            if "visibility:hidden" in outer.get("style", "").replace(" ", ""):
                return True
        return False

    def _look(self, own: Element, paragraph_style: str) -> Look:
        """A run's own settings overrule those of its style, and these its paragraph's."""
        settings = self._styles.of_runs(paragraph_style)
        if own is not None:
            settings = settings | self._styles.of_runs(setting(own, "rStyle")) | run_settings(own)
        is_struck = settings.get("strike") in ON or settings.get("dstrike") in ON
        return Look(
            settings.get("vertAlign", ""), is_struck, settings.get("rFonts", ""), settings.get("vanish") in ON
        )

    def _pieces(self, parent: Element, style: str, look: Look) -> Iterator[tuple[Look, str]]:
        level = look._replace(shift="")
        for element in parent:
            tag = element.tag
            if tag == W + "t":
                yield look, in_font(element.text or "", look.font)
            elif tag == W + "r":
                own = self._look(element.find(W + "rPr"), style)
                if not own.is_hidden:
                    yield from self._pieces(element, style, own)
                elif any(text.text.strip() for text in element.iter(W + "t") if text.text):
                    self._left_out.add("hidden text")
            elif tag in CHARACTERS:
                yield level, CHARACTERS[tag]
            elif tag == W + "sym":
                shown = in_font(chr(int(element.get(W + "char", "20"), 16)), element.get(W + "font"))
                yield look, "\ufffd" if "\uf000" <= shown <= "\uf0ff" else shown
            elif tag in NOTE_KINDS:
                if element.get(W + "customMarkFollows") not in ON:
                    yield level, self._note_mark(NOTE_KINDS[tag], element.get(W + "id"))
            elif tag in (M + "oMath", M + "oMathPara"):
                yield level, office_equation(element)
            elif tag == W + "ffData":
                yield level, _field_value(element)
            elif tag == WORD_ART:
                yield level, f" {element.get('string', '')} "
            elif tag == W + "commentRangeStart":
                self._commented[element.get(W + "id")] = []
            elif tag in (W + "commentRangeEnd", W + "commentReference"):
                id = element.get(W + "id")
                self.comments.setdefault(id, joined(self._commented.pop(id, [])))
            elif tag in UNREAD:
                self._left_out.add(UNREAD[tag])
            elif tag not in LEFT_OUT and tag != W + "txbxContent":
                yield from self._pieces(element, style, look)

    def _note_mark(self, kind: str, note_id: str) -> str:
        """In square brackets, since a raised 3 after 240 would read as a power."""
        marks = self.note_marks[kind]
        style = setting(self._section, f"{kind}Pr", "numFmt") or ("lowerRoman" if kind == "endnote" else "")
        number = int(setting(self._section, f"{kind}Pr", "numStart") or 1) + len(marks)
        return marks.setdefault(note_id, f"[{list_number(number, NUMBER_STYLES.get(style, '1'))}]")


def _field_value(field: Element) -> str:
    """Of a box or a list. A text field's value is in the runs that follow it."""
    if (box := field.find(W + "checkBox")) is not None:
        return f" {tick((setting(box, 'checked') or setting(box, 'default')) in ON)} "
    chosen = int(setting(field, "ddList", "result") or setting(field, "ddList", "default") or 0)
    return "".join(
        entry.get(W + "val", "") for entry in field.findall(f"{W}ddList/{W}listEntry")[chosen:][:1]
    )
