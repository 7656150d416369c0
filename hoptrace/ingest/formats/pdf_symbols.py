"""The letters and ticks of symbol fonts, which files often record as Latin or private characters."""

import ctypes
import re

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hoptrace.ingest.formats import pdf_calls as calls
from hoptrace.ingest.formats.pdf_drawing import TextRun
from hoptrace.ingest.symbol_fonts import MEANINGS

PRIVATE = re.compile("[\uf020-\uf0ff]")
PRIVATE_OR_LATIN = re.compile("[\uf020-\uf0ffA-Za-z¨ûüýþ]")
FONT = re.compile(rb"(?:[A-Z]{6}\+)?(Symbol|Wingdings)(?:MT|-Regular)?")


def symbols_in(characters: pdfium.PdfTextPage, text: str, runs: list[TextRun]) -> dict[int, str]:
    """By index, what each character of a symbol font shows. `runs` tell whether the page has such a font."""
    fonts = {font for run in runs for font in map(calls.font, run.objects)}
    pattern = PRIVATE_OR_LATIN if any(map(_meanings, fonts)) else PRIVATE
    source, known, found = calls.address(characters.raw), dict[int, dict[int, str]](), {}
    for match in pattern.finditer(text):
        font = calls.font(calls.character_object(source, match.start()))
        if font not in known:
            known[font] = _meanings(font)
        if meant := known[font].get(ord(match[0]) & 0xFF):
            found[match.start()] = meant
    return found


def _meanings(font: int | None) -> dict[int, str]:
    name = ctypes.create_string_buffer(64)
    raw.FPDFFont_GetBaseFontName(ctypes.cast(font or 0, raw.FPDF_FONT), name, len(name))
    return MEANINGS[match[1].decode().lower()] if (match := FONT.fullmatch(name.value)) else {}
