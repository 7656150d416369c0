"""Community detection by semantic and structural similarity (Youtu-GraphRAG's dual perception)."""

from typing import Literal

import numpy as np
from scipy import sparse

from hoptrace.models.embedder import Vectors
from hoptrace.tools.communities.graph import EntityGraph, Indexes, Scores, groups_of, labels_of, node_vectors
from hoptrace.tools.communities.kmeans import split_until_small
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
MERGING_ROUNDS = 10

REFINING_ROUNDS = 8
BLOCK = 2048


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
    groups = groups_of(_refined(graph, labels_of(groups, graph.size), largest, random))
    features = _features(graph, overlap)
    centres = [int(ranked(graph, group)[0][0]) for group in groups]
    for _ in range(MERGING_ROUNDS):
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
    affinities = SEMANTIC_WEIGHT * _cosines(graph.vectors, pairs[:, 0], graph.vectors, pairs[:, 1])
    # Overlap is the costly part, so it is skipped where even a full one would not be enough.
    for index in np.flatnonzero(affinities + STRUCTURE_WEIGHT >= MERGE_AFFINITY):
        one, other = (features[node] for node in pairs[index])
        if shared := len(one & other):
            affinities[index] += STRUCTURE_WEIGHT * shared / (len(one) + len(other) - shared)
    return affinities


def _refined(graph: EntityGraph, labels: Indexes, largest: int, random: np.random.Generator) -> Indexes:
    """Moves each entity to the community with the best affinity: cosine similarity plus shared edges.

    Only an entity's own community and its neighbours' are tried, so a round is linear in the edges.
    k-means alone cuts through tight groups, since it never looks across its first, coarse split.
    """
    labels = labels.copy()
    count = int(labels.max()) + 1
    for _ in range(REFINING_ROUNDS):
        # Half at a time: if all moved at once, two neighbours could swap communities for ever.
        nodes = np.flatnonzero(random.random(graph.size) < 0.5)
        sizes = np.bincount(labels, minlength=count).tolist()
        for node, label in zip(*_best_moves(graph, labels, count, nodes), strict=True):
            if sizes[label] < largest:
                sizes[label] += 1
                sizes[labels[node]] -= 1
                labels[node] = label
    return labels


def _cosines(first: Vectors, first_rows: Indexes, second: Vectors, second_rows: Indexes) -> Scores:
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
    affinities = STRUCTURE_WEIGHT * share_of_edges + SEMANTIC_WEIGHT * _cosines(
        graph.vectors, movers, means, targets
    )
    order = np.lexsort((-affinities, movers))
    best = order[np.unique(movers[order], return_index=True)[1]]
    best = best[targets[best] != labels[movers[best]]]
    return movers[best], targets[best]
