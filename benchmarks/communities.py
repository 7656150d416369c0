"""Dual perception against Leiden, on a folder with triples.jsonl and questions.jsonl."""

import sys
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import combinations

import numpy as np
from triple_graph import METHODS, arguments, coherence, embed, load, print_table

from hoptrace.ingest.records import read_records
from hoptrace.tools.communities.graph import labels_of
from hoptrace.tools.communities.leiden import hierarchical_leiden
from hoptrace.tools.communities.quality import modularity


def leaf_sizes(tree):
    return np.array([len(leaf.members) for leaf in tree.leaves])


def typical_size(tree):
    """The size of the leaf that the average entity is in."""
    sizes = leaf_sizes(tree)
    return (sizes**2).sum() / sizes.sum()


def matched_leiden(graph, tree):
    """Smaller groups are more coherent by nature, so Leiden also runs with leaves of the same size."""
    wanted = typical_size(tree)
    limits = [round(wanted * factor) for factor in (1.5, 2, 2.5, 3, 3.5, 4, 5)]
    return min(
        limits, key=lambda limit: abs(typical_size(hierarchical_leiden(graph, max_leaf=limit)) - wanted)
    )


def passages_by_community(data, communities):
    labels = labels_of([community.members for community in communities], data.graph.size)
    counts = defaultdict(Counter)
    for triple, source, target in zip(data.triples, data.graph.sources, data.graph.targets, strict=True):
        counts[triple.passage].update([labels[source], labels[target]])
    return counts


def sharing(counts, pairs):
    """The share of pairs of passages with any community in common, and with the same main one."""
    touch = np.mean([bool(counts[one].keys() & counts[other].keys()) for one, other in pairs])
    same = np.mean(
        [counts[one].most_common(1)[0][0] == counts[other].most_common(1)[0][0] for one, other in pairs]
    )
    return touch, same


def measure(name, method, data, name_vectors, supporting, unrelated):
    started = time.perf_counter()
    tree = method(data.graph)
    seconds = time.perf_counter() - started
    sizes = leaf_sizes(tree)
    labels = labels_of([leaf.members for leaf in tree.leaves], data.graph.size)
    by_leaf, by_top = (passages_by_community(data, level) for level in (tree.leaves, tree.top_level))

    def beside_chance(counts, kind):
        return f"{sharing(counts, supporting)[kind]:.0%} ({sharing(counts, unrelated)[kind]:.0%})"

    return {
        "method": name,
        "leaves": str(len(sizes)),
        "median / typical / largest": f"{np.median(sizes):.0f} / {typical_size(tree):.1f} / {sizes.max()}",
        "largest leaf": f"{sizes.max() / sizes.sum():.2%}",
        "top level": str(len(tree.top_level)),
        "modularity": f"{modularity(data.graph, labels):.3f}",
        "coherence": f"{coherence(data.graph.vectors, labels):.3f}",
        "name coherence": f"{coherence(name_vectors, labels):.3f}",
        "share a leaf (chance)": beside_chance(by_leaf, 0),
        "same main leaf (chance)": beside_chance(by_leaf, 1),
        "same main top (chance)": beside_chance(by_top, 1),
        "seconds": f"{seconds:.1f}",
    }


def main():
    options = arguments(__doc__)
    data = load(options.data, options.cache)
    passages = {triple.passage for triple in data.triples}
    supporting = [
        pair
        for question in read_records(options.data / "questions.jsonl")
        for pair in combinations(question.texts("supporting"), 2)
        if set(pair) <= passages
    ]
    unrelated = np.random.default_rng(0).choice(sorted(passages), (5000, 2)).tolist()
    limit = matched_leiden(data.graph, METHODS["dual perception, neighbours"](data.graph))
    methods = METHODS | {f"Leiden, leaves up to {limit}": partial(hierarchical_leiden, max_leaf=limit)}
    name_vectors = embed(data.names, options.cache)
    rows = [
        measure(name, method, data, name_vectors, supporting, unrelated) for name, method in methods.items()
    ]
    print(f"{len(data.triples)} triples, {data.graph.size} entities, {len(supporting)} supporting pairs\n")
    print_table(rows)
    if float(rows[0]["coherence"]) <= max(float(row["coherence"]) for row in rows[2:]):
        sys.exit("Dual perception does not win on coherence.")
    if any(float(row["largest leaf"].rstrip("%")) > 5 for row in rows):
        sys.exit("A leaf holds over 5% of the entities.")


if __name__ == "__main__":
    main()
