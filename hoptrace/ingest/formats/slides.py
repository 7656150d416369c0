"""PPTX: a page and a section for each slide, with its tables, chart data and speaker's notes."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.charts import A, chart_caption, chart_grid
from hoptrace.ingest.formats.equations import office_equation
from hoptrace.ingest.formats.office_archive import open_archive
from hoptrace.ingest.limits import MAX_TREE_BYTES
from hoptrace.ingest.notation import list_number, lowered, raised
from hoptrace.ingest.outline import Outline

Shape = Any  # each kind of shape has attributes of its own
Element = Any  # lxml has no types

COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
NUMBER_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
NUMBER_FRAMES = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def read(path: Path) -> Iterator[Document]:
    with open_archive(path, MAX_TREE_BYTES) as file:
        deck = pptx.Presentation(file)
    outline, title = Outline(path), ""
    footers: set[str] = set()
    for number, slide in enumerate(deck.slides):
        _choose_newer_copies(slide.element)
        heading = slide.shapes.title
        text = "" if heading is None else _flat_text(heading.element)
        if number == 0 and text and heading.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE:
            title = text
        outline.page()
        outline.heading(text, 1)
        _write((shape for shape in slide.shapes if shape != heading), outline, footers)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            for words, level in _paragraphs(notes.element):
                outline.paragraph(words, level)
    yield outline.document(title)


def _choose_newer_copies(slide: Element) -> None:
    """A shape with an equation is saved in two forms, and python-pptx sees neither."""
    for pair in list(slide.iter(COMPATIBILITY + "AlternateContent")):
        for shape in pair.findall(f"{COMPATIBILITY}Choice/*"):
            pair.addprevious(shape)
        pair.getparent().remove(pair)


def _write(shapes: Iterable[Shape], outline: Outline, footers: set[str]) -> None:
    for shape in shapes:
        kind = shape.placeholder_format.type if shape.is_placeholder else None
        if kind in (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE):
            continue
        if kind == PP_PLACEHOLDER.FOOTER:
            text = _flat_text(shape.element)
            outline.paragraph("" if text in footers else text)
            footers.add(text)
        elif isinstance(shape, GroupShape):
            _write(shape.shapes, outline, footers)
        elif shape.has_text_frame:
            inherited = [] if kind is None else _layout_styles(shape)
            for text, level in _paragraphs(shape.element, inherited):
                outline.paragraph(text, level)
        elif getattr(shape, "has_table", False):
            outline.table(_rows(shape.element))
        elif getattr(shape, "has_chart", False):
            outline.table(chart_grid(shape.chart.element), chart_caption(shape.chart.element), 1)


def _layout_styles(shape: Shape) -> list[Element]:
    base = shape.part.slide_layout.placeholders.get(idx=shape.placeholder_format.idx)
    return [] if base is None else list(base.element.iter(A + "lstStyle"))


def _flat_text(shape: Element) -> str:
    return " ".join(text for text, _ in _paragraphs(shape))


def _paragraphs(shape: Element, inherited: Iterable[Element] = ()) -> Iterator[tuple[str, int]]:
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
    runs = groupby(map(_run, paragraph), itemgetter(0))
    return "".join((str, raised, lowered)[shift]("".join(text for _, text in run)) for shift, run in runs)


def _run(element: Element) -> tuple[int, str]:
    """1 if it is raised and -1 if it is lowered, and its text."""
    if element.tag == A + "br":
        return 0, " "
    if element.tag not in (A + "r", A + "fld"):
        return 0, office_equation(element)
    look = element.find(A + "rPr")
    baseline = 0 if look is None else float(look.get("baseline", "0").rstrip("%"))
    return (baseline > 0) - (baseline < 0), element.findtext(A + "t") or ""


def _rows(table: Element) -> Iterator[list[Cell]]:
    above: list[Cell] = []
    for row in table.iter(A + "tr"):
        cells: list[Cell] = []
        for element in row.iterchildren(A + "tc"):
            if element.get("vMerge") in ("1", "true") and len(cells) < len(above):
                cells.append(above[len(cells)])
            elif element.get("hMerge") in ("1", "true") and cells:
                cells.append(cells[-1])
            else:
                cells.append(Cell(_flat_text(element)))
        yield cells
        above = cells
