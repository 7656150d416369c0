"""DOCX: headings, paragraphs, tables, text boxes and notes, with tracked changes accepted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats.office_archive import check_archive
from hoptrace.ingest.limits import MAX_TREE_BYTES
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.tables import table_paragraphs

Element = Any  # lxml has no types

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OLDER_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
LEFT_OUT = {W + "del", W + "moveFrom", W + "pPr", OLDER_COPY}
CHARACTERS = {W + "tab": " ", W + "br": " ", W + "cr": " ", W + "noBreakHyphen": "-"}
MAX_COLUMNS = 64  # Word's own limit


def read(path: Path) -> Iterator[Document]:
    check_archive(path, MAX_TREE_BYTES)
    source = docx.Document(str(path))
    style_names = {style.style_id: (style.name or "").lower() for style in source.styles}
    outline, title = Outline(path), ""
    for block in _blocks(source.element.body):
        if block.tag == W + "tbl":
            outline.paragraphs(table_paragraphs(_rows(block)))
            continue
        text = _text(block)
        style = style_names.get(_value(block, "pPr", "pStyle"), "")
        if style == "title":
            title = title or text
        if text.strip() and (level := _heading_level(block, style)):
            outline.heading(text, level)
        else:
            outline.paragraph(text)
    for link in source.part.rels.values():
        if link.reltype.endswith(("/footnotes", "/endnotes")) and not link.is_external:
            outline.heading("", 1)
            outline.paragraphs(map(_text_with_boxes, parse_xml(link.target_part.blob)))
    yield outline.document(title)


def _find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of those names, through wrappers such as content controls."""
    for child in parent:
        if child.tag in [W + name for name in names]:
            yield child
        elif child.tag not in LEFT_OUT:
            yield from _find(child, *names)


def _blocks(parent: Element) -> Iterator[Element]:
    for block in _find(parent, "p", "tbl"):
        yield block
        if block.tag == W + "p" and block.find(f".//{W}txbxContent") is not None:
            yield from _blocks(block)


def _text(element: Element) -> str:
    if element.tag in LEFT_OUT or element.tag == W + "txbxContent":
        return ""
    if element.tag == W + "t":
        return element.text or ""
    return CHARACTERS.get(element.tag) or "".join(map(_text, element))


def _text_with_boxes(container: Element) -> str:
    return " ".join(
        _text(block) if block.tag == W + "p" else " ".join(table_paragraphs(_rows(block)))
        for block in _blocks(container)
    )


def _value(element: Element, *names: str) -> str:
    found = element.find("/".join(W + name for name in names))
    return "" if found is None else str(found.get(W + "val", "continue"))


def _heading_level(paragraph: Element, style: str) -> int:
    if match := re.fullmatch(r"heading (\d)", style):
        return int(match[1])
    level = _value(paragraph, "pPr", "outlineLvl")
    return int(level) + 1 if re.fullmatch("[0-8]", level) else 0


def _rows(table: Element) -> Iterator[list[str]]:
    above: list[str] = []
    for row in _find(table, "tr"):
        cells = [""] * min(int(_value(row, "trPr", "gridBefore") or 0), MAX_COLUMNS)
        for cell in _find(row, "tc"):
            is_merged = _value(cell, "tcPr", "vMerge") == "continue" and len(cells) < len(above)
            cells.append(above[len(cells)] if is_merged else _text_with_boxes(cell))
            cells += [""] * (min(int(_value(cell, "tcPr", "gridSpan") or 1), MAX_COLUMNS) - 1)
        yield cells
        above = cells
