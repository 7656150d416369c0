"""Edges around some nodes, grouped by relation. A hub gives a count and a few examples, never a flood."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hoptrace.domain.plans import Link
from hoptrace.stores.graph.store import Limits
from hoptrace.tools.cypher.compiler import Edge, used, where
from hoptrace.tools.cypher.source import GraphSource

Node = tuple[str, str]  # label and key

ENDS_KEPT = 40
LIMITS = Limits(seconds=30, rows=50_000)


@dataclass(frozen=True, slots=True)
class Fan:
    """One node's edges of one relation, in one direction."""

    node: Node
    link: Link
    count: int
    ends: dict[Node, str]  # some of the far nodes, with their titles


def fans(
    source: GraphSource, nodes: Iterable[Node], as_of: str | None, most: int = ENDS_KEPT
) -> Iterator[Fan]:
    nodes, signatures = set(nodes), source.shape().signatures
    key, head = source.dialect.key.format, source.dialect.head.format
    for number, signature in enumerate(signatures):
        for forward in (True, False):
            edge = Edge(signature, forward)
            if not (keys := sorted(key for label, key in nodes if label == edge.near_label)):
                continue
            ends = f"collect({{key: {key('b')}, title: {source.title_of(edge.far_label, 'b')}}})"
            cypher = (
                f"MATCH {edge.pattern}{where([f'{key(edge.near)} IN $nodes', *edge.valid_on(as_of)])}"
                f" WITH {key('a')} AS node, {edge.relation or '$type'} AS relation,"
                f" count(*) AS edges, {ends} AS far"
                f" RETURN node, relation, edges, {head('far', most)} AS sample ORDER BY node, relation"
            )
            parameters = used(cypher, {"nodes": keys, "as_of": as_of, "type": signature.type})
            # Two signatures of one type differ in a label, so the name must show it.
            ambiguous = (
                edge.fact != edge.edge or sum(other.type == signature.type for other in signatures) > 1
            )
            suffix = f":{edge.far_label}" if ambiguous else ""
            for row in source.query(cypher, parameters, LIMITS).rows:
                name = f"{row['relation']}>{suffix}" if forward else f"<{row['relation']}{suffix}"
                titled = sorted((str(end["title"] or ""), end["key"]) for end in row["sample"])
                yield Fan(
                    (edge.near_label, row["node"]),
                    Link(number, forward, (row["relation"],), name),
                    row["edges"],
                    {(edge.far_label, key): title for title, key in titled},
                )
