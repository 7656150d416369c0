"""Infers the schema of a user's database from Neo4j's count store and samples, with no full scan."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hoptrace.domain.graph import Label, Property, Shape, Signature
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.neo4j.connection import Connection
from hoptrace.stores.graph.neo4j.values import plain, type_of

VALUES_KEPT = 40
LONGEST_SAMPLE = 200  # characters of a text, or items of a list


class Introspection:
    """`sample` is how many nodes of a label, or relationships of a type from a label, are looked at."""

    def __init__(self, connection: Connection, sample: int) -> None:
        self._read, self._sample = connection.read, sample
        self._all_nodes = self._count("(x)")
        names = sorted(record[0] for record in self._read("CALL db.labels()"))
        self._counts = {name: count for name in names if (count := self._count(f"(x:{quote_name(name)})"))}

    def shape(self) -> Shape:
        ends: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        # From the counters: it knows which labels a type leaves and reaches, but not in which pairs.
        for edge in self._read("CALL db.schema.visualization()")[0]["relationships"]:
            ends[edge.type][0].add(edge.start_node["name"])
            ends[edge.type][1].add(edge.end_node["name"])
        signatures = [found for kind in sorted(ends) for found in self._signatures(kind, *ends[kind])]
        return Shape(tuple(map(self._label, self._counts)), tuple(signatures))

    def _rank(self, label: str) -> tuple[bool, int, str]:
        """Sort key for a node's primary label: the most common wins, so that paths through it connect.
        A label that every node has, or that a tool added, is uninformative and comes last."""
        count = self._counts.get(label, 0)
        return label.startswith("_") or count == self._all_nodes, -count, label

    def _label(self, name: str) -> Label:
        pattern = f"(x:{quote_name(name)})"
        others = self._read(
            f"MATCH {pattern} WITH x LIMIT {self._sample} UNWIND labels(x) AS l RETURN DISTINCT l"
        )
        wider = sorted(other for (other,) in others if self._rank(other) < self._rank(name))
        return Label(name, self._properties(pattern), self._counts[name], filed_under=tuple(wider))

    def _signatures(self, kind: str, sources: Iterable[str], targets: Iterable[str]) -> Iterator[Signature]:
        edge = f"-[x:{quote_name(kind)}]->"
        counts: dict[tuple[str, str], int] = {}
        sampled = [f"(a:{quote_name(source)}){edge}(b)" for source in sorted(sources)]
        sampled += [f"(a){edge}(b:{quote_name(target)})" for target in sorted(targets)]
        for pattern in sampled:
            seen: Counter[tuple[str, str]] = Counter()
            records = self._read(
                f"MATCH {pattern} WITH a, b LIMIT {self._sample} RETURN labels(a), labels(b), count(*)"
            )
            for source, target, count in records:
                if source and target:
                    seen[min(source, key=self._rank), min(target, key=self._rank)] += count
            total, looked_at = self._count(pattern), sum(record[2] for record in records)
            for pair, count in seen.items():
                counts[pair] = max(counts.get(pair, 1), round(total * count / looked_at))
        for (source, target), count in sorted(counts.items()):
            pattern = f"(:{quote_name(source)}){edge}(:{quote_name(target)})"
            yield Signature(kind, source, target, self._properties(pattern), count)

    def _count(self, pattern: str) -> int:
        """With at most one label in the pattern, Neo4j answers from a counter."""
        return int(self._read(f"MATCH {pattern} RETURN count(x)")[0][0])

    def _properties(self, pattern: str) -> tuple[Property, ...]:
        some = f"MATCH {pattern} WITH x LIMIT {self._sample}"
        properties = []
        for (name,) in self._read(f"{some} UNWIND keys(x) AS key RETURN DISTINCT key ORDER BY key"):
            cypher = f"{some} WITH x[$key] AS value WHERE value IS NOT NULL RETURN value LIMIT {VALUES_KEPT}"
            if values := [value for (value,) in self._read(cypher, key=name) if value not in ("", [])]:
                kind = Counter(map(type_of, values)).most_common(1)[0][0]
                properties.append(_with_samples(Property(name, kind), map(plain, values)))
        return tuple(properties)


def _with_samples(declared: Property, values: Iterable[object]) -> Property:
    cut = [value[:LONGEST_SAMPLE] if isinstance(value, str | list) else value for value in values]
    return replace(declared, samples=tuple(cut))
