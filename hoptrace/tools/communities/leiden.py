"""Communities by structure alone: hierarchical Leiden."""

from collections import defaultdict

import graspologic_native
import numpy as np
from scipy import sparse

from hoptrace.tools.communities.graph import EntityGraph
from hoptrace.tools.communities.kmeans import split_until_small
from hoptrace.tools.communities.tree import Group, Tree, build_tree, leaf_limit


def hierarchical_leiden(graph: EntityGraph, *, max_leaf: int | None = None, seed: int = 0) -> Tree:
    """Vectors are used only where edges cannot decide: isolated nodes, a star's leaves, the top levels."""
    random = np.random.default_rng(seed)
    largest = max_leaf or leaf_limit(graph.size)
    members: dict[int, list[int]] = defaultdict(list)
    children: dict[int | None, set[int]] = defaultdict(set)
    if edges := _edges(graph):
        for entry in graspologic_native.hierarchical_leiden(edges, max_cluster_size=largest + 1, seed=seed):
            members[entry.cluster].append(int(entry.node))
            children[entry.parent_cluster].add(entry.cluster)

    def by_similarity(nodes: list[int]) -> list[Group]:
        ordered = np.array(sorted(nodes), dtype=np.int64)
        return list(split_until_small(graph.vectors, ordered, max(largest // 4, 2), largest, random))

    def under(parent: int | None) -> list[Group]:
        clusters = sorted(children[parent], key=lambda cluster: min(members[cluster]))
        return [under(cluster) or by_similarity(members[cluster]) for cluster in clusters]

    isolated = np.flatnonzero(graph.degrees == 0).tolist()
    return build_tree(graph, under(None) + by_similarity(isolated), random)


def _edges(graph: EntityGraph) -> list[tuple[str, str, float]]:
    upper = sparse.triu(graph.adjacency, format="coo")
    names = np.array([str(node) for node in range(graph.size)], dtype=object)  # one copy of each
    ends = (names[upper.row].tolist(), names[upper.col].tolist())
    return list(zip(*ends, upper.data.tolist(), strict=True))
