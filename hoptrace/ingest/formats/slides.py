"""PPTX: a page and a section for each slide, with its tables, chart data and speaker's notes."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.charts import chart_caption, chart_grid
from hoptrace.ingest.formats.drawing_text import A, shape_paragraphs, shape_text
from hoptrace.ingest.formats.office_archive import open_archive
from hoptrace.ingest.formats.office_parts import linked, smart_art
from hoptrace.ingest.left_out import LeftOut
from hoptrace.ingest.limits import MAX_TREE_BYTES
from hoptrace.ingest.marks import comment
from hoptrace.ingest.outline import Outline

Shape = Any  # each kind of shape has attributes of its own
Element = Any  # lxml has no types

COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
YES, NO = ("1", "true"), ("0", "false")


def read(path: Path) -> Iterator[Document]:
    with open_archive(path, MAX_TREE_BYTES) as file:
        deck = pptx.Presentation(file)
    outline, title = Outline(path), ""
    repeated: set[str] = set()
    authors = {
        own.get("id"): own.get("name", "")
        for part in linked(deck.part, "commentAuthors", "authors")
        for own in part
    }
    for number, slide in enumerate(deck.slides, 1):
        outline.page()
        if slide.element.get("show") in NO:
            outline.left_out.add("hidden slides", str(number))
            continue
        _choose_newer_copies(slide.element)
        for shape in [shape for shape in slide.shapes if _is_beside(shape, deck)]:
            shape.element.xpath("*/p:cNvPr")[0].set("hidden", "1")
        _leave_out(slide.element, outline.left_out, f"slide {number}")
        heading = slide.shapes.title
        text = "" if heading is None else shape_text(heading.element)
        if number == 1 and text and heading.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE:
            title = text
        outline.heading(text, 1)
        _write((shape for shape in slide.shapes if shape != heading), outline, repeated)
        for text in _background_texts(slide):
            _write_once(text, outline, repeated)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            for words, level in shape_paragraphs(notes.element):
                outline.paragraph(words, level)
        for part in linked(slide.part, "comments"):
            outline.paragraphs(_comments(part, authors))
    yield outline.document(title)


def _is_beside(shape: Shape, deck: Any) -> bool:
    """Wholly off the slide, where a show does not reach."""
    own = shape.element
    if None in (own.x, own.y, own.cx, own.cy, deck.slide_width) or own.xpath("*/a:xfrm[@rot]"):
        return False
    return bool(
        min(own.x + own.cx, own.y + own.cy) < 0 or own.x > deck.slide_width or own.y > deck.slide_height
    )


def _leave_out(slide: Element, left_out: LeftOut, place: str) -> None:
    for name in slide.xpath(".//p:cNvPr[@hidden='1' or @hidden='true']"):
        shape = name.getparent().getparent()
        if shape.tag != P + "spTree":
            left_out.add("shapes that are hidden or off the slide", place)
            shape.getparent().remove(shape)
    if slide.xpath(".//p:oleObj | .//p:control | .//p:contentPart | .//*[contains(@uri, '/chartex')]"):
        left_out.add("embedded objects", place)
    if slide.xpath(".//p:pic[not(ancestor::p:oleObj)]"):
        left_out.add("pictures", place)


def _background_texts(slide: Any) -> Iterator[str]:
    """What its layout and master show on it, such as a notice."""
    layout = slide.slide_layout if _has(slide, "slideLayout") else None
    if layout is None or not _has(layout, "slideMaster"):
        return
    for above, below in ((slide, layout), (layout, layout.slide_master)):
        if above.element.get("showMasterSp") in NO:
            return
        for shape in below.element.xpath(".//p:sp[not(.//p:ph or .//a:fld)]"):
            if shape.xpath("*/p:cNvPr")[0].get("hidden") not in YES:
                yield shape_text(shape)


def _has(owner: Any, kind: str) -> bool:
    return any(link.reltype.endswith(f"/{kind}") for link in owner.part.rels.values())


def _comments(part: Element, authors: dict[str, str]) -> Iterator[str]:
    for own in part.iter("{*}cm", "{*}reply"):
        text = own.findtext("{*}text") or " ".join(map(shape_text, own.iterchildren("{*}txBody")))
        yield comment(text, authors.get(own.get("authorId"), ""))


def _write_once(text: str, outline: Outline, repeated: set[str]) -> None:
    outline.paragraph("" if text in repeated else text)
    repeated.add(text)


def _choose_newer_copies(slide: Element) -> None:
    """A shape with an equation is saved in two forms, and python-pptx sees neither."""
    for pair in list(slide.iter(COMPATIBILITY + "AlternateContent")):
        for shape in pair.findall(f"{COMPATIBILITY}Choice/*"):
            pair.addprevious(shape)
        pair.getparent().remove(pair)


def _write(shapes: Iterable[Shape], outline: Outline, repeated: set[str]) -> None:
    for shape in shapes:
        kind = shape.placeholder_format.type if shape.is_placeholder else None
        if kind in (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE):
            continue
        if kind == PP_PLACEHOLDER.FOOTER:
            _write_once(shape_text(shape.element), outline, repeated)
        elif isinstance(shape, GroupShape):
            _write(shape.shapes, outline, repeated)
        elif shape.has_text_frame:
            inherited = [] if kind is None else _layout_styles(shape)
            for text, level in shape_paragraphs(shape.element, inherited):
                outline.paragraph(text, level)
        elif getattr(shape, "has_table", False):
            outline.table(_rows(shape.element))
        elif getattr(shape, "has_chart", False):
            outline.table(chart_grid(shape.chart.element), chart_caption(shape.chart.element), 1)
        else:
            outline.paragraphs(smart_art(shape.element, shape.part))


def _layout_styles(shape: Shape) -> list[Element]:
    base = shape.part.slide_layout.placeholders.get(idx=shape.placeholder_format.idx)
    return [] if base is None else list(base.element.iter(A + "lstStyle"))


def _rows(table: Element) -> Iterator[list[Cell]]:
    above: list[Cell] = []
    for row in table.iter(A + "tr"):
        cells: list[Cell] = []
        for element in row.iterchildren(A + "tc"):
            if element.get("vMerge") in YES and len(cells) < len(above):
                cells.append(above[len(cells)])
            elif element.get("hMerge") in YES and cells:
                cells.append(cells[-1])
            else:
                cells.append(Cell(shape_text(element)))
        yield cells
        above = cells
