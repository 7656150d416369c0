"""Nodes and relationships from the rows of their tables."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from hoptrace.domain.imports import Node, PropertyValue, Relationship, Scalar
from hoptrace.ingest.delimited import Row
from hoptrace.ingest.graph_files.columns import Column, Header
from hoptrace.ingest.limits import UnreadableFile, place

BOOLEANS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
MISSING = {"null", "none", "nan", "na", "n/a", "#n/a", "\\n"}
# No leading zeros or plus signs: those are codes and telephone numbers.
PLAIN_INT = re.compile(r"-?(?:0|[1-9][0-9]{0,17})")
PLAIN_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
# One or two decimals, or four or more: with three, the comma could be grouping thousands.
DECIMAL_COMMA = re.compile(r"[-+]?\d+,(?:\d{1,2}|\d{4,})")
DIGIT_GROUPING = re.compile(r"(?<=\d)[ '](?=\d{3}\b)")
WANTED = {
    "int": "a whole number such as 1234",
    "float": "a number such as 1234.5",
    "boolean": "true or false",
}


@dataclass(frozen=True, slots=True)
class Table:
    path: Path
    header: Header
    rows: Iterable[Row]


class NodeIndex:
    """Where each node id was first seen. An id in a named id space is `space:id`."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[Path, int]] = {}

    def add(self, node_id: str, path: Path, line: int) -> None:
        if node_id in self._places:
            first = place(*self._places[node_id])
            raise UnreadableFile(place(path, line), f"duplicate id {node_id!r}, first used in {first}.")
        self._places[node_id] = (path, line)

    def require(self, node_id: str, path: Path, line: int) -> str:
        if node_id not in self._places:
            reason = f"no node has the id {node_id!r}. Import the file of nodes together with this one."
            raise UnreadableFile(place(path, line), reason)
        return node_id


def read_nodes(table: Table, index: NodeIndex) -> Iterator[Node]:
    table = _with_inferred_types(table)
    for row in table.rows:
        node_id = _required(table, row, "id")
        index.add(node_id, table.path, row.line)
        written = [
            cell
            for column, cell in zip(table.header.columns, row.cells, strict=False)
            if column.role == "label"
        ]
        labels = (
            label.strip() for cell in written for label in re.split("[;:]" if cell[:1] == ":" else ";", cell)
        )
        yield Node(node_id, tuple(dict.fromkeys(filter(None, labels))), _properties(table, row))


def read_relationships(table: Table, index: NodeIndex) -> Iterator[Relationship]:
    table = _with_inferred_types(table)
    for row in table.rows:
        start, end = (
            index.require(_required(table, row, role), table.path, row.line) for role in ("start", "end")
        )
        yield Relationship(start, _required(table, row, "type"), end, _properties(table, row))


def _required(table: Table, row: Row, role: str) -> str:
    position = table.header.position(role)
    if position is None or not row.cells[position]:
        raise UnreadableFile(
            place(table.path, row.line), f"the {role} is empty. Fill it in or remove the row."
        )
    space = table.header.columns[position].id_space
    return f"{space}:{row.cells[position]}" if space else row.cells[position]


def _with_inferred_types(table: Table) -> Table:
    """Infers column types (int, float, boolean) where the header declares none."""
    if table.header.is_typed:
        return table
    rows = list(table.rows)
    columns = []
    for position, column in enumerate(table.header.columns):
        cells = {row.cells[position] for row in rows} - {""}
        fits = {
            "int": all(map(PLAIN_INT.fullmatch, cells)),
            "float": all(map(PLAIN_FLOAT.fullmatch, cells)),
            "boolean": all(cell.lower() in ("true", "false") for cell in cells),
        }
        is_name = column.name.lower() in ("name", "title")  # a film may be called 1917
        inferred = next((name for name, fit in fits.items() if fit and not is_name), "string")
        columns.append(replace(column, value_type=inferred))
    return Table(table.path, replace(table.header, columns=tuple(columns)), rows)


def _properties(table: Table, row: Row) -> dict[str, PropertyValue]:
    properties: dict[str, PropertyValue] = {}
    for column, cell in zip(table.header.columns, row.cells, strict=False):
        if not column.name or not cell or (column.value_type in WANTED and cell.lower() in MISSING):
            continue
        try:
            properties[column.name] = _value(column, cell)
        except (ValueError, KeyError) as error:
            reason = f"{column.name} is {cell[:40]!r}, but must be {WANTED[column.value_type]}."
            raise UnreadableFile(place(table.path, row.line), reason) from error
    return properties


def _value(column: Column, cell: str) -> PropertyValue:
    if column.is_array:
        return tuple(_scalar(column.value_type, item.strip()) for item in cell.split(";") if item.strip())
    return _scalar(column.value_type, cell)


def _scalar(value_type: str, cell: str) -> Scalar:
    if value_type == "boolean":
        return BOOLEANS[cell.lower()]
    if value_type not in WANTED:
        return cell
    written = DIGIT_GROUPING.sub("", unicodedata.normalize("NFKC", cell).replace("−", "-"))
    if DECIMAL_COMMA.fullmatch(written):
        written = written.replace(",", ".")
    # Data frames write 1964 as 1964.0; but 1.000 may mean a thousand.
    number = float(written) if value_type == "float" else int(re.sub(r"\.00?$", "", written))
    if not (math.isfinite(number) if isinstance(number, float) else -(2**63) <= number < 2**63):
        raise ValueError(cell)
    return number
