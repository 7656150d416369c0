"""Quality metrics of a partition."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from hoptrace.tools.communities.graph import EntityGraph, Indexes, labels_of
from hoptrace.tools.communities.tree import Tree


def modularity(graph: EntityGraph, labels: Indexes) -> float:
    """The share of edge weight inside communities, less the share that chance would put there."""
    total = graph.degrees.sum()
    if not total:
        return 0.0
    edges = graph.adjacency.tocoo()
    inside = edges.data[labels[edges.row] == labels[edges.col]].sum()
    return float(inside / total - ((np.bincount(labels, graph.degrees) / total) ** 2).sum())


def health(graph: EntityGraph, tree: Tree) -> dict[str, float]:
    """The modularity of the leaves, and the number of connected components."""
    if not graph.size:
        return {"modularity": 0.0, "components": 0}
    labels = labels_of([leaf.members for leaf in tree.leaves], graph.size)
    components = int(connected_components(graph.adjacency, directed=False)[0])
    return {"modularity": round(modularity(graph, labels), 3), "components": components}
