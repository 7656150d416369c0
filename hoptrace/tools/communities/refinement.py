"""Moves each entity to the community with the best affinity: cosine similarity plus shared edges."""

import numpy as np
from scipy import sparse

from hoptrace.models.embedder import Vectors
from hoptrace.tools.communities.graph import EntityGraph, Indexes, Scores, node_vectors
from hoptrace.tools.communities.tree import SEMANTIC_WEIGHT, STRUCTURE_WEIGHT

ROUNDS = 8
BLOCK = 2048


def refined(graph: EntityGraph, labels: Indexes, largest: int, random: np.random.Generator) -> Indexes:
    """Only an entity's own community and its neighbours' are tried, so a round is linear in the edges.

    k-means alone cuts through tight groups, since it never looks across its first, coarse split.
    """
    labels = labels.copy()
    count = int(labels.max()) + 1
    for _ in range(ROUNDS):
        # Half at a time: if all moved at once, two neighbours could swap communities for ever.
        nodes = np.flatnonzero(random.random(graph.size) < 0.5)
        sizes = np.bincount(labels, minlength=count).tolist()
        for node, label in zip(*_best_moves(graph, labels, count, nodes), strict=True):
            if sizes[label] < largest:
                sizes[label] += 1
                sizes[labels[node]] -= 1
                labels[node] = label
    return labels


def cosines(first: Vectors, first_rows: Indexes, second: Vectors, second_rows: Indexes) -> Scores:
    """Cosine similarity of pairs of rows, computed in blocks to bound memory."""
    found = np.zeros(len(first_rows))
    for start in range(0, len(found), BLOCK):
        block = slice(start, start + BLOCK)
        found[block] = np.einsum("ij,ij->i", first[first_rows[block]], second[second_rows[block]])
    return found


def _best_moves(graph: EntityGraph, labels: Indexes, count: int, nodes: Indexes) -> tuple[Indexes, Indexes]:
    everyone = np.arange(graph.size)
    means = node_vectors(count, labels, everyone, graph.vectors)
    membership = sparse.csr_array((np.ones(graph.size), (everyone, labels)), shape=(graph.size, count))
    # A tiny weight on its own community makes staying a candidate, and breaks ties in its favour.
    links = sparse.coo_array(graph.adjacency[nodes] @ membership + 1e-9 * membership[nodes])
    movers, targets = nodes[links.row], links.col.astype(np.int64)
    share_of_edges = links.data / np.maximum(graph.degrees[movers], 1e-6)
    affinities = STRUCTURE_WEIGHT * share_of_edges + SEMANTIC_WEIGHT * cosines(
        graph.vectors, movers, means, targets
    )
    order = np.lexsort((-affinities, movers))
    best = order[np.unique(movers[order], return_index=True)[1]]
    best = best[targets[best] != labels[movers[best]]]
    return movers[best], targets[best]
