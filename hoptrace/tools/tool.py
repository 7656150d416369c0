"""What every tool is. Prompts, reply schemas and the graph's nodes are made from a list of them."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from hoptrace.domain.graph import Json
from hoptrace.domain.moves import Move, Observation
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.library import Library

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph


class Tool(ABC):
    name: str
    description: str  # when to use it
    Arguments: type[BaseModel]
    most_uses: int | None = None  # for one question
    stores: bool = False  # what other tools can read, so the other moves of its pass wait for it

    @property
    def subgraph(self) -> "CompiledStateGraph[Any, Any, Any, Any] | None":
        """The graph that `run` invokes, so that Studio can show it."""
        return None

    def is_open(self, library: Library) -> bool:
        return library.ledger.documents.any()

    def hint(self, library: Library, evidence: Evidence) -> str:
        """What an agent needs to know of this workspace to use it, such as the names of tables."""
        return ""

    @abstractmethod
    def run(self, arguments: Any, library: Library, room: int) -> Observation:
        """`room` is the most tokens that a prompt could show of it. It may raise WrongMove or UsageError."""

    @classmethod
    def move(cls, **arguments: Json) -> Move:
        return Move(cls.name, {name: value for name, value in arguments.items() if value})
