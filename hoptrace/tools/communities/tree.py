"""The knowledge tree: nested groups, each with its ranked members and mean vector."""

from dataclasses import dataclass

import numpy as np

from hoptrace.models.embedder import Vectors, unit_rows
from hoptrace.tools.communities.graph import EntityGraph, Indexes
from hoptrace.tools.communities.kmeans import kmeans

# A leaf's members, or a list of smaller groups.
Group = Indexes | list["Group"]

STRUCTURE_WEIGHT = 0.3
SEMANTIC_WEIGHT = 0.7
MAX_LEAF = 100
# A question about everything reads every top-level community, so there are few.
MAX_TOP_LEVEL = 12
USUAL_CHILDREN = 10
MAX_CHILDREN = 30


@dataclass(frozen=True, slots=True, eq=False)
class Community:
    id: int  # its position in the tree; a parent comes before its children
    parent: int | None
    depth: int  # 0 for the root
    children: tuple[int, ...]  # largest first
    members: Indexes  # every node under it, the most central first
    vector: Vectors


@dataclass(frozen=True, slots=True)
class Tree:
    """Every node is in exactly one leaf. An empty graph has no communities."""

    communities: tuple[Community, ...]

    @property
    def leaves(self) -> list[Community]:
        return [community for community in self.communities if not community.children]

    @property
    def top_level(self) -> list[Community]:
        """The root's children, or the root where it has none."""
        return [community for community in self.communities if community.depth == 1] or self.leaves


def leaf_limit(size: int) -> int:
    """The maximum leaf size: 5% of the nodes, but at least 10 and at most MAX_LEAF."""
    return min(MAX_LEAF, max(size // 20, 10))


def ranked(graph: EntityGraph, members: Indexes) -> tuple[Indexes, Vectors]:
    """The members, best first by degree and by closeness to their mean; and that mean."""
    vectors = graph.vectors[members]
    mean = unit_rows(vectors.sum(axis=0))
    degrees = graph.degrees[members]
    scores = STRUCTURE_WEIGHT * degrees / (degrees.max() or 1) + SEMANTIC_WEIGHT * (vectors @ mean)
    return members[np.lexsort((members, -scores))], mean


def build_tree(graph: EntityGraph, groups: list[Group], random: np.random.Generator) -> Tree:
    """Puts `groups` under one root. Where there are too many siblings, similar ones get a parent."""
    communities: list[Community] = []
    waiting: list[tuple[Group, int | None, int]] = [(groups, None, 0)] if groups else []
    for position, (group, parent, depth) in enumerate(waiting):  # grows as it goes: breadth first
        while isinstance(group, list) and len(group) == 1:
            group = group[0]
        children = group if isinstance(group, list) else []
        if len(children) > (MAX_CHILDREN if depth else MAX_TOP_LEVEL):
            children = _gathered(graph, children, random)
        ids = tuple(range(len(waiting), len(waiting) + len(children)))
        largest_first = sorted(children, key=lambda child: -len(_members(child)))
        waiting.extend((child, position, depth + 1) for child in largest_first)
        communities.append(Community(position, parent, depth, ids, *ranked(graph, _members(group))))
    return Tree(tuple(communities))


def _members(group: Group) -> Indexes:
    return np.concatenate([_members(child) for child in group]) if isinstance(group, list) else group


def _gathered(graph: EntityGraph, groups: list[Group], random: np.random.Generator) -> list[Group]:
    means = unit_rows(np.stack([graph.vectors[_members(group)].sum(axis=0) for group in groups]))
    return [[groups[index] for index in part] for part in kmeans(means, USUAL_CHILDREN, random)]
