"""Cypher for plain hops. Values are always parameters, and names are always escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.domain.graph import Json, Signature
from hoptrace.domain.plans import Anchor, Link, Query, Subplan
from hoptrace.tools.cypher.anchors import means_every_holder
from hoptrace.tools.cypher.similarity import spoken
from hoptrace.tools.cypher.source import BOOKKEEPING, GraphSource, name_in_cypher


@dataclass(frozen=True)
class Edge:
    """One relationship of a pattern, from the node `near` to the node `far`."""

    signature: Signature
    forward: bool
    near: str = "a"
    edge: str = "r"
    far: str = "b"
    either_way: bool = False

    @property
    def near_label(self) -> str:
        return self.signature.source if self.forward else self.signature.target

    @property
    def far_label(self) -> str:
        return self.signature.target if self.forward else self.signature.source

    @property
    def pattern(self) -> str:
        edge = f"-[{self.edge}:{name_in_cypher(self.signature.type)}]-"
        near, far = name_in_cypher(self.near_label), name_in_cypher(self.far_label)
        arrow = edge if self.either_way else f"{edge}>" if self.forward else f"<{edge}"
        return f"({self.near}:{near}){arrow}({self.far}:{far})"

    @property
    def fact(self) -> str:
        """The variable that holds the fact's own properties."""
        on_target = self.signature.named_by and self.signature.named_by[0] == "target"
        return (self.far if self.forward else self.near) if on_target else self.edge

    @property
    def relation(self) -> str | None:
        return f"{self.fact}.{self.signature.named_by[1]}" if self.signature.named_by else None

    def valid_on(self, as_of: str | None) -> list[str]:
        """Conditions on `$as_of`. ISO dates of any precision compare as text."""
        return held_on(self.fact, "$as_of") if as_of and self.signature.has_provenance else []


def held_on(fact: str, day: str) -> list[str]:
    starts = (
        f"({fact}.{start} IS NULL OR {fact}.{start} <= {day})" for start in ("valid_from", "known_from")
    )
    return [*starts, f"({fact}.valid_to IS NULL OR {fact}.valid_to > {day})"]


def where(conditions: Sequence[str]) -> str:
    return f" WHERE {' AND '.join(conditions)}" if conditions else ""


def used(cypher: str, parameters: dict[str, Json]) -> dict[str, Json]:
    """The embedded engine refuses a parameter that the query does not name."""
    named = set(re.findall(r"\$(\w+)", cypher))
    return {name: value for name, value in parameters.items() if name in named}


@dataclass(frozen=True)
class Compiler:
    """Each hop's query repeats the hops before it, so it runs alone and no row cap cuts its start."""

    source: GraphSource
    as_of: str | None = None

    def hop(self, plan: Subplan, number: int) -> Query:
        """`number` counts from 0. The one after the last link counts, lists or reads a property."""
        lines, parameters, edge = self._path(plan, min(number + 1, len(plan.links)))
        start = self._called(plan.anchor) if plan.anchor else f"every {plan.label}"
        route = "".join(
            (" -{}-" if link.either_way else " -{}->" if link.forward else " <-{}-").format(
                spoken(link.relations[0])
            )
            for link in plan.links[: number + 1]
        )
        if edge and number < len(plan.links):
            lines.append(self._return_edges(edge))
            return self._query(lines, parameters, f"{start}{route}", "target")
        node = edge.far if edge else "n0"
        title = self.source.title_of(edge.far_label if edge else self._first_label(plan), node)
        if plan.answer_type == "count" and not plan.property:  # "how many pages" reads a number
            lines.append(f"RETURN count(DISTINCT {self.source.dialect.key.format(node)}) AS total")
            return self._query(lines, parameters, f"count {start}{route}", "total")
        value = f"{node}.{name_in_cypher(plan.property)}" if plan.property else title
        lines.append(f"WITH DISTINCT {node} WHERE {value} IS NOT NULL")
        lines.append(f"RETURN {title} AS name, {value} AS value ORDER BY name, value")
        return self._query(lines, parameters, f"{plan.property or 'name'} of {start}{route}", "value")

    def properties_of(self, anchor: Anchor) -> Query | None:
        """None for a node that has only a name."""
        label = self.source.shape().label(anchor.label)
        names = [name_in_cypher(item.name) for item in label.properties if item.name not in BOOKKEEPING]
        if len(names) < 2 or (anchor.has_namesakes and self._is_shared(anchor)):
            return None
        parameters: dict[str, Json] = {}
        match = f"MATCH (n:{name_in_cypher(label.name)}){where(self._at(anchor, 'n', 'anchor', parameters))}"
        returned = ", ".join(f"n.{name} AS {name}" for name in names)
        return self._query([match, f"RETURN {returned}"], parameters, f"properties of {anchor.title}", "")

    def edges_of(self, keys: Sequence[str], link: Link, most: int, description: str) -> Query:
        """The facts of one relation at some nodes, each row reading along its arrow."""
        edge = Edge(self.source.shape().signatures[link.signature], link.forward)
        stored = edge if link.forward else Edge(edge.signature, True, near=edge.far, far=edge.near)
        conditions = [f"{self.source.dialect.key.format('a')} IN $nodes", *edge.valid_on(self.as_of)]
        conditions += [f"{edge.relation} IN $relations"] if edge.relation else []
        lines = [f"MATCH {edge.pattern}{where(conditions)}", f"{self._return_edges(stored)} LIMIT {most}"]
        return self._query(
            lines, {"nodes": sorted(keys), "relations": list(link.relations)}, description, "target"
        )

    def _path(self, plan: Subplan, length: int) -> tuple[list[str], dict[str, Json], Edge | None]:
        parameters: dict[str, Json] = {}
        start = self._at(plan.anchor, "n0", "anchor", parameters) if plan.anchor else []
        if not length:
            return [f"MATCH (n0:{name_in_cypher(self._first_label(plan))}){where(start)}"], parameters, None
        lines, key = [], self.source.dialect.key.format
        for at, link in enumerate(plan.links[:length], start=1):
            edge = Edge(
                self.source.shape().signatures[link.signature],
                link.forward,
                f"n{at - 1}",
                f"r{at}",
                f"n{at}",
                link.either_way,
            )
            conditions = [*(start if at == 1 else []), *edge.valid_on(self.as_of)]
            if edge.relation:
                conditions.append(f"{edge.relation} IN $relation{at}")
                parameters[f"relation{at}"] = list(link.relations)
            if at > 1 and link.undoes(plan.links[at - 2]):
                conditions.append(f"{key(edge.far)} <> {key(f'n{at - 2}')}")
            if plan.destination and at == len(plan.links):
                conditions += self._at(plan.destination, edge.far, "destination", parameters)
            if at > 1:
                kept = f"n{at - 2}, " if link.undoes(plan.links[at - 2]) else ""
                lines.append(f"WITH DISTINCT {kept}{edge.near}")
            lines.append(f"MATCH {edge.pattern}{where(conditions)}")
        return lines, parameters, edge

    def _at(self, anchor: Anchor, node: str, name: str, parameters: dict[str, Json]) -> list[str]:
        if self._is_shared(anchor):
            parameters[name] = anchor.value
            return [f"{node}.{name_in_cypher(anchor.property)} = ${name}"]
        conditions = []
        if anchor.title and self.source.shape().label(anchor.label).title:
            conditions.append(f"{self.source.title_of(anchor.label, node)} = ${name}")
        if anchor.has_namesakes or not conditions or anchor.value != anchor.title:
            conditions.append(f"{self.source.dialect.key.format(node)} = ${name}_key")
        parameters |= {name: anchor.title, f"{name}_key": anchor.key}
        return conditions

    def _is_shared(self, anchor: Anchor) -> bool:
        return means_every_holder(
            self.source.shape(), anchor.label, anchor.property, anchor.value, anchor.title
        )

    def _called(self, anchor: Anchor) -> str:
        is_many = anchor.has_namesakes and self._is_shared(anchor)
        return f"every {anchor.label} with {anchor.property} {anchor.value}" if is_many else anchor.title

    def _return_edges(self, edge: Edge) -> str:
        title = self.source.title_of
        columns = {"source": title(edge.near_label, edge.near)}
        columns |= {"relation": edge.relation} if edge.relation else {}
        columns["target"] = title(edge.far_label, edge.far)
        order = ", ".join(columns)
        held = {p.name for p in edge.signature.properties}
        if edge.signature.has_provenance:
            held |= {p.name for p in self.source.shape().label(edge.signature.target).properties}
            columns |= {n: f"{edge.fact}.{n}" for n in ("valid_from", "valid_to", "passages") if n in held}
            columns["known_from"] = f"{edge.fact}.known_from"
            if self.as_of:  # an end that is still to come on that day is not yet known
                columns.pop("valid_to", None)
        else:
            columns |= {
                name: f"{edge.edge}.{name}" for name in map(name_in_cypher, sorted(held - columns.keys()))
            }
        returned = ", ".join(f"{value} AS {alias}" for alias, value in columns.items())
        return f"RETURN DISTINCT {returned} ORDER BY {order}"

    def _first_label(self, plan: Subplan) -> str:
        return plan.anchor.label if plan.anchor else plan.label or ""

    def _query(
        self, lines: Sequence[str], parameters: dict[str, Json], description: str, answer: str
    ) -> Query:
        cypher = "\n".join(lines)
        return Query(cypher, used(cypher, parameters | {"as_of": self.as_of}), description, answer)
