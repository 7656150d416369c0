"""The graph that communities are found in, read from the ledger."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hoptrace.models.embedder import Embedder, Vectors, unit_rows
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.memberships import FactEdge, Place
from hoptrace.tools.communities.graph import EntityGraph, node_vectors

LEADS_PER_PASSAGE = 3
SPREADING_ROUNDS = 3
Edge = tuple[int, int, int, float]  # two members, a relation and a weight


@dataclass(frozen=True)
class MemberGraph:
    ids: list[str]
    names: list[str]
    graph: EntityGraph


def member_graph(ledger: Ledger, embedder: Embedder, as_of: str, most_embedded: int | None) -> MemberGraph:
    """A member's vector is the mean of its passages' stored vectors. A member with no passage uses its
    embedded triples; after `most_embedded` triples, the rest use their neighbours' mean."""
    with ledger.read():
        memberships = ledger.memberships
        names, places, ties = memberships.names(), memberships.places(as_of), memberships.ties(as_of)
        if as_of:
            present = (
                {end for tie in ties for end in (tie.subject, tie.object)}
                if ties
                else {p.member for p in places}
            )
            names = {id: name for id, name in names.items() if id in present}
        index = {id: at for at, id in enumerate(names)}
        places = [place for place in places if place.member in index]
        vectors = _mean_vectors(ledger, index, places) if places else None
    if vectors is None:
        vectors = np.zeros((len(names), len(embedder.embed_query("a")) if names else 0), np.float32)
    graph = graph_of(edges_among(index, places, ties), vectors)
    if not vectors.any(axis=1).all():
        _embed_triples(graph, [tie for tie in ties if tie.subject in index], index, embedder, most_embedded)
    return MemberGraph(list(names), list(names.values()), graph)


def graph_of(edges: Iterable[Edge], vectors: Vectors) -> EntityGraph:
    table = np.fromiter(edges, np.dtype((np.float64, 4)))
    return EntityGraph.of(vectors, *table.T)


def edges_among(index: dict[str, int], places: Sequence[Place], ties: Sequence[FactEdge]) -> Iterator[Edge]:
    """Edges are facts, if any exist. Otherwise co-occurrence: a name joins its passages' leading names."""
    relations: dict[str, int] = {}
    for tie in ties:
        if tie.subject in index and tie.object in index:
            yield (
                index[tie.subject],
                index[tie.object],
                relations.setdefault(tie.relation, len(relations)),
                1.0,
            )
    if ties:
        return
    counts = Counter(place.member for place in places)
    together = defaultdict(list)
    for place in places:
        if place.member in index:
            together[place.passage].append(place)
    for group in together.values():
        group.sort(
            key=lambda place: (
                not place.is_subject,
                counts[place.member] < 2,
                counts[place.member],
                place.member,
            )
        )
        for at, lead in enumerate(group[:LEADS_PER_PASSAGE]):
            for other in group[at + 1 :]:
                # Co-occurrence of rare names weighs more than that of common ones.
                yield (
                    index[lead.member],
                    index[other.member],
                    0,
                    (counts[lead.member] * counts[other.member]) ** -0.25,
                )


def _mean_vectors(ledger: Ledger, index: dict[str, int], places: Sequence[Place]) -> Vectors:
    found = ledger.words.indexed({place.passage for place in places})
    row = {number: at for at, number in enumerate(found.numbers)}
    members, rows = [index[p.member] for p in places], [row[p.passage] for p in places]
    return node_vectors(len(index), members, rows, found.vectors)


def _embed_triples(
    graph: EntityGraph, ties: Sequence[FactEdge], index: dict[str, int], embedder: Embedder, most: int | None
) -> None:
    vectors = graph.vectors
    bare = np.asarray(~vectors.any(axis=1))
    ends = [[index[end] for end in (tie.subject, tie.object) if end in index] for tie in ties]
    # Facts are in the order of their ids, which are hashes, so the first are a fair sample.
    if chosen := [at for at, members in enumerate(ends) if bare[members].any()][:most]:
        members, triples = zip(
            *((member, n) for n, at in enumerate(chosen) for member in ends[at]), strict=True
        )
        embedded = embedder.embed([ties[at].text for at in chosen])
        vectors[bare] = node_vectors(graph.size, members, triples, embedded)[bare]
    for _ in range(SPREADING_ROUNDS):
        if (rows := np.flatnonzero(~vectors.any(axis=1))).size:
            vectors[rows] = unit_rows(graph.adjacency[rows].astype(np.float32) @ vectors)
