"""Loads a graph that someone else built."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hoptrace.domain.errors import InputError
from hoptrace.domain.imports import GraphFile, Node, PropertyValue
from hoptrace.domain.reports import ImportReport, OnProgress, Progress
from hoptrace.ingest.graph_files.files import read_graph_files
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.changes import NodeTable
from hoptrace.tools.resolution.meeting import place_triples
from hoptrace.tools.resolution.rulings import Rulings

UNLABELLED = "Node"
ENGINE_PROPERTIES = ("_id", "_label", "_src", "_dst", "_nodes", "_rels", "_length", "_direction")


class _Names:
    """The embedded engine has one set of table names, and ignores case. A taken name gets a suffix."""

    def __init__(self, taken: Sequence[str], renamed: dict[str, str]) -> None:
        self._owners: dict[str, object] = {name.lower(): None for name in taken}
        self._renamed = renamed

    def claim(self, name: str, role: str = "") -> str:
        given = name
        while self._owners.setdefault(given.lower(), (name, role)) != (name, role):
            given += "_imported"
        quote_name(given)
        if given != name:
            self._renamed[name] = given
        return given


def import_graph(parts: WorkspaceParts, paths: Sequence[str], on_progress: OnProgress) -> ImportReport:
    on_progress(Progress("import"))
    with parts.ledger.write():
        report = _load(parts.ledger, paths)
        place_triples(parts.ledger, Rulings(parts.ledger), parts.ledger.schemas.shown())
    on_progress(Progress("communities"))
    parts.community_updater.update()
    on_progress(Progress("update the stores"))
    parts.projections.catch_up()
    parts.graph_source.anchor_index()
    return report


def _load(ledger: Ledger, paths: Sequence[str]) -> ImportReport:
    """All files enter in one transaction. Importing a file again replaces what it held."""
    files = read_graph_files(paths)
    ids = [node.id for file in files for node in file.nodes]
    if clash := ledger.imports.other_file_with(ids, [file.source for file in files]):
        raise InputError(
            f"The node id {clash[0]!r} is already used by {clash[1]}."
            " Change the ids, or remove that file first."
        )
    renamed: dict[str, str] = {}
    with ledger.write():
        ledger.imports.replace(_with_free_names(ledger, files, renamed))
        facts = sum(ledger.triples.replace(file.source, file.triples) for file in files if file.triples)
    return ImportReport(facts, len(ids), sum(len(file.relationships) for file in files), renamed)


def _with_free_names(ledger: Ledger, files: Sequence[GraphFile], renamed: dict[str, str]) -> list[GraphFile]:
    imported = ledger.imports.tables()
    tables = _Names([table.name for table in ledger.graph_tables() if table not in imported], renamed)
    for table in imported:
        tables.claim(table.name, "label" if isinstance(table, NodeTable) else "type")
    columns: dict[str, _Names] = {}

    def free(table: str, properties: Mapping[str, PropertyValue], *taken: str) -> dict[str, PropertyValue]:
        if table not in columns:
            columns[table] = _Names([*ENGINE_PROPERTIES, *taken], renamed)
        return {columns[table].claim(name): value for name, value in properties.items()}

    def node(given: Node) -> Node:
        label = tables.claim(given.labels[0] if given.labels else UNLABELLED, "label")
        properties = {k: v for k, v in given.properties.items() if not (k == "id" and str(v) == given.id)}
        if len(given.labels) > 1:  # a node is in one table, so its other labels become a property
            properties.setdefault("labels", given.labels)
        return Node(given.id, (label,), free(label, properties, "id"))

    return [
        replace(
            file,
            nodes=tuple(map(node, file.nodes)),
            relationships=tuple(
                replace(
                    edge,
                    type=(kind := tables.claim(edge.type, "type")),
                    properties=free(kind, edge.properties),
                )
                for edge in file.relationships
            ),
        )
        for file in files
    ]
