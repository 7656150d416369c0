"""A graph that someone else built, as its files state it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Scalar = str | int | float | bool
PropertyValue = Scalar | tuple[Scalar, ...]


@dataclass(frozen=True, slots=True)
class Triple:
    subject: str
    relation: str
    object: str
    passage: str | None = None  # the id of the document that states it


@dataclass(frozen=True, slots=True)
class Node:
    id: str  # unique among the nodes imported together
    labels: tuple[str, ...]
    properties: Mapping[str, PropertyValue] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Relationship:
    start: str  # a node's id
    type: str
    end: str
    properties: Mapping[str, PropertyValue] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class GraphFile:
    source: str
    triples: tuple[Triple, ...] = ()
    nodes: tuple[Node, ...] = ()
    relationships: tuple[Relationship, ...] = ()
