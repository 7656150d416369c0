"""Seeded k-means on unit vectors, by cosine."""

import numpy as np

from hoptrace.models.embedder import Vectors
from hoptrace.tools.communities.graph import Indexes, groups_of, node_vectors

MAX_CLUSTERS = 200
ROUNDS = 8
# Sample sizes, in rows per cluster. More would cost time and hardly move the centroids.
SEEDING_SAMPLE = 10
FITTING_SAMPLE = 100
BLOCK = 8192  # rows scored at once, which bounds memory


def kmeans(vectors: Vectors, count: int, random: np.random.Generator) -> list[Indexes]:
    """At most `count` groups of row numbers; at least two, given two rows."""
    centres = _spread_seeds(vectors, min(count, len(vectors)), random)
    is_sampled = len(vectors) > count * FITTING_SAMPLE
    sample = vectors[random.permutation(len(vectors))[: count * FITTING_SAMPLE]] if is_sampled else vectors
    labels = _nearest(sample, centres)
    for _ in range(ROUNDS):
        centres = node_vectors(len(centres), labels, np.arange(len(sample)), sample)
        labels, previous = _nearest(sample, centres), labels
        if np.array_equal(labels, previous):
            break
    groups = groups_of(_nearest(vectors, centres) if is_sampled else labels)
    if count > 1 and max(map(len, groups)) > 0.9 * len(vectors):
        # Near-identical vectors cannot be clustered, so split them evenly.
        return np.array_split(np.concatenate(groups), min(count, len(vectors)))
    return groups


def split_until_small(
    vectors: Vectors, members: Indexes, usual: int, largest: int, random: np.random.Generator
) -> list[Indexes]:
    """Groups of about `usual` members and at most `largest`, by clustering again inside large ones."""
    waiting, done = [members], []
    while waiting:
        group = waiting.pop()
        if len(group) > largest:
            count = min(max(2, len(group) // usual), MAX_CLUSTERS)
            waiting += [group[part] for part in kmeans(vectors[group], count, random)]
        elif len(group):
            done.append(group)
    return done


def _nearest(vectors: Vectors, centres: Vectors) -> Indexes:
    starts = range(0, len(vectors), BLOCK)
    return np.concatenate([(vectors[start : start + BLOCK] @ centres.T).argmax(axis=1) for start in starts])


def _spread_seeds(vectors: Vectors, count: int, random: np.random.Generator) -> Vectors:
    """k-means++ on a sample."""
    sample = vectors[random.permutation(len(vectors))[: count * SEEDING_SAMPLE]]
    chosen = [0]
    distances = np.full(len(sample), 2.0)
    while len(chosen) < count:
        distances = np.minimum(distances, np.maximum(1 - sample @ sample[chosen[-1]], 1e-9))
        chosen.append(int(np.searchsorted(np.cumsum(distances / distances.sum())[:-1], random.random())))
    return sample[chosen]
