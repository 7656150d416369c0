"""Slow work for a caller on an event loop."""

import threading
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from hoptrace.models.budget import metered

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def awaitable(work: Callable[_Arguments, _Result]) -> Callable[_Arguments, Coroutine[Any, Any, _Result]]:
    """Runs `work` on a thread. Cancelling the task stops its model calls."""

    @wraps(work)
    async def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        import asyncio

        stop = threading.Event()

        def stoppable() -> _Result:
            with metered(stop=stop):
                return work(*args, **kwargs)

        try:
            return await asyncio.to_thread(stoppable)
        finally:
            stop.set()

    return run
