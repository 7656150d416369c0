from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.triple_graph import coherence, node_vectors_from_triples
from hoptrace.models.embedder import unit_rows
from hoptrace.tools.communities.centrality import betweenness, eigenvector, rank_by_centrality
from hoptrace.tools.communities.dual_perception import dual_perception
from hoptrace.tools.communities.graph import EntityGraph
from hoptrace.tools.communities.leiden import hierarchical_leiden
from hoptrace.tools.communities.quality import modularity
from hoptrace.tools.communities.tree import MAX_CHILDREN, MAX_TOP_LEVEL, leaf_limit

each_method = pytest.mark.parametrize(
    "detect",
    [dual_perception, partial(dual_perception, overlap="relations"), hierarchical_leiden],
    ids=["neighbours", "relations", "leiden"],
)


def random_vectors(size, seed=0):
    return unit_rows(np.random.default_rng(seed).normal(size=(size, 8)))


def random_graph(size, edges, seed=0):
    sources, targets, relations = np.random.default_rng(seed).integers(size, size=(3, edges))
    return EntityGraph.of(random_vectors(size, seed), sources, targets, relations % 5)


def assert_valid(tree, graph):
    assert sorted(node for leaf in tree.leaves for node in leaf.members) == list(range(graph.size))
    assert [community.id for community in tree.communities if community.parent is None] == [0]
    assert 1 <= len(tree.top_level) <= MAX_TOP_LEVEL
    for community in tree.communities:
        children = [tree.communities[child] for child in community.children]
        if children:
            assert 2 <= len(children) <= MAX_CHILDREN
            assert {(child.parent, child.depth) for child in children} == {
                (community.id, community.depth + 1)
            }
            assert sorted(np.concatenate([child.members for child in children])) == sorted(community.members)
        else:
            assert 1 <= len(community.members) <= leaf_limit(graph.size)
        assert np.isfinite(community.vector).all()


@each_method
def test_an_empty_graph_has_no_communities(detect):
    tree = detect(EntityGraph.of(np.zeros((0, 0), dtype=np.float32), [], []))
    assert (tree.communities, tree.leaves, tree.top_level) == ((), [], [])


@each_method
@pytest.mark.parametrize("size", [1, 2, 500])
@pytest.mark.parametrize("scale", [0, 1])
def test_isolated_nodes_that_are_all_alike_give_a_valid_tree(detect, size, scale):
    graph = EntityGraph.of(np.repeat(random_vectors(1), size, axis=0) * scale, [], [])
    assert_valid(detect(graph), graph)


@pytest.mark.parametrize("detect", [dual_perception, hierarchical_leiden])
def test_a_hub_with_100000_edges_gives_a_valid_tree(detect):
    graph = EntityGraph.of(random_vectors(100_001), np.zeros(100_000), np.arange(1, 100_001))
    assert_valid(detect(graph), graph)


@each_method
@settings(max_examples=25)
@given(st.integers(1, 300), st.integers(0, 600), st.integers(0, 99))
def test_any_graph_gives_a_valid_tree(detect, size, edges, seed):
    graph = random_graph(size, edges, seed)
    assert_valid(detect(graph, seed=seed), graph)


@each_method
def test_the_same_seed_gives_the_same_tree(detect):
    first, second = (
        [
            (community.parent, community.members.tolist())
            for community in detect(random_graph(1500, 3000)).communities
        ]
        for _ in range(2)
    )
    assert first == second


@each_method
def test_planted_topics_are_not_mixed(detect):
    random = np.random.default_rng(0)
    topics = np.repeat(np.arange(8), 400)
    sources, targets = topics * 40 + random.integers(40, size=(2, len(topics)))
    triples = unit_rows(np.eye(8)[topics] + random.normal(scale=0.2, size=(len(topics), 8)))
    graph = EntityGraph.of(node_vectors_from_triples(320, sources, targets, triples), sources, targets)

    leaves = detect(graph).leaves

    assert all(len(set(leaf.members // 40)) == 1 for leaf in leaves)
    assert len(leaves) < 100


def test_centrality_and_quality_match_their_definitions_on_two_bridged_triangles():
    labels = np.array([0, 0, 0, 1, 1, 1])
    graph = EntityGraph.of(np.eye(2, dtype=np.float32)[labels], [0, 0, 1, 2, 3, 3, 4], [1, 2, 2, 3, 4, 5, 5])

    assert betweenness(graph.adjacency).tolist() == [0, 0, 6, 6, 0, 0]
    assert eigenvector(graph.adjacency) == pytest.approx([0.5**0.5] * 2 + [1, 1] + [0.5**0.5] * 2)
    assert rank_by_centrality(graph, np.arange(6)).tolist() == [2, 3, 0, 1, 4, 5]
    assert modularity(graph, labels) == pytest.approx(5 / 14)
    assert coherence(graph.vectors, labels) == 1
    assert coherence(graph.vectors, labels * 0) == pytest.approx(0.4)
