"""HTML: the text that a reader sees, without menus and scripts."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from hoptrace.domain.documents import Document
from hoptrace.domain.errors import InputError
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.outline import Outline, one_line
from hoptrace.ingest.tables import table_paragraphs
from hoptrace.ingest.text_file import decode, read_bytes

Element = Any  # lxml has no types

CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# Browsers read these labels as their supersets. Bytes that really are Unicode need no label.
MEANT = {"iso-8859-1": "cp1252", "latin1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
UNSEEN = {"head", "title", "script", "style", "noscript", "template", "svg", "nav", "select", "iframe"}
HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
BLOCK = re.compile(
    "p|div|li|[oud]l|d[td]|h[1-6r]|t[rdh]|table|caption|pre|section|article|aside|main|header|footer|"
    "blockquote|address|figure|figcaption|details|summary|form|fieldset|center|body"
)
HEADING = re.compile("h[1-6]")
DATE_NAMES = {"article:published_time", "date", "dc.date", "dcterms.issued", "datepublished"}
MAX_SPAN = 100
MAX_DATA_CELL = 1000


def read(path: Path) -> Iterator[Document]:
    root = _parse(path)
    outline = Outline(path)
    if root is None:
        yield outline.document()
        return
    _write(root, outline)
    title = one_line(root.findtext("head/title") or "")
    yield outline.document("" if title.lower().startswith("untitled") else title, _date(root))


def _parse(path: Path) -> Element:
    data = read_bytes(path)
    label = match[1].decode().lower() if (match := CHARSET.search(data[:4096])) else ""
    try:
        text = decode(data, None if label.startswith("utf") else MEANT.get(label, label))
    except InputError as error:
        raise UnreadableFile(path, str(error)) from error
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser drops what follows these end tags, where a browser shows it.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", text).encode() or b" ", parser)
    if any("depth" in entry.message for entry in parser.error_log):
        raise UnreadableFile(path, "its tags are nested deeper than the limit of 2,048 levels.")
    return root


def _date(root: Element) -> str | None:
    for meta in root.iter("meta"):
        if (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower() in DATE_NAMES:
            return iso_date(meta.get("content", ""))
    return None


def _is_unseen(element: Element) -> bool:
    hidden = element.get("hidden") is not None or HIDDEN_STYLE.search(element.get("style", ""))
    return element.tag in UNSEEN or element.get("role") == "navigation" or bool(hidden)


def _is_read_whole(element: Element) -> bool:
    return element.tag == "pre" or bool(HEADING.fullmatch(element.tag)) or _is_data_table(element)


def _pieces(root: Element, *, keep_blocks: bool) -> Iterator[str | Element | None]:
    """Text in reading order, None where a paragraph ends, and if asked the blocks to be read whole."""
    walk = etree.iterwalk(root, events=("start", "end"))  # not recursion: unclosed tags nest deeply
    for event, element in walk:
        if BLOCK.fullmatch(element.tag):
            yield None
        if event == "end":
            yield (element.tail or "") if element is not root else ""
        elif _is_unseen(element):
            walk.skip_subtree()
        elif keep_blocks and _is_read_whole(element):
            walk.skip_subtree()
            yield element
        else:
            yield "\u2028" if element.tag == "br" else element.text or ""


def _text(element: Element) -> str:
    pieces = _pieces(element, keep_blocks=False)
    return "".join("\n" if piece is None else piece for piece in pieces).replace("\u2028", "\n")


def _write(root: Element, outline: Outline) -> None:
    run: list[str] = []
    for piece in _pieces(root, keep_blocks=True):
        if isinstance(piece, str):
            run.append(piece)
            continue
        outline.paragraphs(re.split("\u2028\\s*\u2028", "".join(run)))  # two line breaks end a paragraph
        run.clear()
        if piece is None:
            continue
        if piece.tag == "table":
            outline.paragraphs(map(_text, piece.findall("caption")))
            outline.paragraphs(table_paragraphs(_rows(piece)))
        elif piece.tag == "pre":
            outline.preformatted(_text(piece))
        elif text := _text(piece).strip().rstrip("¶"):
            outline.heading(text, int(piece.tag[1]))


def _is_data_table(element: Element) -> bool:
    """As against a table that lays out the page."""
    if element.tag != "table" or element.get("role") == "presentation":
        return False
    if next(element.iterdescendants("table", "h1", "h2", "h3"), None) is not None:
        return False
    sizes = [len(one_line("".join(cell.itertext()))) for cell in element.xpath(".//tr/td|.//tr/th")]
    holds_loose_text = element.xpath(
        "boolean(.//text()[normalize-space()][not(ancestor::td|ancestor::th|ancestor::caption)])"
    )
    has_header = element.find(".//th") is not None
    return bool(sizes) and not holds_loose_text and (has_header or max(sizes) < MAX_DATA_CELL)


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\d{1,4}", cell.get(name, "").strip())
    return min(max(int(digits[0]), 1), MAX_SPAN) if digits else 1


def _rows(table: Element) -> Iterator[list[str]]:
    hanging: dict[int, tuple[str, int]] = {}  # by column: a cell from above, and the last row it covers
    for number, row in enumerate(row for row in table.iter("tr") if not _is_unseen(row)):
        hanging = {column: held for column, held in hanging.items() if held[1] >= number}
        cells = {column: text for column, (text, _) in hanging.items()}
        column = 0
        for cell in row.iterchildren("td", "th"):
            while column in cells:
                column += 1
            text = one_line(_text(cell))
            for offset in range(_span(cell, "colspan")):
                cells[column] = "" if offset else text
                hanging[column] = (cells[column], number + _span(cell, "rowspan") - 1)
                column += 1
        yield _with_signs_attached([cells.get(column, "") for column in range(max(cells, default=-1) + 1)])


def _with_signs_attached(cells: list[str]) -> list[str]:
    """Financial tables give a currency sign, a closing bracket or a per cent sign a cell of its own."""
    for column in range(len(cells) - 1, 0, -1):
        before, cell = cells[column - 1], cells[column]
        if cell[:1] and ((before in ("$", "€", "£", "¥")) or (before and cell in (")", "%", ")%", "%)"))):
            cells[column - 1], cells[column] = before + cell, ""
    return cells
