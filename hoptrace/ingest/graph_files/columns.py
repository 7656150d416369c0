"""Parses a graph file's header into column roles: neo4j-admin's notation, or plain names."""

import re
from dataclasses import dataclass, replace

from hoptrace.ingest.limits import UnreadableFile
from hoptrace.ingest.records import field_key

# In order of preference, where a header has two names for one role.
ROLE_NAMES = {
    "start": ("subject", "head", "start_id", "source_id", "source", "from", "start", "src", "s"),
    "end": ("object", "tail", "end_id", "target_id", "target", "to", "end", "dst", "o"),
    "type": ("relation", "predicate", "relationship", "relationship_type", "rel", "type", "label", "p", "r"),
    "passage": ("passage", "passage_id", "document_id", "doc_id"),
    "id": ("id", "node_id"),
    "label": ("labels", "label", "type"),
}
MARKED_ROLES = {
    "id": "id",
    "label": "label",
    "start_id": "start",
    "end_id": "end",
    "type": "type",
    "ignore": "",
}
VALUE_TYPES = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte"), "int"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("boolean", "bool"), "boolean"),
    **dict.fromkeys(("string", "char", "point", "duration", "time", "localtime"), "string"),
    **dict.fromkeys(("date", "datetime", "localdatetime"), "string"),
}
NOTATION = re.compile(
    r"(?P<name>.*?) *: *(?P<kind>\w+) *(?P<array>\[\])?(?:\((?P<space>.*)\))? *(?P<options>\{.*\})?"
)


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # of the property that it fills, if it fills one
    role: str = ""
    value_type: str = ""  # empty where the header states none
    is_array: bool = False
    id_space: str = ""
    is_marked: bool = False  # written in neo4j-admin's notation


@dataclass(frozen=True, slots=True)
class Header:
    cells: list[str]
    columns: tuple[Column, ...]

    @classmethod
    def of_bare_triples(cls) -> "Header":
        return cls([], (Column("", "start"), Column("", "type"), Column("", "end")))

    def position(self, role: str) -> int | None:
        return next((index for index, column in enumerate(self.columns) if column.role == role), None)

    @property
    def holds_nodes(self) -> bool:
        return self.position("start") is None

    @property
    def is_typed(self) -> bool:
        return any(column.is_marked for column in self.columns)

    @property
    def names_triples(self) -> bool:
        if not self.cells:
            return True
        return field_key(self.cells[self.position("start") or 0]) in ("subject", "head", "s")


def parse_header(source: str, cells: list[str]) -> Header | None:
    """None if the row is no header."""
    columns = [_column(cell) for cell in cells]
    marked = {column.role for column in columns}
    if not marked & {"id", "start", "end"}:
        as_edges = _with_roles(columns, ("start", "end", "type", "passage"))
        is_edges = {"start", "end"} <= {column.role for column in as_edges}
        columns = as_edges if is_edges else _with_roles(columns, ("id", "label"))
    elif "id" not in marked:
        columns = _with_roles(columns, ("start", "end", "type"))
    roles = [column.role for column in columns if column.role]
    if not {"id", "start", "end"} & set(roles):
        return None
    if "id" not in roles and (missing := [role for role in ("start", "type", "end") if role not in roles]):
        raise UnreadableFile(source, f"the header has no column for the {missing[0]} of a relationship.")
    names = [column.name.casefold() for column in columns if column.name]
    for listed in (names, [role for role in roles if role != "label"]):
        if repeated := next((name for name in listed if listed.count(name) > 1), None):
            raise UnreadableFile(source, f"the header has two {repeated} columns. Rename or remove one.")
    header = Header(cells, tuple(columns))
    for cell, column in zip(cells, columns, strict=True):
        if header.is_typed and not column.is_marked and NOTATION.fullmatch(cell):
            raise UnreadableFile(
                source, f"the column {cell!r} has an unknown type. Use int, float, boolean or string."
            )
    return header


def _column(cell: str) -> Column:
    match = NOTATION.fullmatch(cell) if len(cell) < 300 else None
    kind = match["kind"].lower() if match else ""
    if match and kind in MARKED_ROLES:
        stated = re.search(r"id-type: *'?(\w+)", match["options"] or "")
        value_type = VALUE_TYPES.get(stated[1].lower() if stated else "", "string")
        name = match["name"] if kind == "id" else ""
        return Column(name, MARKED_ROLES[kind], value_type, id_space=match["space"] or "", is_marked=True)
    if match and kind in VALUE_TYPES:
        return Column(match["name"], "", VALUE_TYPES[kind], bool(match["array"]), is_marked=True)
    return Column(cell)


def _with_roles(columns: list[Column], roles: tuple[str, ...]) -> list[Column]:
    columns = list(columns)
    for role in roles:
        if any(column.role == role for column in columns):
            continue
        free = {field_key(column.name): index for index, column in enumerate(columns) if not column.role}
        index = next((free[key] for key in map(field_key, ROLE_NAMES[role]) if key in free), None)
        if index is not None:
            # A passage id is also worth keeping as a relationship's property.
            columns[index] = replace(
                columns[index], role=role, name=columns[index].name if role == "passage" else ""
            )
    return columns
