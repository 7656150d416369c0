"""Bounds a reply's whole time and size, where an HTTP client's timeout only bounds each silence."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from hoptrace.models.service_errors import ClassifiedError, Fault, Kind

MOST_REPLY_MEGABYTES = 32  # a streamed token takes about 300 bytes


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
