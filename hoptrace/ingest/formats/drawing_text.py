"""The text of a shape, which slides, sheets and SmartArt all write in DrawingML."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from hoptrace.ingest.formats.equations import office_equation
from hoptrace.ingest.marks import joined, struck_if
from hoptrace.ingest.notation import list_number, lowered, raised
from hoptrace.ingest.symbol_fonts import in_font

Element = Any  # lxml has no types

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
NUMBER_FRAMES = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
PRIVATE = re.compile("[\uf020-\uf0ff]+")


def shape_text(shape: Element) -> str:
    return " ".join(text for text, _ in shape_paragraphs(shape))


def shape_paragraphs(shape: Element, inherited: Iterable[Element] = ()) -> Iterator[tuple[str, int]]:
    """Each with its level in a list, from 0."""
    list_styles = [*shape.iter(A + "lstStyle"), *inherited]
    counts: dict[int, tuple[tuple[str, str], int]] = {}  # by level: the kind of list, and its items so far
    for paragraph in shape.iter(A + "p"):
        if not (text := _text(paragraph)).strip():
            continue
        own = paragraph.find(A + "pPr")
        level = 0 if own is None else int(own.get("lvl", 0))
        settings = [own, *(style.find(f"{A}lvl{level + 1}pPr") for style in list_styles)]
        kinds = (A + "buAutoNum", A + "buChar", A + "buNone", A + "buBlip")
        bullet = next((found for at in settings if at is not None for found in at.iterchildren(*kinds)), None)
        last_kind, count = counts.get(level, (None, 0))
        counts = {outer: held for outer, held in counts.items() if outer < level}
        if bullet is not None and bullet.tag == A + "buAutoNum":
            scheme, start = kind = (bullet.get("type", ""), bullet.get("startAt", "1"))
            counts[level] = (kind, count + 1 if kind == last_kind else 1)
            number = list_number(int(start) + counts[level][1] - 1, NUMBER_STYLES.get(scheme[:7], "1"))
            frame = NUMBER_FRAMES.get(re.sub("^[a-z]+([LU]c)?", "", scheme), "{}.")
            text = f"{frame.format(number)} {text}"
        yield text, level


def _text(paragraph: Element) -> str:
    return joined(
        struck_if(is_struck, (str, raised, lowered)[shift]("".join(text for _, text in run)))
        for (shift, is_struck), run in groupby(map(_run, paragraph), itemgetter(0))
    )


def _run(element: Element) -> tuple[tuple[int, bool], str]:
    """1 if it is raised and -1 if it is lowered, whether it is struck, and its text."""
    if element.tag not in (A + "r", A + "fld"):
        return (0, False), " " if element.tag == A + "br" else office_equation(element)
    text, look = element.findtext(A + "t") or "", element.find(A + "rPr")
    if look is None:
        return (0, False), text
    baseline = float(look.get("baseline", "0").rstrip("%"))
    fonts = {font.tag: font.get("typeface") for font in look}
    text = in_font(
        PRIVATE.sub(lambda found: in_font(found[0], fonts.get(A + "sym")), text), fonts.get(A + "latin")
    )
    return ((baseline > 0) - (baseline < 0), look.get("strike", "noStrike") != "noStrike"), text
