"""What an XLSX sheet keeps outside its cells: text boxes, tick boxes, comments and its tables' filters."""

from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from lxml import etree
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import coordinate_to_tuple

from hoptrace.domain.tables import Cell
from hoptrace.ingest.formats.drawing_text import shape_paragraphs
from hoptrace.ingest.formats.office_archive import xml_part
from hoptrace.ingest.formats.sheet_grid import SheetGrid
from hoptrace.ingest.left_out import LeftOut
from hoptrace.ingest.marks import comment, tick

Element = Any  # lxml has no types

YES = ("1", "true")
UNREAD = {"pic": "pictures", "chart": "charts", "relIds": "SmartArt"}


class SheetParts:
    def __init__(self, archive: ZipFile, sheet: str) -> None:
        self._archive, self._names = archive, set(archive.namelist())
        links = get_rels_path(sheet)
        self._links = list(get_dependents(archive, links)) if links in self._names else []

    def filtered(self) -> Iterator[str]:
        """The range of each table whose filter is in use."""
        for table in self._parts("table"):
            if table.find("{*}autoFilter/{*}filterColumn") is not None:
                yield table.get("ref")

    def notes(self, grid: SheetGrid, left_out: LeftOut) -> Iterator[str]:
        if self._targets("oleObject", "package", "control"):
            left_out.add("embedded objects", grid.name)
        for drawing in self._parts("drawing"):
            etree.strip_elements(drawing, "{*}Fallback")
            for element in drawing.iter(*(f"{{*}}{name}" for name in UNREAD)):
                left_out.add(UNREAD[etree.QName(element).localname], grid.name)
            for shape in drawing.iter("{*}sp"):
                texts = [text for text, _ in shape_paragraphs(shape)]
                shapes = (shape, *shape.iterancestors("{*}grpSp"))
                if not any(
                    name.get("hidden") in YES for own in shapes for name in own.iterfind("*/{*}cNvPr")
                ):
                    yield from texts
                elif texts and shape.find(".//{*}compatExt") is None:  # else it is a copy of a control
                    left_out.add("hidden text boxes", grid.name)
        yield from self._controls(grid, left_out)
        for reference, author, text in self._comments():
            row, column = (number - 1 for number in coordinate_to_tuple(reference.partition(":")[0]))
            if grid.shows(row, column):
                yield comment(text, author, grid.text_at(row, column) or reference)
            else:
                left_out.add("comments on hidden cells", grid.name)

    def _controls(self, grid: SheetGrid, left_out: LeftOut) -> Iterator[str]:
        """A tick box with no words of its own goes into the cell that it lies on."""
        for name in self._targets("vmlDrawing"):
            parser = etree.XMLParser(recover=True, resolve_entities=False)  # Excel leaves <br> open here
            drawing = etree.fromstring(self._archive.read(name), parser)
            for data in () if drawing is None else drawing.iter("{*}ClientData"):
                shape, kind = data.getparent(), data.get("ObjectType")
                if kind in ("Drop", "List", "Edit"):
                    left_out.add("list controls", grid.name)
                if kind not in ("Checkbox", "Radio") or "hidden" in shape.get("style", ""):
                    continue
                mark = tick((data.findtext("{*}Checked") or "").strip() == "1")
                label = " ".join("".join(box.itertext()) for box in shape.iter("{*}textbox")).strip()
                if label or not (anchor := data.findtext("{*}Anchor")):
                    yield f"{mark} {label}"
                else:
                    column, _, row = map(int, anchor.split(",")[:3])
                    cells = dict(enumerate(grid.rows.get(row, [])))
                    grid.add_row(row, cells | {column: Cell(f"{mark} {grid.text_at(row, column)}".strip())})

    def _comments(self) -> Iterator[tuple[str, str, str]]:
        """Each one's cell, author and text. A thread is also saved as a note, for older programs."""
        threads = [own for part in self._parts("threadedComment") for own in part.iter("{*}threadedComment")]
        lists = (
            name
            for name in self._names
            if threads and name.startswith("xl/persons/") and name.endswith(".xml")
        )
        people = {
            own.get("id"): own.get("displayName", "")
            for name in lists
            for own in xml_part(self._archive, name)
        }
        for own in threads:
            yield own.get("ref"), people.get(own.get("personId"), ""), own.findtext("{*}text") or ""
        threaded = {own.get("ref") for own in threads}
        for part in self._parts("comments"):
            authors = {str(at): own.text or "" for at, own in enumerate(part.iter("{*}author"))}
            for own in part.iter("{*}comment"):
                if own.get("ref") not in threaded:
                    author = authors.get(own.get("authorId"), "")
                    text = "".join(run.text or "" for run in own.iter("{*}t"))
                    yield own.get("ref"), author, text.removeprefix(f"{author}:")

    def _targets(self, *kinds: str) -> list[str]:
        return [
            own.target
            for own in self._links
            if own.Type.rpartition("/")[2] in kinds and own.target in self._names
        ]

    def _parts(self, kind: str) -> Iterator[Element]:
        return (xml_part(self._archive, name) for name in self._targets(kind))
