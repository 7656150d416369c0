"""Puts what a node spent on chat calls in the state, so that it is counted however the graph is called."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from hoptrace.models.budget import metered, raise_if_cancelled

Update = dict[str, Any]
_Node = TypeVar("_Node", bound=Callable[..., Update])


def counted(node: _Node) -> _Node:
    @wraps(node)
    def run(self: object, state: object) -> Update:
        raise_if_cancelled()
        with metered() as meter:
            update = node(self, state)
        return update | {"usage": meter.usage}

    return run  # type: ignore[return-value]
