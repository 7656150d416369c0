"""The compact graph that community detection reads: nodes are the numbers 0 to size - 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from hoptrace.models.embedder import Vectors

Indexes = NDArray[np.int64]
Scores = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class EntityGraph:
    """Edge i joins sources[i] and targets[i]. Direction is ignored, and parallel edges add up."""

    size: int
    sources: Indexes
    targets: Indexes
    relations: Indexes
    weights: Scores  # above zero
    vectors: Vectors  # one unit row for each node

    @classmethod
    def of(
        cls,
        vectors: Vectors,
        sources: ArrayLike,
        targets: ArrayLike,
        relations: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> "EntityGraph":
        starts = np.asarray(sources, dtype=np.int64)
        return cls(
            len(vectors),
            starts,
            np.asarray(targets, dtype=np.int64),
            np.zeros_like(starts) if relations is None else np.asarray(relations, dtype=np.int64),
            np.ones(len(starts)) if weights is None else np.asarray(weights, dtype=np.float64),
            vectors,
        )

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """Symmetric, with no loops."""
        kept = self.sources != self.targets
        ends = (self.sources[kept], self.targets[kept])
        one_way = sparse.csr_array((self.weights[kept], ends), shape=(self.size, self.size))
        return sparse.csr_array(one_way + one_way.T)

    @cached_property
    def degrees(self) -> Scores:
        return np.asarray(self.adjacency.sum(axis=1), dtype=np.float64)

    def contracted(self, labels: Indexes) -> "EntityGraph":
        """The graph whose nodes are the groups of equal label."""
        count = int(labels.max()) + 1
        vectors = node_vectors(count, labels, np.arange(self.size), self.vectors)
        sources, targets = labels[self.sources], labels[self.targets]
        kept = sources != targets
        return EntityGraph(
            count, sources[kept], targets[kept], self.relations[kept], self.weights[kept], vectors
        )


def node_vectors(size: int, nodes: ArrayLike, items: ArrayLike, item_vectors: Vectors) -> Vectors:
    """Each node's mean direction, where node nodes[i] occurs in the passage or triple items[i].

    A node that occurs in nothing gets a zero row, which is close to no other.
    """
    pairs = (np.asarray(nodes, dtype=np.int64), np.asarray(items, dtype=np.int64))
    occurs = sparse.csr_array(
        (np.ones(len(pairs[0]), dtype=np.float32), pairs), shape=(size, len(item_vectors))
    )
    sums: Vectors = occurs @ item_vectors
    # In place, since this is the largest array that indexing makes.
    sums /= np.maximum(np.sqrt(np.einsum("ij,ij->i", sums, sums)), 1e-12)[:, None]
    return sums


def groups_of(labels: Indexes) -> list[Indexes]:
    """The positions that hold each label, in order of label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def labels_of(groups: list[Indexes], size: int) -> Indexes:
    labels = np.zeros(size, dtype=np.int64)
    for label, members in enumerate(groups):
        labels[members] = label
    return labels
