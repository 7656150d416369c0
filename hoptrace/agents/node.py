"""What the nodes of the ask graph share: the count of their chat calls."""

from collections.abc import Callable
from typing import Any

from hoptrace.models.budget import metered, raise_if_cancelled

Update = dict[str, Any]


def counted(step: Callable[[Any], Update]) -> Callable[..., Update]:
    """What `step` spent goes in the state, so that every caller counts it."""

    def node(state: Any) -> Update:
        raise_if_cancelled()
        with metered() as meter:
            update = step(state)
        return update | {"usage": meter.usage}

    return node
