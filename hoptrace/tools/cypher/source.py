"""A graph that can be asked about: its shape and its anchor index, learned once for each version."""

import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Protocol

from filelock import FileLock

from hoptrace.domain.errors import WorkspaceError
from hoptrace.domain.graph import Dialect, Json, Label, Property, Row, Rows, Shape, Signature
from hoptrace.stores.anchors import AnchorIndex, Entry
from hoptrace.stores.cypher_guard.check import quote_name
from hoptrace.stores.graph.store import Limits
from hoptrace.text.names import name_key
from hoptrace.tools.cypher.forms import form_of
from hoptrace.tools.cypher.titles import title_properties

SAMPLED = 40
LOOKED_AT = 1000  # values of a property, from which its samples and its form are taken
MOST_LISTED = 30  # a property with no more values is known by all of them
INDEX_FORMAT = 4
RELATIONS_SHOWN = 25
LONGEST_ANCHOR = 300  # characters
LONGEST_LIST = 64  # a longer list of numbers is an embedding, which must never enter a prompt
WHOLE_GRAPH = Limits.of_a_scan(seconds=600, rows=20_000_000)
# Of our own facts: they say where a fact came from, and are no part of what it says.
BOOKKEEPING = frozenset(
    {"id", "passages", "confidence", "subject_role", "object_role", "valid_from", "valid_to"}
)
OWN_LABELS = ("Entity", "Attribute")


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
            if self._index.version() != self._index_version():
                with self._building:  # another process may have built it while this one waited
                    if self._index.version() != (version := self._index_version()):
                        self._index.replace(version, self._entries(self.shape()))
            return self._index

    def remake_anchor_index(self) -> None:
        """Waits for any process that is building one, whose draft would otherwise be deleted under it."""
        with self._learning, self._building:
            if self._index.expire():
                self.anchor_index()

    def title_of(self, label: str, node: str) -> str:
        """Cypher for what to call the node `node`."""
        found = self.shape().label(label)
        if found.title and found.title_end:
            first, last = (
                f"coalesce({node}.{name_in_cypher(n)}, '')" for n in (found.title, found.title_end)
            )
            return f"trim({first} + ' ' + {last})"
        return f"{node}.{name_in_cypher(found.title)}" if found.title else self.dialect.key.format(node)

    def _index_version(self) -> str:
        return f"{INDEX_FORMAT} {self._graph.version()}"

    def _learn_label(self, label: Label) -> Label:
        match = f"MATCH (x:{name_in_cypher(label.name)})"
        count, properties = self._sampled(match, label)
        title, end = label.title, None
        if not title:
            is_sampled = label.count > SAMPLED and any(item.name == "id" for item in properties)
            title, end = title_properties(self._recounted(match, properties) if is_sampled else properties)
        return replace(label, count=count, properties=properties, title=title, title_end=end)

    def _recounted(self, match: str, properties: tuple[Property, ...]) -> list[Property]:
        """The texts, counted over the same nodes. Samples alone hide that a property is rare."""
        texts = []
        for item in (item for item in properties if item.type == "STRING"):
            value = f"x.{name_in_cypher(item.name)}"
            counts = f"count({value}) AS filled, count(DISTINCT {value}) AS different"
            [row] = self.query(f"{match} WITH x LIMIT {LOOKED_AT} RETURN {counts}", limits=WHOLE_GRAPH).rows
            texts.append(replace(item, filled=row["filled"], distinct=row["different"]))
        return texts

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
        learned = (self._learn_property(match, item) for item in (part.properties if count else ()))
        return count, tuple(item for item in learned if item)

    def _learn_property(self, match: str, item: Property) -> Property | None:
        """One that brings its samples is not read, since that could scan a user's whole database."""
        value, is_text = f"x.{name_in_cypher(item.name)}", item.type == "STRING"

        def read(returned: str) -> list[Row]:
            return self.query(f"{match} WHERE {value} IS NOT NULL RETURN {returned}", limits=WHOLE_GRAPH).rows

        most = LOOKED_AT if is_text else SAMPLED
        found = item.samples or [row["value"] for row in read(f"{value} AS value LIMIT {most}")]
        values = [value for value in found if value not in ("", [])]
        if not values or any(map(is_embedding, values)):
            return None
        by_text = {str(value): value for value in values}
        filled, distinct, is_listed = len(values), len(by_text), False
        if is_text and not item.samples:
            if len(found) == most:
                [counts] = read(f"count(*) AS filled, count(DISTINCT {value}) AS different")
                filled, distinct = counts["filled"], counts["different"]
            if (is_listed := distinct <= MOST_LISTED) and distinct > len(by_text):
                by_text = {
                    row["value"]: row["value"] for row in read(f"DISTINCT {value} AS value") if row["value"]
                }
        texts = sorted(by_text)
        samples = tuple(by_text[text] for text in texts[:: -(-len(texts) // SAMPLED)])
        form = form_of(texts) if is_text and item.name not in BOOKKEEPING else None
        return Property(item.name, item.type, samples, filled, distinct, is_listed, form)

    def _entries(self, shape: Shape) -> Iterator[Entry]:
        open_targets = {s.target for s in shape.signatures if s.named_by and s.named_by[0] == "target"}
        for label in shape.labels:
            title = self.title_of(label.name, "x")
            columns = f"{self.dialect.key.format('x')} AS key, {title} AS title"
            match = f"MATCH (x:{'&!'.join(map(name_in_cypher, (label.name, *label.filed_under)))})"
            for name in [*_indexed(label.properties), *(["id"] if _has_telling_id(label) else [])]:
                if label.name not in open_targets or name == label.title:
                    yield from self._values(match, label.name, name, columns)
            if label.title_end:
                yield from self._values(
                    match, label.name, f"{label.title} + {label.title_end}", columns, title
                )
        for signature in shape.signatures:
            for name in () if signature.named_by else _indexed(signature.properties):
                columns = "DISTINCT NULL AS key, '' AS title"
                yield from self._values(_match(signature), signature.type, name, columns)

    def _values(self, match: str, label: str, name: str, columns: str, value: str = "") -> Iterator[Entry]:
        value = value or f"x.{name_in_cypher(name)}"
        cypher = f"{match} WHERE {value} IS NOT NULL RETURN {columns}, {value} AS value"
        found = self.query(cypher, limits=WHOLE_GRAPH)
        if found.capped:
            raise WorkspaceError(f"{label}.{name} has over {WHOLE_GRAPH.rows:,} values: too many to index.")
        for row in found.rows:
            title = row["title"] if isinstance(row["title"], str) else ""
            for text in row["value"] if isinstance(row["value"], list) else [row["value"]]:
                text = str(text) if isinstance(text, int) else text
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


def _indexed(properties: tuple[Property, ...]) -> list[str]:
    return [
        p.name for p in properties if p.type.startswith(("STRING", "INT64")) and p.name not in BOOKKEEPING
    ]


def _has_telling_id(label: Label) -> bool:
    """A name or a code, which a question may give. A row number is neither."""
    ids = [value for item in label.properties if item.name == "id" for value in item.samples]
    is_ours = label.name in OWN_LABELS and label.title != "id"
    return not is_ours and not all(str(value).isdigit() for value in ids)
