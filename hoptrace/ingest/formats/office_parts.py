"""Follows the links from one part of a Word file or a deck to another."""

from collections.abc import Iterator
from typing import Any

from hoptrace.ingest.formats.drawing_text import shape_paragraphs
from hoptrace.ingest.formats.office_archive import parse_part

Element = Any  # lxml has no types
Part = Any  # python-docx and python-pptx each have a class for it

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def linked(part: Part, *kinds: str) -> Iterator[Element]:
    for link in part.rels.values():
        if link.reltype.rpartition("/")[2] in kinds and not link.is_external:
            yield parse_part(link.target_part.blob)


def target(part: Part, element: Element, attribute: str = "id") -> Part:
    """None if the element's link is broken, or leads out of the file."""
    link = part.rels.get(element.get(R + attribute))
    return None if link is None or link.is_external else link.target_part


def smart_art(frame: Element, part: Part) -> Iterator[str]:
    for links in frame.iter("{*}relIds"):
        if (data := target(part, links, "dm")) is not None:
            yield from (text for text, _ in shape_paragraphs(parse_part(data.blob)))
