"""Bounds a reply's whole time and size, where an HTTP client's timeout only bounds each silence."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from contextvars import copy_context
from typing import Any, TypeVar

from hoptrace.models.service_errors import ClassifiedError, Fault, Kind

Reply = TypeVar("Reply")

MOST_REPLY_MEGABYTES = 32  # a streamed token takes about 300 bytes


def in_time(seconds: float, call: Callable[[], Reply]) -> Reply:
    """Raises TimeoutError. It runs on a daemon thread, for a client that cannot be interrupted."""
    reply: Future[Reply] = Future()

    def run() -> None:
        try:
            reply.set_result(call())
        except BaseException as error:
            reply.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return reply.result(seconds)


def bounding_hooks(seconds: float) -> dict[str, list[Callable[[Any], None]]]:
    """`event_hooks` for an httpx client."""

    def bound(response: Any) -> None:
        deadline, pieces = time.monotonic() + seconds, response.iter_bytes

        def bounded(*args: Any, **kwargs: Any) -> Iterator[bytes]:
            size = 0
            with closing(response):
                for piece in pieces(*args, **kwargs):
                    size += len(piece)
                    if size > MOST_REPLY_MEGABYTES * 2**20:
                        raise ClassifiedError(Fault(Kind.FLOOD, f"over {MOST_REPLY_MEGABYTES} MB"))
                    if time.monotonic() > deadline:
                        raise ClassifiedError(Fault(Kind.TIMEOUT, "the reply did not end"))
                    yield piece

        response.iter_bytes = bounded  # every way to read a body goes through it, after decompression

    return {"response": [bound]}
