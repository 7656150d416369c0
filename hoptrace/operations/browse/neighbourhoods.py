"""Reads one node's edges, a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from hoptrace.domain.documents import Span
from hoptrace.domain.graph import Json, Row
from hoptrace.operations.browse.name_graph import BESIDE, NameGraph
from hoptrace.operations.browse.node_search import NAME, GraphNode
from hoptrace.operations.browse.sources import titles_of
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.compiler import Edge
from hoptrace.tools.cypher.source import BOOKKEEPING, GraphSource, is_embedding, name_in_cypher

SOURCES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Quote:
    document_id: str
    title: str
    quote: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Tie:
    relation: str
    outgoing: bool
    other: GraphNode
    valid_from: str | None = None
    valid_to: str | None = None
    properties: dict[str, Json] = field(default_factory=dict)
    sources: list[Quote] = field(default_factory=list)
    directed: bool = True


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    node: GraphNode
    properties: dict[str, Json]
    ties: list[Tie]
    total: int  # of ties, on all pages
    sampled: bool = False  # the name is in too many passages, so only some were read


@dataclass(frozen=True)
class _EdgeKind:
    """One kind of edge at a node."""

    relation: str
    outgoing: bool
    far_label: str
    match: str
    columns: str
    has_provenance: bool = False


@dataclass(frozen=True)
class Neighbourhoods:
    source: GraphSource
    ledger: Ledger

    def around(self, label: str, key: str, offset: int, limit: int) -> Neighbourhood | None:
        if label == NAME and self.ledger.documents.any():
            return self._around_name(key, offset, limit)
        if not any(known.name == label for known in self.source.shape().labels):
            return None
        match = f"MATCH (a:{name_in_cypher(label)}) WHERE {self.source.dialect.key.format('a')} = $key"
        title = self.source.title_of(label, "a")
        if not (found := self._rows(f"{match} RETURN {title} AS name, a AS node", key)):
            return None
        node = GraphNode(label, key, str(found[0]["name"] or key))
        ties: list[Tie] = []
        total = 0
        for edge_kind in self._edge_kinds(label):
            count = self._rows(f"{edge_kind.match} RETURN count(*) AS n", key)[0]["n"]
            skip, room = max(0, offset - total), limit - len(ties)
            if room and skip < count:
                page = f"{edge_kind.match} RETURN {edge_kind.columns} SKIP {skip} LIMIT {room}"
                ties += [self._tie(edge_kind, row) for row in self._rows(page, key)]
            total += count
        properties = {k: v for k, v in _shown(found[0]["node"]).items() if k != "id" and v != node.name}
        return Neighbourhood(node, properties, ties, total)

    def _edge_kinds(self, label: str) -> Iterator[_EdgeKind]:
        key = self.source.dialect.key.format
        for forward in (True, False):
            for signature in self.source.shape().signatures:
                if (edge := Edge(signature, forward)).near_label != label:
                    continue
                relation = f"{edge.relation} AS relation, " if edge.relation else ""
                columns = (
                    f"{relation}{key('b')} AS key, {self.source.title_of(edge.far_label, 'b')} AS name,"
                    f" {edge.fact} AS fact ORDER BY {'relation, ' if relation else ''}name, key"
                )
                match = f"MATCH {edge.pattern} WHERE {key('a')} = $key"
                yield _EdgeKind(
                    signature.type, forward, edge.far_label, match, columns, signature.has_provenance
                )

    def _around_name(self, key: str, offset: int, limit: int) -> Neighbourhood | None:
        with self.ledger.read():
            if not (found := NameGraph(self.ledger).around(key)):
                return None
            ties = [
                Tie(
                    link.relation,
                    link.outgoing,
                    GraphNode(NAME, link.other, found.spellings[link.other]),
                    sources=self._quotes([(s.span, s.text) for s in sentences[:SOURCES_SHOWN]]),
                    directed=link.relation != BESIDE,
                )
                for link, sentences in found.links[offset : offset + limit]
            ]
        node = GraphNode(NAME, found.key, found.spellings[found.key])
        properties: dict[str, Json] = {"aliases": found.aliases} if found.aliases else {}
        return Neighbourhood(node, properties, ties, len(found.links), found.sampled)

    def _tie(self, edge_kind: _EdgeKind, row: Row) -> Tie:
        other = GraphNode(edge_kind.far_label, row["key"], str(row["name"] or row["key"]))
        fact = _shown(row["fact"])
        if not edge_kind.has_provenance:
            return Tie(edge_kind.relation, edge_kind.outgoing, other, properties=fact)
        stated = [(found.span, found.quote) for found in self.ledger.facts.sources(fact["id"])]
        roles = {
            name: value for name, value in fact.items() if name in BOOKKEEPING and name.endswith("_role")
        }
        period = fact.get("valid_from"), fact.get("valid_to")
        return Tie(
            row["relation"], edge_kind.outgoing, other, *period, roles, self._quotes(stated[:SOURCES_SHOWN])
        )

    def _quotes(self, stated: list[tuple[Span, str]]) -> list[Quote]:
        titles = titles_of(self.ledger, {span.document_id for span, _ in stated}) if stated else {}
        return [
            Quote(span.document_id, titles.get(span.document_id, ""), text, span.start, span.end)
            for span, text in stated
        ]

    def _rows(self, cypher: str, key: str) -> list[Row]:
        return self.source.query(cypher, {"key": key}).rows


def _shown(stored: dict[str, Json]) -> dict[str, Json]:
    return {
        name: value
        for name, value in stored.items()
        if name != "_label" and value not in ("", []) and not is_embedding(value)
    }
