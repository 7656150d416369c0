"""XML: a paragraph for each element that holds values, under the names of the elements around it."""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Any

from lxml import etree

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats.html import declared_encoding
from hoptrace.ingest.limits import MAX_TREE_BYTES, MEGABYTE, UnreadableFile
from hoptrace.ingest.marks import comment
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.text_file import read_text

Element = Any  # lxml has no types

LONG_VALUE = 200  # a longer one is prose, and a paragraph of its own
NAMESPACE = re.compile(r' xmlns(?::[\w.-]+)?="[^"]*"')


def read(path: Path) -> Iterator[Document]:
    if path.stat().st_size > MAX_TREE_BYTES:
        raise UnreadableFile(
            path, f"larger than the limit of {MAX_TREE_BYTES // MEGABYTE} MB for XML. Split it."
        )
    outline = Outline(path)
    if text := read_text(path, declared_encoding).strip():
        parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", remove_pis=True)
        root = etree.fromstring(text.encode(), parser)
        for element in root.xpath("/node()"):
            outline.paragraphs(_paragraphs(element, ""))
    yield outline.document()


def _paragraphs(element: Element, outer: str) -> Iterator[str]:
    if element.tag is etree.Comment:
        yield comment(element.text or "")
        return
    place = outer + _name(element)
    if (text := _text(element)) is not None:
        yield f"{place}: {text}" if text else place
        return
    values: list[str] = []
    for child in element:
        if child.tag is not etree.Comment and (text := _text(child)) is not None and len(text) < LONG_VALUE:
            values.append(f"{_name(child)}: {text}" if text else _name(child))
            continue
        if values:
            yield f"{place} > {'; '.join(values)}"
            values = []
        yield from _paragraphs(child, f"{place} > ")
    if values:
        yield f"{place} > {'; '.join(values)}"


def _name(element: Element) -> str:
    attributes = ", ".join(f"{key.rpartition('}')[2]}: {value}" for key, value in element.items())
    return str(element.tag.rpartition("}")[2]) + (f" ({attributes})" if attributes else "")


def _text(element: Element) -> str | None:
    """None if it holds only elements. Tags within a text stay, as they may mean raised or struck."""
    text = element.text or ""
    if len(element) and not text.strip() and not any((child.tail or "").strip() for child in element):
        return None
    inner = (unescape(NAMESPACE.sub("", etree.tostring(child, encoding="unicode"))) for child in element)
    return (text + "".join(inner)).strip()
