"""DOCX and DOCM: headings, paragraphs, tables, text boxes, notes, comments, and page headers and footers."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx.opc.part import PartFactory
from docx.package import Package
from docx.parts.document import DocumentPart

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.office_archive import open_archive
from hoptrace.ingest.formats.office_parts import linked
from hoptrace.ingest.formats.word_inserts import Inserts
from hoptrace.ingest.formats.word_numbering import Numbering, Styles, W, setting
from hoptrace.ingest.formats.word_text import LEFT_OUT, ON, WordText
from hoptrace.ingest.limits import MAX_TREE_BYTES, UnreadableFile
from hoptrace.ingest.marks import comment
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.table_layout import BLANK, lay_out
from hoptrace.ingest.text_file import one_line

Element = Any  # lxml has no types

MAX_COLUMNS = 64  # Word's own limit
PAGE_FIELD = re.compile(r"\s*(?:NUM|SECTION)?PAGES?\b")


# python-docx knows only the type of a file with no macros.
PartFactory.part_type_for["application/vnd.ms-word.document.macroEnabled.main+xml"] = DocumentPart


def read(path: Path) -> Iterator[Document]:
    with open_archive(path, MAX_TREE_BYTES) as file:
        main = Package.open(file).main_document_part
    if not isinstance(main, DocumentPart):
        raise UnreadableFile(path, f"corrupt, or not a {path.suffix} file. Check its extension.")
    body, styles, outline = main.element.body, Styles(main.styles.element), Outline(path)
    numbering = Numbering(next(linked(main, "numbering"), None), styles)
    shown = WordText(styles, numbering, body.find(W + "sectPr"), outline.left_out)
    for box in [box for box in body.iter(W + "txbxContent") if shown.is_hidden(box)]:
        outline.left_out.add("hidden text")
        box.clear()
    inserts = Inserts(path, main, shown, outline)
    comments = {own.get(W + "id"): own for part in linked(main, "comments") for own in part}
    title = _write_body(list(_blocks(body)), styles, numbering, shown, outline, inserts, comments)
    outline.heading("", 1)
    for kind, marks in shown.note_marks.items():
        for note in (note for part in linked(main, f"{kind}s") for note in part):
            outline.paragraph(f"{marks.get(note.get(W + 'id'), '')} {_flat_text(note, shown)}")
    outline.paragraphs(dict.fromkeys(_running_text(main, shown)))
    _write_comments(comments, shown, outline)
    if comments:
        outline.left_out.add("comments on text that is not shown")
    if any(link.reltype.endswith("/vbaProject") for link in main.rels.values()):
        outline.left_out.add("macros")
    yield outline.document(title)


def _write_body(
    blocks: list[Element],
    styles: Styles,
    numbering: Numbering,
    shown: WordText,
    outline: Outline,
    inserts: Inserts,
    comments: dict[str, Element],
) -> str:
    """Returns the title."""
    title = ""
    names = [styles.name(setting(block, "pPr", "pStyle")) for block in blocks]
    taken = -1  # a caption under its table is written with that table
    for at, (block, style) in enumerate(zip(blocks, names, strict=True)):
        if block.tag == W + "tbl":
            grid, caption = list(_rows(block, shown)), ""
            has_one_above = at > 0 and names[at - 1] == "caption" and taken != at - 1
            if names[at + 1 : at + 2] == ["caption"] and not has_one_above:
                taken, caption = at + 1, shown.paragraph(blocks[at + 1])
            marked = sum(setting(row, "trPr", "tblHeader") in ON for row in _find(block, "tr"))
            outline.table(grid, caption, marked if 0 < marked < len(grid) else None)
        elif at != taken:
            text = shown.paragraph(block)
            if style == "title":
                title = title or text
            if text.strip() and (level := _heading_level(block, style, styles)):
                outline.heading(text, level)
            else:
                outline.paragraph(text, numbering.depth(block))
        inserts.write(block)
        _write_comments(comments, shown, outline)
    return title


def _write_comments(comments: dict[str, Element], shown: WordText, outline: Outline) -> None:
    met, shown.comments = shown.comments, {}
    for id, words in met.items():
        if (own := comments.pop(id, None)) is not None:
            outline.paragraph(comment(_flat_text(own, shown), own.get(W + "author", ""), words))


def _running_text(main: Any, shown: WordText) -> Iterator[str]:
    for part in linked(main, "header", "footer"):
        for block in list(_blocks(part)):
            has_page_number = _drop_page_numbers(block)
            text = one_line(_block_text(block, shown))
            if not has_page_number or len(text) > len("Page of") + 3:
                yield text


def _drop_page_numbers(block: Element) -> bool:
    """The saved value of a page number is true of one page only."""
    found = in_number = False
    for element in block.iter(W + "fldSimple", W + "instrText", W + "fldChar", W + "t"):
        if element.tag == W + "t":
            element.text = "" if in_number else element.text
        elif element.get(W + "fldCharType") == "end":
            in_number = False
        elif PAGE_FIELD.match(element.get(W + "instr") or element.text or ""):
            found, in_number = True, element.tag == W + "instrText"
            for text in element.iter(W + "t"):
                text.text = ""
    return found


def _find(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of those names, through wrappers such as content controls."""
    for child in parent:
        if child.tag in [W + name for name in names]:
            yield child
        elif child.tag not in LEFT_OUT:
            yield from _find(child, *names)


def _blocks(parent: Element) -> Iterator[Element]:
    for block in _find(parent, "p", "tbl", "altChunk"):
        yield block
        if block.tag == W + "p" and block.find(f".//{W}txbxContent") is not None:
            yield from _blocks(block)


def _block_text(block: Element, shown: WordText) -> str:
    if block.tag != W + "tbl":
        return shown.paragraph(block)
    layouts = lay_out(_rows(block, shown))
    return " ".join(
        text for table in layouts for text in (*table.titles, *(line.text for line in table.lines))
    )


def _flat_text(container: Element, shown: WordText) -> str:
    return " ".join(_block_text(block, shown) for block in _blocks(container))


def _heading_level(paragraph: Element, style: str, styles: Styles) -> int:
    if match := re.fullmatch(r"heading (\d)", style):
        return int(match[1])
    level = styles.setting(paragraph, "pPr", "outlineLvl")
    return int(level) + 1 if re.fullmatch("[0-8]", level) else 0


def _rows(table: Element, shown: WordText) -> Iterator[list[Cell]]:
    above: list[Cell] = []
    for row in _find(table, "tr"):
        cells = [BLANK] * min(int(setting(row, "trPr", "gridBefore") or 0), MAX_COLUMNS)
        for element in _find(row, "tc"):
            if setting(element, "tcPr", "vMerge") in ("on", "continue") and len(cells) < len(above):
                cell = above[len(cells)]
            elif setting(element, "tcPr", "hMerge") in ("on", "continue") and cells:
                cell = cells[-1]
            else:
                cell = Cell(_flat_text(element, shown).strip() or _icon_labels(element, shown))
            cells += [cell] * min(int(setting(element, "tcPr", "gridSpan") or 1), MAX_COLUMNS)
        yield cells
        above = cells


def _icon_labels(cell: Element, shown: WordText) -> str:
    icons = (own for own in cell.iter("{*}docPr") if not shown.is_hidden(own))
    return " ".join(own.get("descr") or own.get("title", "") for own in icons)
