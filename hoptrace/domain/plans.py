"""How a question is taken apart, and what is learned of the graph on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from hoptrace.domain.filters import Filter
from hoptrace.domain.graph import Json, Row

Route = Literal["entity", "triple", "community", "path"]
AnswerType = Literal["entity", "list", "count", "comparison", "yes or no", "date"]
MoveKind = Literal["lookup", "search", "read", "sweep", "query", "calculate", "survey"]
Wanted = Literal["person", "place", "date", "count", "yes or no", "explanation", "thing"]


@dataclass(frozen=True, slots=True)
class Turn:
    """An earlier question of the thread, as it was understood, and its answer."""

    question: str
    answer: str


@dataclass(frozen=True, slots=True)
class TwoOptions:
    """Two things that a question chooses between, compares, or makes one claim of."""

    kind: Literal["either", "both", "date", "amount"]
    names: tuple[str, str]
    asked: str  # of each. For a date or an amount it is a question, with "{}" for the name
    wants_greater: bool = False


@dataclass(frozen=True, slots=True)
class Intent:
    """What the decomposer read in a question, so that no later agent reads it again."""

    wanted: Wanted = "thing"
    names: tuple[str, ...] = ()
    is_overview: bool = False  # it is about the collection as a whole
    term: str | None = None  # it asks what this means
    options: TwoOptions | None = None
    unresolved: str | None = None  # a pronoun that nothing explains


@dataclass(frozen=True, slots=True)
class Move:
    """One thing that an agent asks for. `lookup` is a search, and then a query where there is a graph."""

    number: int  # from 1; "#2" in a text stands for the answer to move 2
    text: str  # a question, words to search for, a section's heading, or an expression
    route: Route = "triple"  # how it first enters a graph of facts
    needs: tuple[int, ...] = ()
    intent: Intent = Intent()
    kind: MoveKind = "lookup"
    documents: tuple[str, ...] = ()  # their names; none means all
    by: Literal["words", "meaning", "both"] = "both"
    around: str | None = None  # the id of a passage
    earlier: tuple[str, ...] = ()  # the questions that it follows up

    def __str__(self) -> str:
        manner = f" by {self.by}" if self.by != "both" else " around a passage" if self.around else ""
        within = f" in {', '.join(self.documents)}" if self.documents else ""
        kind = "search" if self.kind == "lookup" else self.kind
        return f"{kind}{manner}{self.text and f' “{self.text}”'}{within}"


@dataclass(frozen=True, slots=True)
class Decomposition:
    question: str  # standing alone, with no pronoun that needs the thread
    moves: tuple[Move, ...]  # none for a greeting
    intent: Intent = Intent()


@dataclass(frozen=True, slots=True)
class Briefing:
    """A question, with the working memory of the passes so far."""

    question: Move
    mode: Literal["reject", "open"] = "reject"
    history: Sequence[Turn] = ()
    filter: Filter | None = None
    as_of: str | None = None
    may_move: bool = False
    tried: Sequence[str] = ()
    standing: Sequence[str] = ()
    fallen: Sequence[str] = ()
    instructions: str = ""  # the user's, on tone, language or form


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
