"""A graph that can be asked about: its shape and its anchor index, learned once for each version."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Protocol

from filelock import FileLock

from hoptrace.domain.errors import WorkspaceError
from hoptrace.domain.graph import Dialect, Json, Label, Property, Rows, Shape, Signature
from hoptrace.stores.anchors import AnchorIndex, Entry
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.store import Limits
from hoptrace.text.names import name_key

SAMPLED = 40
RELATIONS_SHOWN = 25
LONGEST_ANCHOR = 120  # characters
LONGEST_LIST = 64  # a longer list of numbers is an embedding, which must never enter a prompt
WHOLE_GRAPH = Limits(seconds=600, rows=20_000_000)
# Of our own facts: they say where a fact came from, and are no part of what it says.
BOOKKEEPING = frozenset(
    {"id", "passages", "confidence", "subject_role", "object_role", "valid_from", "valid_to"}
)
TITLE_WORDS = ("name", "title", "label", "value")


class Queryable(Protocol):
    @property
    def dialect(self) -> Dialect: ...

    def query(
        self, cypher: str, parameters: Mapping[str, Json] | None = None, limits: Limits | None = None
    ) -> Rows: ...

    def declared(self) -> Shape:
        """Labels, types and properties. One that comes with a count brings its samples, and is not read."""

    def version(self) -> str: ...


class GraphSource:
    def __init__(self, graph: Queryable, index: AnchorIndex) -> None:
        self.query, self.dialect = graph.query, graph.dialect
        self._graph, self._index = graph, index
        self._learned: tuple[str, Shape] | None = None
        self._learning = threading.RLock()
        self._building = FileLock(index.folder / "anchors.lock")

    def shape(self) -> Shape:
        """Only what the graph holds some of."""
        with self._learning:
            version = self._graph.version()
            if self._learned is None or self._learned[0] != version:
                declared = self._graph.declared()
                labels = [label for label in map(self._learn_label, declared.labels) if label.count]
                signatures = [
                    found for found in map(self._learn_signature, declared.signatures) if found.count
                ]
                self._learned = version, Shape(tuple(labels), tuple(signatures))
            return self._learned[1]

    def anchor_index(self) -> AnchorIndex:
        with self._learning:
            if self._index.version() != self._graph.version():
                with self._building:  # another process may have built it while this one waited
                    if self._index.version() != (version := self._graph.version()):
                        self._index.replace(version, self._entries(self.shape()))
            return self._index

    def remake_anchor_index(self) -> None:
        """Waits for any process that is building one, whose draft would otherwise be deleted under it."""
        with self._learning, self._building:
            if self._index.expire():
                self.anchor_index()

    def title_of(self, label: str, node: str) -> str:
        """Cypher for what to call the node `node`."""
        title = self.shape().label(label).title
        return f"{node}.{name_in_cypher(title)}" if title else self.dialect.key.format(node)

    def _learn_label(self, label: Label) -> Label:
        match = f"MATCH (x:{name_in_cypher(label.name)})"
        count, properties = self._sampled(match, label)
        return replace(label, count=count, properties=properties, title=label.title or _title(properties))

    def _learn_signature(self, signature: Signature) -> Signature:
        match = _match(signature)
        count, properties = self._sampled(match, signature)
        relations: list[str] = []
        if count and signature.named_by:
            holder, name = signature.named_by
            relation = f"{'x' if holder == 'edge' else 'b'}.{name}"
            cypher = (
                f"{match} RETURN {relation} AS relation, count(*) AS n"
                f" ORDER BY n DESC, relation LIMIT {RELATIONS_SHOWN}"
            )
            relations = [row["relation"] for row in self.query(cypher, limits=WHOLE_GRAPH).rows]
        return replace(signature, count=count, properties=properties, relations=tuple(relations))

    def _sampled(self, match: str, part: Label | Signature) -> tuple[int, tuple[Property, ...]]:
        count = part.count or self.query(f"{match} RETURN count(*) AS n", limits=WHOLE_GRAPH).rows[0]["n"]
        sampled = []
        for declared in part.properties if count else ():
            value = f"x.{name_in_cypher(declared.name)}"
            cypher = f"{match} WHERE {value} IS NOT NULL RETURN {value} AS value LIMIT {SAMPLED}"
            found = declared.samples or [row["value"] for row in self.query(cypher, limits=WHOLE_GRAPH).rows]
            values = [value for value in found if value not in ("", [])]
            if values and not any(map(is_embedding, values)):
                distinct = {str(value): value for value in values}
                sampled.append(replace(declared, samples=tuple(distinct[text] for text in sorted(distinct))))
        return count, tuple(sampled)

    def _entries(self, shape: Shape) -> Iterator[Entry]:
        open_targets = {s.target for s in shape.signatures if s.named_by and s.named_by[0] == "target"}
        for label in shape.labels:
            for name in _textual(label.properties):
                if label.name in open_targets and name != label.title:
                    continue
                columns = f"{self.dialect.key.format('x')} AS key, {self.title_of(label.name, 'x')} AS title"
                labels = "&!".join(map(name_in_cypher, (label.name, *label.filed_under)))
                yield from self._values(f"MATCH (x:{labels})", label.name, name, columns)
        for signature in shape.signatures:
            for name in () if signature.named_by else _textual(signature.properties):
                columns = "DISTINCT NULL AS key, '' AS title"
                yield from self._values(_match(signature), signature.type, name, columns)

    def _values(self, match: str, label: str, name: str, columns: str) -> Iterator[Entry]:
        value = f"x.{name_in_cypher(name)}"
        cypher = f"{match} WHERE {value} IS NOT NULL RETURN {columns}, {value} AS value"
        found = self.query(cypher, limits=WHOLE_GRAPH)
        if found.capped:
            raise WorkspaceError(f"{label}.{name} has over {WHOLE_GRAPH.rows:,} values: too many to index.")
        for row in found.rows:
            title = row["title"] if isinstance(row["title"], str) else ""
            for text in row["value"] if isinstance(row["value"], list) else [row["value"]]:
                if isinstance(text, str) and len(text) <= LONGEST_ANCHOR and (words := name_key(text)):
                    yield Entry(words, label, name, text, row["key"], title)


def name_in_cypher(name: str) -> str:
    """Quoted, unless it is one of our own, which are known to be no keyword."""
    own = ("Entity", "Attribute", "FACT", "HAS_ATTRIBUTE", "name", "title", "value", "relation", "id")
    return name if name in own else quote_name(name)


def is_embedding(value: Json) -> bool:
    return isinstance(value, list) and len(value) > LONGEST_LIST and isinstance(value[0], int | float)


def _match(signature: Signature) -> str:
    source, kind, target = map(name_in_cypher, (signature.source, signature.type, signature.target))
    return f"MATCH (a:{source})-[x:{kind}]->(b:{target})"


def _textual(properties: tuple[Property, ...]) -> list[str]:
    return [p.name for p in properties if p.type.startswith("STRING") and p.name not in BOOKKEEPING]


def _title(properties: tuple[Property, ...]) -> str | None:
    """A property that is called a name, else the short text that differs most between nodes."""
    texts = [p for p in properties if p.type == "STRING"]
    for word in TITLE_WORDS:
        if named := [p.name for p in texts if p.name.lower().endswith(word)]:
            return min(named, key=len)
    short = [p for p in texts if max(map(len, map(str, p.samples))) <= LONGEST_ANCHOR]
    return max(short, key=lambda p: (p.name != "id", len(p.samples))).name if short else None
