"""Changes a page's tree into what a browser shows: hidden parts go, and fields and icons become text."""

import re
from typing import Any

from lxml import etree

from hoptrace.ingest.formats.html_styles import apply_style_sheets, style_of
from hoptrace.ingest.left_out import LeftOut
from hoptrace.ingest.marks import tick
from hoptrace.ingest.symbol_fonts import in_font

Element = Any  # lxml has no types

NO_CONTENT = {"head", "title", "script", "style", "noscript", "template", "datalist"}
EMBEDDED = {"iframe", "frame", "object", "video", "audio", "canvas"}
NOT_A_VALUE = {"hidden", "password", "submit", "reset", "button", "image", "file"}
ZERO = re.compile(r"0*\.?0+(?:[a-z]+|%)?")
FILE_NAME = re.compile(r".*\.(?:png|jpe?g|gif|svg|webp|bmp)", re.IGNORECASE)
LONGEST_ICON_LABEL = 80  # more is data for a program
STRUCK = "data-hoptrace-struck"  # set on each element whose text has a line through it


def keep_what_shows(root: Element, left_out: LeftOut) -> None:
    apply_style_sheets(root)
    waiting = [(root, "", False)]
    while waiting:
        element, font, is_struck = waiting.pop()
        style = style_of(element)
        if element.tag in NO_CONTENT or element.get("class") == "katex-html":  # a drawing of its MathML
            _replace(element, None)
        elif what := _why_unread(element, style):
            if element.tag in EMBEDDED or "".join(element.itertext()).strip():
                left_out.add(what)
            keeps_its_place = element.tag in ("td", "th") and style.get("display") != "none"
            _replace(element, "" if keeps_its_place and element.get("hidden") is None else None)
        else:
            lines = style.get("text-decoration", "") + style.get("text-decoration-line", "")
            if is_struck := is_struck or element.tag in ("del", "s", "strike") or "line-through" in lines:
                element.set(STRUCK, "")
            if (text := _field(element) or _picture(element, left_out)) is not None:
                _replace(element, f" {text} " if text else "")
                continue
            font = (style.get("font-family") or element.get("face") or font).split(",")[0].strip("'\" ")
            if element.text and (text := in_font(element.text, font)) != element.text:
                element.text = text
            for child in element:
                if child.tail and (text := in_font(child.tail, font)) != child.tail:
                    child.tail = text
            waiting += [(child, font, is_struck) for child in reversed(element)]
    etree.strip_elements(root, "unshown", with_tail=False)


def _replace(element: Element, text: str | None) -> None:
    """None removes the element."""
    del element[:]
    element.text = text
    if text is None:
        element.tag = "unshown"


def _why_unread(element: Element, style: dict[str, str]) -> str:
    if element.tag == "nav" or element.get("role") == "navigation":
        return "menus"
    if element.tag in EMBEDDED:
        return "frames and media"
    is_hidden = (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or element.get("hidden") not in (None, "until-found")
        or (element.tag == "dialog" and element.get("open") is None)
        # On an element with others in it, these two are for layout, or for a script to fade it in.
        or (
            not len(element) and any(ZERO.fullmatch(style.get(name, "")) for name in ("font-size", "opacity"))
        )
    )
    # A form's box is often hidden behind a drawing of itself.
    is_box = element.get("type") in ("checkbox", "radio") and element.get("name")
    return "hidden text" if is_hidden and not is_box and element.tag not in ("html", "body") else ""


def _field(element: Element) -> str | None:
    kind = element.get("type", "").lower()
    if element.tag == "input" and kind in ("checkbox", "radio"):
        return tick(element.get("checked") is not None)
    if element.tag == "input":
        return None if kind in NOT_A_VALUE else element.get("value")
    if element.tag == "select":
        options = list(element.iter("option"))
        chosen = [own for own in options if own.get("selected") is not None]
        shown = chosen or options[: element.get("multiple") is None]
        return ", ".join(own.get("label") or "".join(own.itertext()).strip() for own in shown) or " "
    if element.get("role") in ("checkbox", "radio", "switch") and element.get("aria-checked") in (
        "true",
        "false",
    ):
        return f"{tick(element.get('aria-checked') == 'true')} {''.join(element.itertext())}"
    return None


def _picture(element: Element, left_out: LeftOut) -> str | None:
    """Its label: as it is where it fills a table's cell, and marked where it stands among words."""
    if element.tag == "embed":  # the parser may take what follows it for its content, so it stays
        left_out.add("frames and media")
    is_drawn = element.tag in ("img", "svg")
    is_icon = element.tag in ("i", "span") and not len(element) and not (element.text or "").strip()
    if not is_drawn and not is_icon:
        return None
    label = (
        element.get("alt") or element.get("aria-label") or element.get("title") or element.findtext("title")
    )
    label = "" if FILE_NAME.fullmatch(label := (label or "").strip()) else label
    if is_icon and (len(label) > LONGEST_ICON_LABEL or not (label or element.get("class"))):
        return None
    cell = next(element.iterancestors("td", "th"), None)
    fills_cell = cell is not None and not cell.xpath(
        "boolean(.//text()[normalize-space()][not(ancestor::svg)])"
    )
    is_decoration = (
        element.get("alt") == "" or element.get("width") in ("0", "1") or element.get("aria-hidden") == "true"
    )
    if label and fills_cell:
        return label
    if (fills_cell and is_icon) or (is_drawn and not is_decoration):
        left_out.add("pictures")
    if label and next(element.iterancestors("a", "button"), None) is None:
        return f"[Picture: {label}]"
    return "" if is_drawn else None
