"""Writes out what anydoc reads from DOC, RTF and OpenDocument files."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import anydoc

from hoptrace.domain.documents import Document
from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.office_archive import ENCRYPTED
from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.marks import comment, joined, struck_if, tick
from hoptrace.ingest.notation import list_number
from hoptrace.ingest.outline import Outline
from hoptrace.ingest.sheet_tables import write_sheet
from hoptrace.ingest.table_layout import BLANK

Node = Any  # a block or an inline, whose kind tells which of its fields are set

NUMBER_STYLES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
COMMENT_MARK = "\ue000"  # opens a note that is a comment


class Converter:
    """`shown` gives the text of a run, from its words and its style."""

    def __init__(self, path: Path, shown: Callable[[str, Any], str] = lambda text, _: text) -> None:
        self.outline = Outline(path)
        self._path, self._shown = path, shown
        self._notes: dict[str, Node] = {}
        self._marks: dict[str, str] = {}

    def document(self, data: bytes, *, has_sheets: bool = False) -> Document:
        if not data.strip():
            return self.outline.document()
        try:
            source = anydoc.to_document(data)
        except anydoc.EncryptedError as error:
            raise UnreadableFile(self._path, ENCRYPTED) from error
        except anydoc.ResourceLimitError as error:
            raise UnreadableFile(
                self._path, f"over a limit of its reader ({error.limit}). Split it."
            ) from error
        self._notes = {note.id: note for note in source.notes}
        self._write(source.blocks, has_sheets)
        self.outline.heading("", 1)
        for id in list(self._notes):
            self.outline.paragraph(f"{self._marks.get(id, '')} {self._flat(self._notes[id].blocks)}")
        if source.assets:
            self.outline.left_out.add("pictures and embedded objects")
        return self.outline.document()

    def _write(self, blocks: Iterable[Node], has_sheets: bool) -> None:
        for block in blocks:
            if block.kind == "heading":
                self.outline.heading(self._text(block.content), block.level)
            elif block.kind == "code_block":
                self.outline.preformatted(block.text)
            elif block.kind != "table" or block.table.kind == "layout":
                for text, depth in self._paragraphs([block]):
                    self.outline.paragraph(text, depth)
            elif has_sheets:
                rows = enumerate(self._rows(block.table))
                write_sheet([(at, row) for at, row in rows if any(cell.text for cell in row)], self.outline)
            else:
                self.outline.table(self._rows(block.table))

    def _paragraphs(self, blocks: Iterable[Node], depth: int = 0) -> Iterator[tuple[str, int]]:
        """Each with how many items of a list it stands under."""
        for block in blocks:
            if block.kind == "list":
                for number, item in enumerate(block.list.items, block.list.start):
                    label = (
                        item.marker_label
                        or f"{list_number(number, NUMBER_STYLES.get(block.list.marker, '1'))}."
                    )
                    for at, (text, own) in enumerate(self._paragraphs(item.blocks, depth + 1)):
                        is_labelled = not at and block.list.marker != "bullet"
                        yield f"{label} {text}" if is_labelled else text, own if at else depth
            elif block.kind == "table":
                for row in block.table.grid:
                    yield "; ".join(self._flat(slot.cell.blocks) for slot in row if slot.cell), depth
            elif block.blocks:
                yield from self._paragraphs(block.blocks, depth)
            else:
                yield block.text or self._text(block.content or []), max(depth - 1, 0)

    def _flat(self, blocks: Iterable[Node]) -> str:
        return " ".join(text for text, _ in self._paragraphs(blocks)).strip()

    def _rows(self, table: Node) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        for slots in table.grid:
            rows.append([])
            for slot in slots:
                own = (
                    Cell(self._flat(slot.cell.blocks))
                    if slot.cell
                    else rows[slot.origin_row][slot.origin_col]
                )
                rows[-1].append(own)
        width = max(map(len, rows), default=0)
        return [row + [BLANK] * (width - len(row)) for row in rows]

    def _text(self, inlines: Iterable[Node]) -> str:
        return joined(self._pieces(inlines))

    def _pieces(self, inlines: Iterable[Node]) -> Iterator[str]:
        for style, same in groupby(
            inlines, lambda own: own.style and (own.style.bold, own.style.italic, own.style.strike)
        ):
            run = list(same)
            if style:
                yield struck_if(style[2], self._shown("".join(own.text for own in run), run[0].style))
                continue
            for own in run:
                if own.kind == "link":
                    yield from self._pieces(own.content)
                elif own.kind == "note_ref":
                    yield self._note_mark(own.note_id)
                elif own.kind == "checkbox":
                    yield f" {tick(own.checked)} "
                elif own.kind == "image":
                    yield f" [Picture: {own.alt}] " if own.alt else ""
                else:
                    yield " " if own.kind == "line_break" else own.text or ""

    def _note_mark(self, id: str) -> str:
        note = self._notes.pop(id, None)  # also so that a note cannot refer to itself for ever
        if note is None:
            return ""
        if (text := self._flat(note.blocks)).startswith(COMMENT_MARK):
            return f" {comment(text[1:])} "
        self._notes[id] = note
        return self._marks.setdefault(id, f"[{len(self._marks) + 1}]")
