"""Clusters matching senses into entities."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from hoptrace.domain.facts import Entity
from hoptrace.domain.resolution import Pair, Sense, which_of
from hoptrace.tools.resolution.keys import is_local
from hoptrace.tools.resolution.senses import MAX_ALIASES, conflict


def cluster(
    senses: Mapping[str, Sense], same: Sequence[Pair], ruled: Sequence[Pair] = ()
) -> list[list[Sense]]:
    """Stated aliases are transitive; similarity is not: A like B and B like C does not join A and C.

    A user has said that the `ruled` pairs are one, whatever speaks against it.
    """
    leader = {id: id for id in senses}
    members = {id: [sense] for id, sense in senses.items()}

    def join(a: str, b: str, is_ruled: bool = False) -> None:
        if a != b and (
            is_ruled or not any(conflict(x.marks, y.marks) for x in members[a] for y in members[b])
        ):
            leader.update((sense.id, a) for sense in members[b])
            members[a] += members.pop(b)

    ordered = sorted(
        _with_namesakes_placed(senses, same),
        key=lambda p: (-senses[p.first].mentions - senses[p.second].mentions, p.first, p.second),
    )
    for pair in ordered:
        if pair.by_rule:
            join(leader[pair.first], leader[pair.second])

    family = dict(leader)
    alike = {frozenset((family[pair.first], family[pair.second])) for pair in same}
    for pair in ordered:
        a, b = leader[pair.first], leader[pair.second]
        if a != b and all(
            frozenset((family[x.id], family[y.id])) in alike for x in members[a] for y in members[b]
        ):
            join(a, b)
    for pair in ruled:
        join(leader[pair.first], leader[pair.second], is_ruled=True)
    return list(members.values())


def _with_namesakes_placed(senses: Mapping[str, Sense], same: Sequence[Pair]) -> Iterator[Pair]:
    """A use of a shared name joins the one that it was found to be, and none if it was found to be two."""
    shared = {
        pair
        for pair in same
        if senses[pair.first].key == senses[pair.second].key
        and which_of(senses[pair.first].marks) is not None
    }
    found: dict[str, list[Sense]] = defaultdict(list)
    for pair in shared:
        found[pair.first].append(senses[pair.second])
        found[pair.second].append(senses[pair.first])
    torn = {
        id for id, own in found.items() if any(conflict(a.marks, b.marks) for a, b in combinations(own, 2))
    }
    for pair in same:
        if pair not in shared:
            yield pair
        elif torn.isdisjoint((pair.first, pair.second)):
            yield replace(pair, by_rule=True)


def as_entity(senses: Sequence[Sense]) -> Entity:
    """The canonical name is the most frequent, unless it is document-local, such as "the Company"."""
    ranked = sorted(senses, key=lambda s: (is_local(s.key), -s.mentions, -len(s.name), s.name, s.type))
    types: Counter[str] = Counter()
    for sense in ranked:
        types[sense.type] += sense.mentions
    names = [name for s in ranked for name in (*(() if is_local(s.key) else s.spellings), *s.aliases)]
    aliases = [name for name in dict.fromkeys(names) if name != ranked[0].name][:MAX_ALIASES]
    return Entity(
        min(s.id for s in senses), ranked[0].name, types.most_common(1)[0][0], tuple(sorted(aliases))
    )
