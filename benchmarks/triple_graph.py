"""For `communities.py`: a data folder's triples as a graph, and the methods."""

import argparse
import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from hoptrace.domain.imports import Triple
from hoptrace.ingest.graph_files.files import read_graph_files
from hoptrace.models.embedder import OnnxEmbedder
from hoptrace.tools.communities.dual_perception import dual_perception
from hoptrace.tools.communities.graph import EntityGraph, groups_of, node_vectors
from hoptrace.tools.communities.leiden import hierarchical_leiden

METHODS = {
    "dual perception, neighbours": partial(dual_perception, overlap="neighbours"),
    "dual perception, relations": partial(dual_perception, overlap="relations"),
    "Leiden": hierarchical_leiden,
}


@dataclass(frozen=True)
class TripleGraph:
    triples: list[Triple]
    names: list[str]
    graph: EntityGraph


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder with triples.jsonl")
    parser.add_argument("--cache", type=Path, help="a folder that keeps vectors between runs")
    return parser.parse_args()


def embed(texts, cache):
    if cache is None:
        return OnnxEmbedder().embed(texts)
    path = cache / (hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16] + ".npy")
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(path, OnnxEmbedder().embed(texts))
    return np.load(path)


def load(data, cache):
    triples = read_graph_files([data / "triples.jsonl"])[0].triples
    nodes, relations = {}, {}
    sources = [nodes.setdefault(triple.subject.casefold(), len(nodes)) for triple in triples]
    targets = [nodes.setdefault(triple.object.casefold(), len(nodes)) for triple in triples]
    kinds = [relations.setdefault(triple.relation.casefold(), len(relations)) for triple in triples]
    vectors = embed([f"{triple.subject} {triple.relation} {triple.object}" for triple in triples], cache)
    graph = EntityGraph.of(
        node_vectors_from_triples(len(nodes), sources, targets, vectors), sources, targets, kinds
    )
    return TripleGraph(triples, list(nodes), graph)


def node_vectors_from_triples(size, sources, targets, triple_vectors):
    """Row i of `triple_vectors` is the triple from sources[i] to targets[i]."""
    triples = np.arange(len(triple_vectors))
    ends = np.concatenate([np.asarray(sources), np.asarray(targets)])
    return node_vectors(size, ends, np.concatenate([triples, triples]), triple_vectors)


def coherence(vectors, labels):
    """A node's mean cosine to the others of its community, averaged over the nodes that have others."""
    total, counted = 0.0, 0
    for members in groups_of(labels):
        if len(members) > 1:
            rows = vectors[members].astype(np.float64)
            total += float((rows.sum(axis=0) ** 2).sum() - (rows**2).sum()) / (len(members) - 1)
            counted += len(members)
    return total / counted if counted else 0.0


def print_table(rows):
    print("| " + " | ".join(rows[0]) + " |\n" + "|---" * len(rows[0]) + "|")
    for row in rows:
        print("| " + " | ".join(row.values()) + " |")
