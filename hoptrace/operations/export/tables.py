"""Nodes and relationships as CSV, in the notation of neo4j-admin."""

import csv
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from hoptrace.domain.formulas import escape_formula
from hoptrace.domain.imports import Node, PropertyValue, Relationship
from hoptrace.operations.export.snapshot import Snapshot, value_types

_Holder = TypeVar("_Holder", bound=Node | Relationship)


def write_tables(graph: Snapshot, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    # Naming the id column makes Neo4j keep it as a property, unless the nodes have one of that name.
    has_own_ids = any(name.casefold() == "id" for node in graph.nodes for name in node.properties)
    nodes = _write(
        folder / "nodes.csv",
        [":ID" if has_own_ids else "id:ID", ":LABEL"],
        _groups(graph.nodes, lambda node: node.labels[0]),
        lambda node: [node.id, ";".join(node.labels)],
    )
    return nodes + _write(
        folder / "relationships.csv",
        [":START_ID", ":TYPE", ":END_ID"],
        _groups(graph.relationships, lambda edge: edge.type),
        lambda edge: [edge.start, edge.type, edge.end],
    )


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]], separator: str = ",") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(escape_formula, header))
        writer.writerows(map(escape_formula, row) for row in rows)


def as_cell(value: PropertyValue | None) -> str:
    if isinstance(value, tuple):
        return ";".join(map(as_cell, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _cells(holder: Node | Relationship, names: Iterable[str]) -> list[str]:
    return [as_cell(holder.properties.get(name)) for name in names]


def _groups(holders: list[_Holder], kind_of: Callable[[_Holder], str]) -> list[list[_Holder]]:
    """A column has one type, so labels that disagree about a property go in different files."""
    by_kind: dict[str, list[_Holder]] = {}
    for holder in holders:
        by_kind.setdefault(kind_of(holder), []).append(holder)
    groups: list[tuple[dict[str, tuple[str, str]], list[_Holder]]] = []
    for members in by_kind.values():
        columns = {name.casefold(): (name, word) for name, word in value_types(members).items()}
        for held, group in groups:
            if all(held.get(key, column) == column for key, column in columns.items()):
                held |= columns
                group += members
                break
        else:
            groups.append((columns, members))
    return [group for _, group in groups]


def _write(
    first: Path, header: list[str], groups: list[list[_Holder]], lead: Callable[[_Holder], list[str]]
) -> list[Path]:
    paths: list[Path] = []
    for number, group in enumerate(groups, start=1):
        types = value_types(group)
        paths.append(first if number == 1 else first.with_stem(f"{first.stem}-{number}"))
        rows = [lead(holder) + _cells(holder, types) for holder in group]
        write_csv(paths[-1], [*header, *(f"{name}:{word}" for name, word in types.items())], rows)
    return paths
