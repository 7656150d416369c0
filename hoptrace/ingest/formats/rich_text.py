"""RTF. anydoc reports bold and italics, but not raised or hidden text, so those are passed to it as these."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats.converted import COMMENT_MARK, Converter
from hoptrace.ingest.notation import lowered, raised
from hoptrace.ingest.symbol_fonts import in_font
from hoptrace.ingest.text_file import read_bytes

CONTROL_WORD = re.compile(r"\\(?:\*\\(?=annotation))?([a-z]+)(-?\d+)? ?|\\.", re.DOTALL)
# What each control word becomes when it is switched on, and off.
RECODED = {
    "b": ("", ""),
    "i": ("", ""),
    "super": (r"\b ", r"\b0 "),
    "up": (r"\b ", r"\b0 "),
    "sub": (r"\i ", r"\i0 "),
    "dn": (r"\i ", r"\i0 "),
    "nosupersub": (r"\b0\i0 ", ""),
    "v": (r"\b\i ", r"\b0\i0 "),
    "deleted": (r"\strike ", r"\strike0 "),
    "annotation": (rf"\footnote{{\uc0\u{ord(COMMENT_MARK) - 2**16} }}", ""),
}
NOTHING = r"\lang1024 "  # a word that was removed may have ended the one before it
BINARY = re.compile(r"\\bin(\d+) ?")
SYMBOL_FONT = re.compile(
    r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{[^{}]*\}|\s)*+(Symbol|Wingdings(?: \d)?|Webdings)[;{]"
)
UNREAD = {
    "page headers and footers": re.compile(
        r"\{\\(?:header|footer)[lrf]?\b(?:\\[a-z]+-?\d* ?|[{\s])*+[^\\{}]"
    ),
    "the ticks and choices of forms": re.compile(r"\\fftype[12]"),
}


def read(path: Path) -> Iterator[Document]:
    def shown(text: str, style: Any) -> str:
        if style.bold and style.italic:
            converter.outline.left_out.add("hidden text")
            return ""
        return raised(text) if style.bold else lowered(text) if style.italic else text

    converter, source = Converter(path, shown), _without_binary(read_bytes(path).decode("latin-1"))
    for what, pattern in UNREAD.items():
        if pattern.search(source):
            converter.outline.left_out.add(what)
    for number, font in dict(SYMBOL_FONT.findall(source)).items():
        source = _with_symbols(source, number, font)
    yield converter.document(CONTROL_WORD.sub(_recoded, source).encode("latin-1"))


def _recoded(word: re.Match[str]) -> str:
    return (RECODED[word[1]][word[2] == "0"] or NOTHING) if word[1] in RECODED else word[0]


def _without_binary(source: str) -> str:
    """A picture's bytes are counted, so no recoding may change them. One stays, to show the picture."""
    kept, end = [], 0
    while found := BINARY.search(source, end):
        kept.append(source[end : found.start()] + "00")
        end = found.end() + int(found[1])
    return "".join(kept) + source[end:]


def _with_symbols(source: str, number: str, font: str) -> str:
    """Recodes the text that follows each change to that font. A semicolon ends an entry of a table."""

    def recoded(run: re.Match[str]) -> str:
        if run[2].rstrip().endswith(";"):
            return run[0]
        text = re.sub(r"\\'(..)", lambda code: chr(int(code[1], 16)), re.sub("[\r\n]", "", run[2]))
        return run[1] + r"{\uc0" + "".join(rf"\u{ord(own)} " for own in in_font(text, font)) + "}"

    settings = r"(?:\\(?!f\d|u-?\d|par\b|plain|cell)[a-z]+-?\d* ?|[\r\n])*+"
    return re.sub(rf"(\\f{number}(?!\d) ?+{settings})((?:[^\\{{}}]|\\'[0-9a-fA-F]{{2}})+)", recoded, source)
