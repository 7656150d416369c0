"""The protocol for an agent of the user's own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Role = Literal[
    "extractor",
    "schema_expander",
    "deduplicator",
    "summarizer",
    "decomposer",
    "explorer",
    "planner",
    "cypher_generator",
    "repair",
    "sweeper",
    "answerer",
    "verifier",
    "judge",
]


@dataclass(frozen=True)
class AgentRequest:
    role: Role
    instructions: str  # what to do
    material: str  # what to do it on: the question, passages or rows
    reply_schema: dict[str, Any]  # JSON Schema
    ask_model: Callable[[], dict[str, Any]]  # the reply of the workspace's chat model


class Agent(Protocol):
    def __call__(self, request: AgentRequest, /) -> Mapping[str, Any]:
        """A reply that fits `request.reply_schema`. It may be called from several threads at once."""
