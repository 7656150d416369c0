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


def metered_node(step: Callable[..., Update], *parts: object) -> Callable[..., Update]:
    """Puts what `step` spent in the state, so that it is counted however the graph is called."""

    def node(state: Any) -> Update:
        raise_if_cancelled()
        with metered() as meter:
            update = step(*parts, state)
        return update | {"usage": meter.usage}

    return node
