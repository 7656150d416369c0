"""What is learned of the graph near a question, and the plans that are made from it."""

from dataclasses import dataclass, field
from typing import Literal

from hoptrace.domain.graph import Json, Row

Route = Literal["entity", "triple", "path"]
AnswerType = Literal["entity", "list", "count", "comparison", "yes or no", "date"]


@dataclass(frozen=True, slots=True)
class Turn:
    """An earlier question of the thread, as it was understood, and its answer."""

    question: str
    answer: str  # the short one, where there is one
    text: str  # the whole answer, without its sources


@dataclass(frozen=True, slots=True)
class Anchor:
    """A value in the graph that a phrase of the question names."""

    phrase: str
    label: str  # or the type of a relationship, where `key` is None
    property: str
    value: str  # as stored
    key: str | None  # of the node
    title: str
    score: float = 0.0
    has_namesakes: bool = False


@dataclass(frozen=True, slots=True)
class Link:
    """One hop along a relation, or along a group of its paraphrases."""

    signature: int  # its place in the graph's Shape
    forward: bool
    relations: tuple[str, ...]
    name: str  # as the interface shows it: "directed>" or "<directed"
    either_way: bool = False

    def undoes(self, other: "Link") -> bool:
        same = self.signature == other.signature and not set(self.relations).isdisjoint(other.relations)
        return same and (self.forward != other.forward or self.either_way or other.either_way)


@dataclass(frozen=True, slots=True)
class Branch:
    """A path that was seen to exist from an anchor."""

    links: tuple[Link, ...]
    count: int  # edges in its last hop, from the nodes that were sampled
    examples: tuple[str, ...]
    similarity: float  # to the question


@dataclass(frozen=True, slots=True)
class Reach:
    anchor: Anchor
    properties: Row = field(default_factory=dict)
    branches: tuple[Branch, ...] = ()


@dataclass(frozen=True, slots=True)
class Interface:
    """The relations, signatures and paths seen near a question's anchors."""

    reaches: tuple[Reach, ...] = ()
    text: str = ""  # all of it, with the graph's shape, as a model is shown it


@dataclass(frozen=True, slots=True)
class Subplan:
    """Plain hops from an anchor, which need no model to compile. Then, perhaps, hops given in words."""

    anchor: Anchor | None
    links: tuple[Link, ...] = ()
    goals: tuple[str, ...] = ()
    answer_type: AnswerType = "entity"
    label: str | None = None  # where it starts when it has no anchor
    property: str | None = None  # read from the nodes that the links reach
    destination: Anchor | None = None  # the links must end here
    query: "Query | None" = None  # the whole of it, as the planner wrote it

    def hop_count(self) -> int:
        return len(self.links) + (len(self.goals) or int(self.has_closing_hop()))

    def has_closing_hop(self) -> bool:
        return bool(self.property) or self.answer_type == "count" or not self.links


@dataclass(frozen=True, slots=True)
class Query:
    cypher: str
    parameters: dict[str, Json] = field(default_factory=dict)
    description: str = ""
    answer_column: str | None = None  # the first, unless it is named
    is_written: bool = False  # by a model, and not compiled
