"""Community detection by semantic and structural similarity (Youtu-GraphRAG's dual perception)."""

from typing import Literal

import numpy as np
from scipy import sparse

from hoptrace.tools.communities.graph import EntityGraph, Indexes, Scores, groups_of, labels_of
from hoptrace.tools.communities.kmeans import split_until_small
from hoptrace.tools.communities.refinement import cosines, refined
from hoptrace.tools.communities.tree import (
    MAX_CHILDREN,
    SEMANTIC_WEIGHT,
    STRUCTURE_WEIGHT,
    USUAL_CHILDREN,
    Group,
    Tree,
    build_tree,
    leaf_limit,
    ranked,
)

Overlap = Literal["neighbours", "relations"]

MERGE_AFFINITY = 0.5
SEED_SIZE = 7
# Centres are compared only within buckets of similar centres and along edges, never all pairs.
BUCKET = 256
NEAREST = 3
MAX_ROUNDS = 10


def dual_perception(graph: EntityGraph, *, overlap: Overlap = "neighbours", seed: int = 0) -> Tree:
    """`overlap` selects the sets whose Jaccard index is the structural similarity of two centres."""
    random = np.random.default_rng(seed)
    parts = _partition(graph, overlap, leaf_limit(graph.size), random)
    groups: list[Group] = list(parts)
    level = graph
    while len(groups) > USUAL_CHILDREN * MAX_CHILDREN:
        level = level.contracted(labels_of(parts, level.size))
        parts = _partition(level, overlap, MAX_CHILDREN, random)
        groups = [[groups[index] for index in part] for part in parts]
    return build_tree(graph, groups, random)


def _partition(
    graph: EntityGraph, overlap: Overlap, largest: int, random: np.random.Generator
) -> list[Indexes]:
    seed_limit = min(2 * SEED_SIZE, largest)
    groups = split_until_small(graph.vectors, np.arange(graph.size), SEED_SIZE, seed_limit, random)
    if len(groups) < 2:
        return groups
    groups = groups_of(refined(graph, labels_of(groups, graph.size), largest, random))
    features = _features(graph, overlap)
    centres = [int(ranked(graph, group)[0][0]) for group in groups]
    for _ in range(MAX_ROUNDS):
        pairs = _pairs_to_merge(graph, features, groups, np.array(centres), largest, random)
        if not pairs:
            break
        for kept, absorbed in pairs:
            groups[kept] = np.concatenate([groups[kept], groups[absorbed]])
            centres[kept] = int(ranked(graph, groups[kept])[0][0])
        gone = {absorbed for _, absorbed in pairs}
        groups = [group for index, group in enumerate(groups) if index not in gone]
        centres = [centre for index, centre in enumerate(centres) if index not in gone]
    return groups


def _features(graph: EntityGraph, overlap: Overlap) -> list[frozenset[int]]:
    if overlap == "neighbours":
        # A node is its own neighbour, so that two joined nodes overlap.
        matrix = sparse.csr_array(graph.adjacency + sparse.eye_array(graph.size))
    else:
        ends = np.concatenate([graph.sources, graph.targets])
        shape = (graph.size, int(graph.relations.max(initial=0)) + 1)
        matrix = sparse.csr_array((np.ones(len(ends)), (ends, np.tile(graph.relations, 2))), shape=shape)
    columns, starts = matrix.indices.tolist(), matrix.indptr.tolist()
    return [frozenset(columns[starts[node] : starts[node + 1]]) for node in range(graph.size)]


def _pairs_to_merge(
    graph: EntityGraph,
    features: list[frozenset[int]],
    groups: list[Indexes],
    centres: Indexes,
    largest: int,
    random: np.random.Generator,
) -> list[tuple[int, int]]:
    """Best first, each group at most once, since a merge moves its centre."""
    if len(groups) < 2:
        return []
    candidates = _candidates(graph, groups, centres, random)
    sizes = np.array([len(group) for group in groups])
    candidates = candidates[sizes[candidates].sum(axis=1) <= largest]
    affinities = _affinities(graph, features, centres[candidates])
    order = np.argsort(-affinities, kind="stable")
    taken: set[int] = set()
    pairs = []
    for first, second in candidates[order[affinities[order] >= MERGE_AFFINITY]].tolist():
        if first not in taken and second not in taken:
            taken.update((first, second))
            pairs.append((first, second))
    return pairs


def _candidates(
    graph: EntityGraph, groups: list[Indexes], centres: Indexes, random: np.random.Generator
) -> Indexes:
    labels = labels_of(groups, graph.size)
    firsts, seconds = [labels[graph.sources]], [labels[graph.targets]]
    vectors = graph.vectors[centres]
    for bucket in split_until_small(vectors, np.arange(len(groups)), BUCKET // 2, BUCKET, random):
        nearest = np.argsort(-(vectors[bucket] @ vectors[bucket].T), axis=1)[:, : NEAREST + 1]
        firsts.append(np.repeat(bucket, nearest.shape[1]))
        seconds.append(bucket[nearest].ravel())
    first, second = np.concatenate(firsts), np.concatenate(seconds)
    codes = (np.minimum(first, second) * len(groups) + np.maximum(first, second))[first != second]
    return np.stack(np.divmod(np.unique(codes), len(groups)), axis=1)


def _affinities(graph: EntityGraph, features: list[frozenset[int]], pairs: Indexes) -> Scores:
    affinities = SEMANTIC_WEIGHT * cosines(graph.vectors, pairs[:, 0], graph.vectors, pairs[:, 1])
    # Overlap is the costly part, so it is skipped where even a full one would not be enough.
    for index in np.flatnonzero(affinities + STRUCTURE_WEIGHT >= MERGE_AFFINITY):
        one, other = (features[node] for node in pairs[index])
        if shared := len(one & other):
            affinities[index] += STRUCTURE_WEIGHT * shared / (len(one) + len(other) - shared)
    return affinities
