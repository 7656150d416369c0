"""ODT and ODS. anydoc reads all text alike, so the XML is first changed into what a viewer shows."""

import io
import re
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree

from hoptrace.domain.documents import Document
from hoptrace.ingest.formats.converted import Converter
from hoptrace.ingest.formats.office_archive import ENCRYPTED, check_archive, xml_part
from hoptrace.ingest.left_out import LeftOut
from hoptrace.ingest.limits import MAX_TREE_BYTES, UnreadableFile
from hoptrace.ingest.marks import comment, tick
from hoptrace.ingest.notation import lowered, raised
from hoptrace.ingest.symbol_fonts import in_font

Element = Any  # lxml has no types

OFFICE, TEXT, TABLE, STYLE, FORM, DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "table", "style", "form", "drawing")
)
STRUCK = "hoptrace-struck"  # a style for the paragraphs of a struck cell, as anydoc reads no style of a cell
REPEATS, MAX_COLUMNS = TABLE + "number-columns-repeated", 16384


def read(path: Path) -> Iterator[Document]:
    check_archive(path, MAX_TREE_BYTES)
    converter, copy = Converter(path), io.BytesIO()
    left_out = converter.outline.left_out
    with ZipFile(path) as archive, ZipFile(copy, "w") as changed:
        names = archive.namelist()
        if (
            "META-INF/manifest.xml" in names
            and xml_part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None
        ):
            raise UnreadableFile(path, ENCRYPTED)
        content = xml_part(archive, "content.xml")
        shared = [xml_part(archive, "styles.xml")] if "styles.xml" in names else []
        styles, body = _Styles([*shared, content]), content.find(OFFICE + "body")[0]
        if has_sheets := body.tag == OFFICE + "spreadsheet":
            for own in content.findall(OFFICE + "automatic-styles"):
                struck = etree.SubElement(
                    own, STYLE + "style", {STYLE + "name": STRUCK, STYLE + "family": "paragraph"}
                )
                etree.SubElement(
                    struck, STYLE + "text-properties", {STYLE + "text-line-through-style": "solid"}
                )
            for sheet in body.findall(TABLE + "table"):
                _show_sheet(sheet, styles, left_out)
        else:
            body.extend(_running_text(shared))
        _show_text(body, styles, left_out)
        for name in names:
            changed.writestr(name, etree.tostring(content) if name == "content.xml" else archive.read(name))
    yield converter.document(copy.getvalue(), has_sheets=has_sheets)


class _Styles:
    def __init__(self, roots: list[Element]) -> None:
        self._by_name = {own.get(STYLE + "name"): own for root in roots for own in root.iter(STYLE + "style")}
        self._settings: dict[str | None, dict[str, str]] = {}

    def of(self, element: Element, usual: str | None = None) -> dict[str, str]:
        return self._named(element.get(TEXT + "style-name") or element.get(TABLE + "style-name") or usual)

    def _named(self, name: str | None) -> dict[str, str]:
        if name not in self._settings:
            self._settings[name] = {}  # ends a loop of parents
            if name and (style := self._by_name.get(name)) is not None:
                own = {key.rpartition("}")[2]: value for part in style for key, value in part.items()}
                self._settings[name] = self._named(style.get(STYLE + "parent-style-name")) | own
        return self._settings[name]


def _running_text(shared: list[Element]) -> list[Element]:
    """Page headers and footers, once each, without a page's number."""
    margins = [own for root in shared for own in root.iterfind(f".//{STYLE}master-page/*")]
    for margin in margins:
        etree.strip_elements(margin, TEXT + "page-number", TEXT + "page-count", with_tail=False)
    shown = (
        own
        for margin in margins
        if margin.get(STYLE + "display") != "false"
        for own in margin.iter(TEXT + "p")
    )
    return list({"".join(own.itertext()): own for own in shown}.values())


def _show_sheet(sheet: Element, styles: _Styles, left_out: LeftOut) -> None:
    name = sheet.get(TABLE + "name", "")
    if styles.of(sheet).get("display") == "false":
        left_out.add("hidden sheets", name)
        sheet.getparent().remove(sheet)
        return
    hidden: list[bool] = []
    usual_styles: dict[int, str | None] = {}
    for column in sheet.iter(TABLE + "table-column"):
        repeats = min(int(column.get(REPEATS, 1)), MAX_COLUMNS - len(hidden))
        usual_styles |= dict.fromkeys(
            range(len(hidden), len(hidden) + repeats), column.get(TABLE + "default-cell-style-name")
        )
        hidden += [column.get(TABLE + "visibility") == "collapse"] * repeats
    for row in list(sheet.iter(TABLE + "table-row")):
        if row.get(TABLE + "visibility") == "collapse":  # one that a filter hides says "filter"
            if "".join(row.itertext()).strip():
                left_out.add("hidden rows", name)
            row.getparent().remove(row)
            continue
        start = 0
        for cell in list(row):
            repeats = int(cell.get(REPEATS, 1))
            is_filled = len(cell) or cell.get(OFFICE + "value-type")
            if styles.of(cell, usual_styles.get(start)).get("text-line-through-style", "none") != "none":
                for paragraph in cell.findall(TEXT + "p"):
                    paragraph.set(TEXT + "style-name", STRUCK)
            if gone := sum(hidden[start : start + repeats]):
                if is_filled:
                    left_out.add("hidden columns", name)
                cell.set(REPEATS, str(repeats - gone))
            if (span := int(cell.get(TABLE + "number-columns-spanned", 1))) > 1:
                cell.set(
                    TABLE + "number-columns-spanned", str(max(span - sum(hidden[start : start + span]), 1))
                )
            if gone == repeats:
                row.remove(cell)
            elif cell.get(TABLE + "formula") and not is_filled:
                left_out.add("formulas with no saved value", name)
            start += repeats
    for what, tag in (("pictures", "image"), ("embedded objects", "object"), ("form controls", "control")):
        if sheet.find(f".//{DRAW}{tag}") is not None:
            left_out.add(what, name)
    _add_notes(sheet)


def _add_notes(sheet: Element) -> None:
    for row in reversed(list(sheet.iter(TABLE + "table-row"))):  # a sheet may end in a million empty ones
        if any(len(cell) or cell.get(OFFICE + "value-type") for cell in row):
            break
        row.getparent().remove(row)
    # anydoc reads only cells, so what floats over them gets rows under the table.
    for floating in [*sheet.iter(OFFICE + "annotation", DRAW + "text-box", DRAW + "custom-shape")]:
        gap, row = (etree.SubElement(sheet, TABLE + "table-row") for _ in range(2))
        etree.SubElement(gap, TABLE + "table-cell")
        cell = etree.SubElement(row, TABLE + "table-cell")
        if floating.tag == OFFICE + "annotation":
            on = " ".join("".join(own.itertext()) for own in floating.getparent().findall(TEXT + "p"))
            etree.SubElement(cell, TEXT + "p").text = _comment(floating, on)
        else:
            cell.extend(map(deepcopy, floating.iter(TEXT + "p")))
        floating.getparent().remove(floating)


def _comment(note: Element, on: str = "") -> str:
    text = " ".join("".join(own.itertext()) for own in note.iter(TEXT + "p"))
    return comment(text, note.findtext("{*}creator") or "", on)


def _show_text(body: Element, styles: _Styles, left_out: LeftOut) -> None:
    fields = {own.get(FORM + "id"): own for own in body.iterfind(f".//{FORM}form/*")}
    if body.find(f".//{TEXT}deletion") is not None:
        left_out.add("tracked deletions")
    waiting = [(body, dict[str, str]())]
    while waiting:
        element, outer = waiting.pop()
        look = outer | styles.of(element)
        if "none" in (look.get("display"), element.get(TEXT + "display")) and element.tag in (
            TEXT + "p",
            TEXT + "h",
            TEXT + "span",
            TEXT + "section",
        ):
            left_out.add("hidden text")
            _replace(element, "")
        elif element.tag == OFFICE + "annotation":
            _replace(element, f" {_comment(element)} ")
        elif (
            element.tag == DRAW + "control"
            and (field := fields.get(element.get(DRAW + "control"))) is not None
        ):
            _replace(element, f" {_value(field)} ")
        else:
            element.text = element.text and _shown(element.text, look)
            for child in element:
                child.tail = child.tail and _shown(child.tail, look)
                waiting.append((child, {} if child.tag == TEXT + "note" else look))


def _replace(element: Element, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = TEXT + "span", text


def _value(field: Element) -> str:
    if field.tag in (FORM + "checkbox", FORM + "radio"):
        is_ticked = (
            field.get(FORM + "current-state") == "checked" or field.get(FORM + "current-selected") == "true"
        )
        return f"{tick(is_ticked)} {field.get(FORM + 'label', '')}"
    chosen = [own.get(FORM + "label", "") for own in field if own.get(FORM + "current-selected") == "true"]
    return ", ".join(chosen) or str(field.get(FORM + "current-value", ""))


def _shown(text: str, look: dict[str, str]) -> str:
    text = in_font(text, re.sub(r"(?<! )\d+$", "", look.get("font-name", "")))  # a second entry is "Symbol1"
    position = look.get("text-position", "0")
    if position.startswith(("sub", "-")):
        return lowered(text)
    return text if position.startswith("0") else raised(text)
