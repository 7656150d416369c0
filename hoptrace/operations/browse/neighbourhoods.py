"""Reads one node's edges, a page at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from hoptrace.domain.documents import Span
from hoptrace.domain.graph import Json, Row
from hoptrace.operations.browse.name_graph import BESIDE, NameGraph
from hoptrace.operations.browse.nodes import NAME, GraphNode, Namesakes
from hoptrace.operations.browse.sources import titles_of
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.compiler import Edge
from hoptrace.tools.cypher.source import BOOKKEEPING, GraphSource, is_embedding, name_in_cypher

SOURCES_SHOWN = 3
DOCUMENTS_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Quote:
    document_id: str
    title: str
    quote: str
    start: int
    end: int
    name: str = ""  # of the document; no other has it
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Holder:
    """A document that names a node."""

    document_id: str
    name: str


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
    source_count: int = 0  # `sources` are the first few
    fact: str | None = None  # its id, where it can be retracted
    known_from: str | None = None
    outside_schema: bool = False


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    node: GraphNode
    properties: dict[str, Json]
    ties: list[Tie]
    total: int  # of ties, on all pages
    sampled: bool = False  # the name is in too many passages, so only some were read
    documents: list[Holder] = field(default_factory=list)  # the first few
    document_count: int = 0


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
        node, *others = Namesakes(self.source, self.ledger).told_apart([node, *(tie.other for tie in ties)])
        ties = [replace(tie, other=other) for tie, other in zip(ties, others, strict=True)]
        passages = self.ledger.passages.get(self.ledger.entities.passages(key)) if label == "Entity" else []
        documents = [id for id, _ in Counter(passage.document_id for passage in passages).most_common()]
        return Neighbourhood(node, properties, ties, total, False, self._holders(documents), len(documents))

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
                if not forward and edge.far_label == label:  # a loop was listed going out
                    match += f" AND {key('b')} <> $key"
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
                    sources=self._quotes([(s.span, s.text) for s in sentences]),
                    source_count=len(sentences),
                    directed=link.relation != BESIDE,
                )
                for link, sentences in found.links[offset : offset + limit]
            ]
        node = GraphNode(NAME, found.key, found.spellings[found.key])
        properties: dict[str, Json] = {"aliases": found.aliases} if found.aliases else {}
        documents = self._holders(found.documents), len(found.documents)
        return Neighbourhood(node, properties, ties, len(found.links), found.sampled, *documents)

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
            row["relation"],
            edge_kind.outgoing,
            other,
            *period,
            roles,
            self._quotes(stated),
            True,
            len(stated),
            fact["id"],
            fact.get("known_from"),
            bool(fact.get("outside_schema")),
        )

    def _quotes(self, stated: list[tuple[Span, str]]) -> list[Quote]:
        """One from each document before a second from any."""
        seen: Counter[str] = Counter()

        def turn(source: tuple[Span, str]) -> int:
            seen[source[0].document_id] += 1
            return seen[source[0].document_id]

        return [self._quote(span, text) for span, text in sorted(stated, key=turn)[:SOURCES_SHOWN]]

    def _quote(self, span: Span, text: str) -> Quote:
        id, passages = span.document_id, self.ledger.passages
        title, name = titles_of(self.ledger, [id]).get(id, ""), self.ledger.documents.names().get(id, "")
        page = next((passage.page for passage in passages.get([passages.id_at(id, span.start) or ""])), None)
        return Quote(id, title, text, span.start, span.end, name, page)

    def _holders(self, document_ids: list[str]) -> list[Holder]:
        names = self.ledger.documents.names()
        return [Holder(id, names[id]) for id in document_ids[:DOCUMENTS_SHOWN] if id in names]

    def _rows(self, cypher: str, key: str) -> list[Row]:
        return self.source.query(cypher, {"key": key}).rows


def _shown(stored: dict[str, Json]) -> dict[str, Json]:
    return {
        name: value
        for name, value in stored.items()
        if name != "_label" and value not in ("", []) and not is_embedding(value)
    }
