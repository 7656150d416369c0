"""What the nodes of the ask graph share: the count of their chat calls."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from hoptrace.models.budget import metered, raise_if_cancelled
from hoptrace.stores.ledger.replies import asked_at

Update = dict[str, Any]


def counted(step: Callable[[Any], Update]) -> Callable[..., Update]:
    """What `step` spent goes in the state, so that every caller counts it."""

    def node(state: Any) -> Update:
        raise_if_cancelled()
        with metered() as meter, asked_at(state["removals"]) if "removals" in state else nullcontext():
            update = step(state)
        return update | {"usage": meter.usage}

    return node
