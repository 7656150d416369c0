"""HTML: the text that a reader sees, without menus and scripts."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.formats.equations import mathml
from hoptrace.ingest.formats.html_display import STRUCK, keep_what_shows
from hoptrace.ingest.limits import MAX_CELLS, UnreadableFile
from hoptrace.ingest.marks import joined, struck_if
from hoptrace.ingest.notation import list_number, lowered, raised
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.table_layout import BLANK
from hoptrace.ingest.text_file import one_line, read_text

Element = Any  # lxml has no types

BLOCK = re.compile(
    "p|div|li|[oud]l|d[td]|h[1-6r]|t[rdh]|table|caption|pre|section|article|aside|main|header|footer|"
    "blockquote|address|figure|figcaption|details|summary|form|fieldset|center|body"
)
HEADING = re.compile("h[1-6]")
DATE_NAMES = {"article:published_time", "date", "dc.date", "dcterms.issued", "datepublished"}
SHIFT_STYLE = re.compile(
    r"vertical-align\s*:\s*(sup|sub)|position\s*:\s*relative\s*;\s*(top)\s*:\s*-", re.IGNORECASE
)
LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:\s*([\w-]+)")
LIST_STYLES = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
}
CHARSET = re.compile(rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.I)
COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
BREAK = re.compile(r"\u2028\s*\u2028")  # two line breaks end a paragraph
MAIL_BREAK = re.compile(
    rf"{BREAK.pattern}|\u2028(?=\s*(?:>|[\w-]+(?: \w+)?\s?:\s))"
)  # so do quotes and headers
HEAD_BYTES = 8192  # the standard says 1,024, but browsers look further
LONGEST_SHIFTED = 40  # more is a tag left open
MAX_SPAN = {"colspan": 1000, "rowspan": 65534}  # as in browsers
MAX_DATA_CELL = 1000


class _Quote(NamedTuple):
    opens: bool


def read(path: Path) -> Iterator[Document]:
    root, outline = parse_page(read_text(path, declared_encoding), path), Outline(path)
    title, date = one_line(root.findtext("head/title") or ""), _date(root)
    write_page(root, outline, path)
    yield outline.document("" if title.lower().startswith("untitled") else title, date)


def parse_page(text: str, path: Path) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The parser drops what follows these end tags, where a browser shows it.
    root = etree.fromstring(re.sub(r"(?i)</(?:body|html)\s*>", "", text).encode() or b" ", parser)
    if any("depth" in entry.message for entry in parser.error_log):
        raise UnreadableFile(path, "its tags are nested deeper than the limit of 2,048 levels.")
    return etree.Element("html") if root is None else root


def declared_encoding(data: bytes) -> str | None:
    """None where the bytes tell more: a byte order mark, or a claim of Unicode, which is often wrong."""
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return None
    found = CHARSET.search(COMMENT.sub(b"", data[:HEAD_BYTES]))
    return None if not found or found[1].lower().startswith(b"utf") else found[1].decode()


def _date(root: Element) -> str | None:
    for meta in root.iter("meta"):
        if (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower() in DATE_NAMES:
            return iso_date(meta.get("content", ""))
    return None


def _is_read_whole(element: Element) -> bool:
    return element.tag == "pre" or bool(HEADING.fullmatch(element.tag)) or _is_data_table(element)


def _pieces(root: Element, *, keep_blocks: bool) -> Iterator[str | int | Element]:
    """Text in reading order and, if asked, the blocks to be read whole.

    Where a paragraph ends it gives a number: how many lists that paragraph is in.
    """
    walk = etree.iterwalk(root, events=("start", "end"))  # not recursion: unclosed tags nest deeply
    numbers: dict[Element, str] = {}
    lists = 0
    for event, element in walk:
        if BLOCK.fullmatch(element.tag):
            yield lists
        if keep_blocks and element.tag == "blockquote":
            yield _Quote(event == "start")
        if element.tag in ("ul", "ol"):
            lists += 1 if event == "start" else -1
        if event == "end":
            yield _marked(element.getparent(), element.tail or "") if element is not root else ""
        elif keep_blocks and _is_read_whole(element):
            walk.skip_subtree()
            yield element
        elif (text := _notation(element)) is not None:
            walk.skip_subtree()
            yield _marked(element, text)
        else:
            if element.tag == "ol":
                numbers.update(_item_numbers(element))
            yield numbers.pop(element, "")
            yield "\u2028" if element.tag == "br" else _marked(element, element.text or "")


def _marked(element: Element, text: str) -> str:
    return struck_if(element.get(STRUCK) is not None, text)


def _notation(element: Element) -> str | None:
    if element.tag == "math":
        return mathml(element)
    styled = SHIFT_STYLE.search(element.get("style", "")) if element.tag in ("span", "font", "a") else None
    kind = (styled[1] or "sup").lower() if styled else element.tag
    if kind not in ("sup", "sub") or len(text := "".join(element.itertext())) > LONGEST_SHIFTED:
        return None
    if element.get(STRUCK) is None and element.find(f".//*[@{STRUCK}]") is not None:
        text = joined(
            _marked(own.getparent().getparent() if own.is_tail else own.getparent(), own)
            for own in element.xpath(".//text()")
        )
    is_note = element.tag == "a" or element.find(".//a[@href]") is not None
    if is_note and text.strip().isalnum():
        return f"[{text.strip()}]"
    return (raised if kind == "sup" else lowered)(text)


def _item_numbers(ordered: Element) -> Iterator[tuple[Element, str]]:
    """Each number, with the element that its item's text starts in."""
    styled = LIST_STYLE.search(ordered.get("style", ""))
    if styled and styled[1] == "none":
        return
    style = LIST_STYLES.get(styled[1], "1") if styled else ordered.get("type", "1")
    items = list(ordered.iterchildren("li"))
    step = 1 if ordered.get("reversed") is None else -1
    number = _integer(ordered, "start", 1 if step == 1 else len(items))
    for item in items:
        number = _integer(item, "value", number)
        first = item
        while not (first.text or "").strip() and len(first) and first[0].tag in ("p", "div"):
            first = first[0]
        yield first, f"{list_number(number, item.get('type', style))}. "
        number += step


def _integer(element: Element, name: str, usual: int) -> int:
    digits = re.match(r"-?\d{1,9}", element.get(name, "").strip())
    return int(digits[0]) if digits else usual


def _text(element: Element) -> str:
    pieces = _pieces(element, keep_blocks=False)
    return joined("\n" if isinstance(piece, int) else piece for piece in pieces).replace("\u2028", "\n")


def write_page(root: Element, outline: Outline, path: Path, *, marks_quotes: bool = False) -> None:
    """With `marks_quotes`, the lines of a blockquote open with ">", as they do in a plain mail."""
    keep_what_shows(root, outline.left_out)
    run: list[str] = []
    for piece in _pieces(root, keep_blocks=True):
        if isinstance(piece, str):
            run.append(piece)
            continue
        texts = (MAIL_BREAK if marks_quotes else BREAK).split(joined(run))
        outline.paragraphs(texts, max(piece - 1, 0) if isinstance(piece, int) else 0)
        run.clear()
        if isinstance(piece, int):
            continue
        if isinstance(piece, _Quote):
            outline.prefix = f"{outline.prefix}> " if piece.opens and marks_quotes else outline.prefix[:-2]
        elif piece.tag == "table":
            captions = piece.xpath("caption|parent::figure/figcaption")
            marked = len(piece.findall("thead/tr"))
            outline.table(_rows(piece, path), " ".join(map(_text, captions)), marked or _heading_rows(piece))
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


def _heading_rows(table: Element) -> int | None:
    """With no thead: the opening rows of th cells, or none where each row has a th of its own."""
    rows = table.xpath("tr|tbody/tr")
    count = next((at for at, row in enumerate(rows) if row.xpath("td[normalize-space()]")), 0)
    is_form = all(row.xpath("count(th) = 1 and count(td) = 1") for row in rows)
    return 0 if is_form else count or None


def _rows(table: Element, path: Path) -> Iterator[list[Cell]]:
    hanging: dict[int, tuple[Cell, int]] = {}  # by column: a cell from above, and the last row it covers
    rows = sorted(table.iter("tr"), key=lambda row: row.getparent().tag == "tfoot")
    for number, row in enumerate(rows):
        hanging = {column: held for column, held in hanging.items() if held[1] >= number}
        column = 0
        for element in row.iterchildren("td", "th"):
            while column in hanging:
                column += 1
            cell = Cell(one_line(_text(element)))
            across, down = (min(_integer(element, name, 1), most) for name, most in MAX_SPAN.items())
            down = down or 1 + len(list(row.itersiblings("tr")))  # 0 is to the end of its group
            for _ in range(max(across, 1)):
                hanging[column] = (cell, number + down - 1)
                column += 1
            if column * len(rows) > MAX_CELLS:
                raise UnreadableFile(path, f"a table is over the limit of {MAX_CELLS:,} cells. Split it.")
        yield [hanging[at][0] if at in hanging else BLANK for at in range(max(hanging, default=-1) + 1)]
