"""Three ways into a graph from a question's anchors: its own facts, like triples, and paths between two."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hoptrace.domain.answers import Hop
from hoptrace.domain.moves import Result
from hoptrace.domain.plans import Anchor, Link, Query, Route, Subplan
from hoptrace.tools.cypher.anchors import STRONG, find_anchors
from hoptrace.tools.cypher.compiler import Compiler
from hoptrace.tools.cypher.neighbours import Fan, Node, fans
from hoptrace.tools.cypher.similarity import Similarity, content_words, spoken
from hoptrace.tools.cypher.source import GraphSource

FANS_SHOWN = 8
ROWS_SHOWN = 20
TRIPLES_EMBEDDED = 40
LONGEST_PATH = 5
NODES_PER_LEVEL = 3000
ENDS_PER_FAN = 300
PASSAGES_THAT_BOUND = 3


def run_query(source: GraphSource, query: Query) -> Hop:
    rows = source.query(query.cypher, query.parameters)
    return Hop(query.description, query.cypher, query.parameters, rows.rows, rows.capped)


def leading(anchors: Sequence[Anchor]) -> list[Anchor]:
    """The nodes that the question most likely means."""
    nodes = [anchor for anchor in anchors if anchor.key]
    return [anchor for anchor in nodes if anchor.score >= min(STRONG, nodes[0].score - 0.4)][:3]


@dataclass(frozen=True)
class Routes:
    source: GraphSource
    similarity: Similarity
    as_of: str | None = None

    def anchors(self, question: str) -> list[Anchor]:
        return find_anchors(question, self.source, self.similarity)

    def enter(
        self, route: Route, question: str, anchors: Sequence[Anchor], passage_ids: Sequence[str]
    ) -> list[Result]:
        """`passage_ids` are those that a search found for the question, best first."""
        if route == "triple":
            return self.triple_match(question, anchors, self.stated_in(passage_ids[:PASSAGES_THAT_BOUND]))
        return (self.entity_match if route == "entity" else self.path_search)(question, anchors)

    def entity_match(self, question: str, anchors: Sequence[Anchor]) -> list[Result]:
        """The anchors' own facts."""
        asked = content_words(question)
        around = fans(self.source, map(_node, leading(anchors)), self.as_of)
        ranked = sorted(around, key=lambda fan: -self.similarity.of_words(asked, fan.link.relations[0]))
        return self._properties(anchors) + self._facts(ranked[:FANS_SHOWN], "facts of the entities named")

    def triple_match(self, question: str, anchors: Sequence[Anchor], seeds: Sequence[Node]) -> list[Result]:
        """The triples most like the question, within two hops of an anchor or one of a seed."""
        titles = {_node(anchor): anchor.title for anchor in leading(anchors)}
        asked = content_words(question)

        def by_relation(fan: Fan) -> float:
            return fan.count / 1000 - self.similarity.of_words(asked, fan.link.relations[0])

        around = sorted(fans(self.source, titles, self.as_of), key=by_relation)[:TRIPLES_EMBEDDED]
        nearest = {node for fan in around[:FANS_SHOWN] for node in list(fan.ends)[:5]}
        further = nearest.union(seeds) - titles.keys()
        around += sorted(fans(self.source, further, self.as_of), key=by_relation)[:TRIPLES_EMBEDDED]
        titles |= {node: title for fan in around for node, title in fan.ends.items()}

        def by_triple(fan: Fan) -> float:
            parts = [titles.get(fan.node, ""), spoken(fan.link.relations[0]), next(iter(fan.ends.values()))]
            return -self.similarity.of_texts(question, " ".join(parts if fan.link.forward else parts[::-1]))

        # All that shares a year or a genre with the anchor is no evidence about it.
        likest = sorted((f for f in around if f.count <= ROWS_SHOWN), key=by_triple)[:FANS_SHOWN]
        return self._properties(anchors) + self._facts(
            likest, f"triples like the question{f', on {self.as_of}' if self.as_of else ''}"
        )

    def stated_in(self, passage_ids: Sequence[str]) -> list[Node]:
        """Where the graph has provenance: the entities of these passages."""
        if not passage_ids or not any(
            signature.has_provenance for signature in self.source.shape().signatures
        ):
            return []
        cypher = (
            "MATCH (e:Entity)-[:MENTIONED_IN]->(p:Passage) WHERE p.id IN $passages"
            " RETURN DISTINCT e.id AS key ORDER BY key LIMIT 100"
        )
        rows = self.source.query(cypher, {"passages": list(passage_ids)}).rows
        return [("Entity", row["key"]) for row in rows]

    def path_search(self, question: str, anchors: Sequence[Anchor]) -> list[Result]:
        """A shortest path of up to five edges between the two best anchors."""
        by_phrase = {anchor.phrase: anchor for anchor in reversed(anchors) if anchor.key}
        ends = sorted(by_phrase.values(), key=lambda anchor: -anchor.score)[:2]
        if len(ends) < 2:
            return []
        at, other = sorted(ends, key=lambda anchor: question.find(anchor.phrase))
        if not (steps := self._shortest(_node(at), _node(other), at.title, other.title)):
            return []
        compiler, hops = Compiler(self.source, self.as_of), []
        for link, (label, key), title in steps:
            to = Anchor(title, label, "", title, key, title, has_namesakes=True)
            hops.append(run_query(self.source, compiler.hop(Subplan(at, (link,), destination=to), 0)))
            at = to
        return [Result(tuple(hops))]

    def _shortest(self, start: Node, end: Node, *end_titles: str) -> list[tuple[Link, Node, str]]:
        """Searches from both ends, a level at a time, always widening the smaller side."""
        titles = dict(zip((start, end), end_titles, strict=True))
        trails: tuple[dict[Node, list[tuple[Node, Link, Node]]], ...] = ({start: []}, {end: []})
        levels = [[start], [end]]
        for _ in range(LONGEST_PATH):
            side = int(len(levels[1]) < len(levels[0]))
            trail, reached = trails[side], []
            # Narrow relations first: a shared director says more than a shared genre.
            around = fans(self.source, levels[side][:NODES_PER_LEVEL], self.as_of, ENDS_PER_FAN)
            for fan in sorted(around, key=lambda fan: fan.count):
                for node, title in fan.ends.items():
                    if node not in trail:
                        trail[node], titles[node] = [*trail[fan.node], (fan.node, fan.link, node)], title
                        reached.append(node)
            if meeting := next((node for node in reached if node in trails[1 - side]), None):
                onward = [(link, to) for _, link, to in trails[0][meeting]]
                back = [
                    (replace(link, forward=not link.forward), to) for to, link, _ in trails[1][meeting][::-1]
                ]
                return [(link, to, titles[to]) for link, to in onward + back]
            levels[side] = reached
        return []

    def _properties(self, anchors: Sequence[Anchor]) -> list[Result]:
        queries = map(Compiler(self.source).properties_of, leading(anchors))
        return [Result((run_query(self.source, query),)) for query in queries if query]

    def _facts(self, chosen: Sequence[Fan], description: str) -> list[Result]:
        groups = defaultdict(list)
        for fan in chosen:
            groups[fan.link.signature, fan.link.forward].append(fan)
        compiler, results = Compiler(self.source, self.as_of), []
        for members in groups.values():
            link = replace(
                members[0].link, relations=tuple(sorted({fan.link.relations[0] for fan in members}))
            )
            kind = self.source.shape().signatures[link.signature]
            named = description if kind.named_by else f"{description}: source {kind.type} target"
            query = compiler.edges_of(list({fan.node[1] for fan in members}), link, ROWS_SHOWN, named)
            hop = run_query(self.source, query)
            results.append(Result((replace(hop, capped=len(hop.rows) == ROWS_SHOWN),)))
        return results


def _node(anchor: Anchor) -> Node:
    return anchor.label, anchor.key or ""
