"""What every agent's node shares: which agent runs at this effort, and the count of its chat calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hoptrace.models.budget import metered, raise_if_cancelled
from hoptrace.state.ask import AskState, RetrievalState

Update = dict[str, Any]
_Agent = TypeVar("_Agent", covariant=True)


@dataclass(frozen=True)
class ByEffort(Generic[_Agent]):
    """The agents that fill one role."""

    fast: _Agent
    auto: _Agent
    deep: _Agent

    def at(self, state: AskState | RetrievalState) -> _Agent:
        return {"fast": self.fast, "deep": self.deep}.get(state["effort"] or "", self.auto)


def always(agent: _Agent) -> ByEffort[_Agent]:  # type: ignore[misc]
    return ByEffort(agent, agent, agent)


def agent_node(
    step: Callable[..., Update], role: Callable[[], object], *parts: object
) -> Callable[..., Update]:
    """`role` gives this run's agent. What `step` spent goes in the state, so that every caller counts it."""

    def node(state: Any) -> Update:
        raise_if_cancelled()
        with metered() as meter:
            update = step(role(), *parts, state)
        return update | {"usage": meter.usage}

    return node
