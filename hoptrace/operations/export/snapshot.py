"""A whole graph, read into memory."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import cast

from hoptrace.domain.errors import WorkspaceError
from hoptrace.domain.graph import Json, Row
from hoptrace.domain.imports import Node, PropertyValue, Relationship
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.source import WHOLE_GRAPH, GraphSource, name_in_cypher

# `import` adds this to a name that is taken.
SUFFIX = "_imported"

_CELLS = (
    "MATCH (c:ReviewCell) OPTIONAL MATCH (c)-[:NAMES_ENTITY]->(e:Entity)"
    " RETURN c AS cell, e.id AS entity, e.name AS name, c.id AS key ORDER BY key"
)
_TO_NAMES = {
    "ABOUT": "-[:ABOUT]->",
    "MENTIONS": "-[:HAS_SENTENCE]->(:Sentence)-[:MENTIONS]->",
}


@dataclass(frozen=True)
class Snapshot:
    nodes: list[Node]
    relationships: list[Relationship]
    titles: dict[str, str]  # what to call each node, by its id


def knowledge_graph(source: GraphSource) -> Snapshot:
    """Entities and facts, and all that was imported or attached."""
    shape, key = source.shape(), source.dialect.key.format
    kinds = sorted({signature.type for signature in shape.signatures})
    given = _as_given([*(label.name for label in shape.labels), *kinds])
    nodes: dict[str, Node] = {}
    titles: dict[str, str] = {}
    for label in shape.labels:
        columns = f"{key('n')} AS key, {source.title_of(label.name, 'n')} AS title, n AS node"
        for row in _rows(source, f"MATCH (n:{name_in_cypher(label.name)}) RETURN {columns} ORDER BY key"):
            nodes.setdefault(row["key"], _node(row["key"], given[label.name], row["node"]))
            titles.setdefault(row["key"], str(row["title"] or row["key"]))
    relationships = [
        Relationship(row["a"], given[kind], row["b"], _properties(row["edge"]))
        for kind in kinds
        for row in _rows(
            source,
            f"MATCH (x)-[r:{name_in_cypher(kind)}]->(y)"
            f" RETURN {key('x')} AS a, {key('y')} AS b, r AS edge ORDER BY a, b",
        )
        if row["a"] in nodes and row["b"] in nodes
    ]
    return Snapshot(list(nodes.values()), relationships, titles)


def name_graph(source: GraphSource) -> Snapshot:
    """Documents and the names in them: the graph that is built with no chat model."""
    nodes = [
        Node(f"{label.lower()}:{row['key']}", (label,), {"name": row["name"] or row["key"]})
        for label, title in (("Document", "title"), ("Name", "name"))
        for row in _rows(source, f"MATCH (n:{label}) RETURN n.id AS key, n.{title} AS name ORDER BY key")
    ]
    relationships = [
        Relationship(f"document:{row['a']}", kind, f"name:{row['b']}", {"count": row["times"]})
        for kind, steps in _TO_NAMES.items()
        for row in _rows(
            source,
            f"MATCH (p:Passage){steps}(n:Name)"
            " RETURN p.document_id AS a, n.id AS b, count(*) AS times ORDER BY a, b",
        )
    ]
    return Snapshot(nodes, relationships, {node.id: str(node.properties["name"]) for node in nodes})


def with_cells(graph: Snapshot, source: GraphSource, ledger: Ledger) -> Snapshot:
    """And the cells of reviews, with their documents and the entities that they name."""
    if not ledger.columns.all():
        return graph
    nodes, edges = {node.id: node for node in graph.nodes}, list(graph.relationships)
    titles, names = dict(graph.titles), ledger.documents.names()
    for row in _rows(source, _CELLS):
        id = row["cell"]["document_id"]
        document, cell = (
            f"document:{id}",
            _node(f"cell:{row['cell']['id']}", "ReviewCell", row["cell"] | {"id": None}),
        )
        nodes.setdefault(document, Node(document, ("Document",), {"name": names.get(id, id)}))
        titles.setdefault(document, names.get(id, id))
        nodes[cell.id], titles[cell.id] = cell, row["cell"].get("value") or row["cell"]["status"]
        edges.append(Relationship(document, "HAS_REVIEW_CELL", cell.id, {}))
        if entity := row["entity"]:
            nodes.setdefault(entity, Node(entity, ("Entity",), {"name": row["name"]}))
            titles.setdefault(entity, row["name"])
            edges.append(Relationship(cell.id, "NAMES_ENTITY", entity, {}))
    return Snapshot(list(nodes.values()), edges, titles)


def value_types(holders: Iterable[Node | Relationship]) -> dict[str, str]:
    """Each property's type, in neo4j-admin's words. Where its values disagree, it is text."""
    seen: dict[str, set[type]] = {}
    lists = set()
    for holder in holders:
        for name, value in holder.properties.items():
            seen.setdefault(name, set()).update(map(type, value if isinstance(value, tuple) else [value]))
            if isinstance(value, tuple):
                lists.add(name)

    def word(types: set[type]) -> str:
        if types == {bool}:
            return "boolean"
        return "long" if types == {int} else "double" if types <= {int, float} else "string"

    return {name: word(seen[name]) + ("[]" if name in lists else "") for name in sorted(seen)}


def _rows(source: GraphSource, cypher: str) -> Iterator[Row]:
    found = source.query(cypher, limits=WHOLE_GRAPH)
    if found.capped:
        raise WorkspaceError(f"A label or type has over {WHOLE_GRAPH.rows:,} members: too many to export.")
    return iter(found.rows)


def _as_given(names: list[str]) -> dict[str, str]:
    """Gives back the names that `import` had to change, where they are free in this export."""
    return {name: name if (bare := name.removesuffix(SUFFIX)) in names else bare for name in names}


def _node(key: str, label: str, stored: Mapping[str, Json]) -> Node:
    properties = _properties(stored)
    if properties.get("id") == key:
        del properties["id"]
    labels = stored["_label"].split(":") if label in stored["_label"].split(":") else [label]
    listed = properties.get("labels")
    if isinstance(listed, tuple) and listed[0] == label:  # `import` keeps a node's other labels here
        del properties["labels"]
        labels = list(listed)
    return Node(key, tuple(labels), properties)


def _properties(stored: Mapping[str, Json]) -> dict[str, PropertyValue]:
    held = {name: value for name, value in stored.items() if name != "_label" and value not in (None, "", [])}
    return {name: _flat(value) for name, value in held.items()}


def _flat(value: Json) -> PropertyValue:
    if isinstance(value, dict):
        return json.dumps(value)
    return tuple(value) if isinstance(value, list) else cast(PropertyValue, value)
