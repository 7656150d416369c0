"""Walks outward from anchors by relation, expanding the groups of edges that are most like the question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hoptrace.domain.plans import Anchor, Branch, Link
from hoptrace.tools.cypher.neighbours import Fan, Node, fans
from hoptrace.tools.cypher.similarity import Similarity, spoken
from hoptrace.tools.cypher.source import GraphSource

RELATIONS_PER_STEP = 20
EXPANDED_PER_LEVEL = 12
NODES_PER_BRANCH = 40
EXAMPLES = 3
PARAPHRASE = 0.85  # the cosine from which two relations of an open vocabulary are one


@dataclass(frozen=True)
class _Frontier:
    branch: Branch
    nodes: dict[Node, str]
    came_from: frozenset[Node] = frozenset()


@dataclass(frozen=True)
class Walk:
    source: GraphSource
    similarity: Similarity
    asked: Sequence[str]  # the question's words, without those of its anchor
    as_of: str | None = None
    favoured: frozenset[str] = frozenset()  # relations that retrieved passages or triples hold

    def branches(self, anchor: Anchor, depth: int) -> list[Branch]:
        level = [_Frontier(Branch((), 0, (), 0.0), {(anchor.label, anchor.key or ""): anchor.title})]
        found: list[Branch] = []
        for _ in range(depth):
            around = defaultdict(list)
            for fan in fans(self.source, (node for frontier in level for node in frontier.nodes), self.as_of):
                around[fan.node].append(fan)
            reached = [
                step
                for frontier in level
                for step in self._steps(frontier, [f for n in frontier.nodes for f in around[n]])
            ]
            found += [frontier.branch for frontier in reached]
            reached.sort(key=lambda frontier: _promise(frontier.branch), reverse=True)
            level = reached[:EXPANDED_PER_LEVEL]
        return found

    def _steps(self, frontier: _Frontier, around: Sequence[Fan]) -> list[_Frontier]:
        groups: dict[Link, list[Fan]] = defaultdict(list)
        for fan in around:
            groups[fan.link].append(fan)
        links, steps = frontier.branch.links, []
        for link, members in self._with_paraphrases(groups):
            ends = {node: title for fan in members for node, title in fan.ends.items()}
            count = sum(fan.count for fan in members)
            if links and link.undoes(links[-1]) and len(frontier.came_from) == 1:
                ends = {node: title for node, title in ends.items() if node not in frontier.came_from}
                count -= len(members)
            if ends:
                examples = tuple(dict.fromkeys(ends.values()))[:EXAMPLES]
                branch = Branch((*links, link), count, examples, frontier.branch.similarity + self._fit(link))
                steps.append(
                    _Frontier(branch, dict(list(ends.items())[:NODES_PER_BRANCH]), frozenset(frontier.nodes))
                )
        return steps

    def _with_paraphrases(self, groups: dict[Link, list[Fan]]) -> list[tuple[Link, list[Fan]]]:
        kept: list[tuple[Link, list[Fan]]] = []
        for link in sorted(groups, key=lambda link: (-self._fit(link), link.name))[:RELATIONS_PER_STEP]:
            at = next((at for at, (other, _) in enumerate(kept) if self._is_paraphrase(link, other)), None)
            if at is None:
                kept.append((link, groups[link]))
            else:
                first, members = kept[at]
                kept[at] = replace(first, relations=first.relations + link.relations), members + groups[link]
        return kept

    def _is_paraphrase(self, link: Link, other: Link) -> bool:
        first, second = spoken(link.relations[0]), spoken(other.relations[0])
        # "directed" and "directed by" embed alike, and point opposite ways.
        same_voice = first.endswith((" by", " of")) == second.endswith((" by", " of"))
        same_way = (link.signature, link.forward) == (other.signature, other.forward)
        return same_way and same_voice and self.similarity.of_texts(first, second) >= PARAPHRASE

    def _fit(self, link: Link) -> float:
        relation = link.relations[0]
        return self.similarity.of_words(self.asked, relation) + 0.1 * (relation in self.favoured)


def _promise(branch: Branch) -> float:
    """A relation that reaches thousands of nodes tells little about any of them."""
    return branch.similarity - 0.1 * (branch.count > 200)
