"""Ranks a community's members by centrality, to choose what a summary shows first."""

import numpy as np
from scipy import sparse

from hoptrace.tools.communities.graph import EntityGraph, Indexes, Scores

BETWEENNESS_SOURCES = 32
# Longer paths say little about a community, and each step costs a pass over its edges.
MAX_PATH = 12
POWER_ROUNDS = 50


def rank_by_centrality(graph: EntityGraph, members: Indexes) -> Indexes:
    """`members`, best first by degree, betweenness and eigenvector centrality among themselves.

    The three count equally. Ties keep the order given.
    """
    if len(members) < 2:
        return members
    inside = graph.adjacency[members][:, members]
    measures = (inside.sum(axis=1), betweenness(inside), eigenvector(inside))
    scores = np.sum([measure / (measure.max() or 1) for measure in measures], axis=0)
    return members[np.argsort(-scores.round(9), kind="stable")]


def eigenvector(adjacency: sparse.csr_array) -> Scores:
    scores = np.ones(adjacency.shape[0])
    for _ in range(POWER_ROUNDS):
        spread = adjacency @ scores
        # Adding the old scores stops power iteration oscillating on bipartite graphs (stars, trees).
        scores = scores + spread / (spread.max() or 1)
        scores /= scores.max()
    return scores


def betweenness(adjacency: sparse.csr_array) -> Scores:
    """Brandes' algorithm from a sample of sources, all at once: one column for each. Ignores weights."""
    size = adjacency.shape[0]
    links = (adjacency > 0).astype(np.float64)
    sources = np.random.default_rng(0).permutation(size)[:BETWEENNESS_SOURCES]
    paths = np.zeros((size, len(sources)))
    paths[sources, np.arange(len(sources))] = 1
    rings = [paths > 0]
    while len(rings) <= MAX_PATH:
        arriving = (links @ (paths * rings[-1])) * (paths == 0)
        if not arriving.any():
            break
        paths += arriving
        rings.append(arriving > 0)
    dependency = np.zeros_like(paths)
    for distance in range(len(rings) - 1, 1, -1):
        share = rings[distance] * (1 + dependency) / np.maximum(paths, 1)
        dependency += rings[distance - 1] * paths * (links @ share)
    return np.asarray(dependency.sum(axis=1) * size / len(sources) / 2, dtype=np.float64)
