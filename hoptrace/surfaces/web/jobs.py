"""Slow work runs on a bounded pool of threads, reports its steps, and stops when its client leaves."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from typing import Generic, TypeVar

from fastapi import Request
from pydantic_core import to_json
from starlette.responses import StreamingResponse

from hoptrace.domain.errors import HoptraceError
from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.models.budget import Cancelled, metered, raise_if_cancelled
from hoptrace.surfaces.web.problems import message_for, problem_json, status_of

_Result = TypeVar("_Result")

# Proxies close a stream that stays silent.
KEEP_ALIVE_SECONDS = 15
_EVENT = {
    "type": "object",
    "properties": {"event": {"type": "string"}, "data": {"type": "string"}},
    "required": ["data"],
}
EVENT_STREAM = {"content": {"text/event-stream": {"schema": _EVENT}}}


class Job(Generic[_Result]):
    """Start it only once the request's body has been read."""

    def __init__(self, request: Request, pool: Executor, work: Callable[[OnProgress], _Result]) -> None:
        self._request = request
        self._loop = asyncio.get_running_loop()
        self._stop = threading.Event()
        self._steps: asyncio.Queue[Progress | None] = asyncio.Queue()
        self._future = self._loop.run_in_executor(pool, self._run, work)
        self._watching = asyncio.create_task(self._watch(request))
        self._future.add_done_callback(self._finished)

    async def result(self) -> _Result:
        while await self._steps.get():
            pass
        return self._outcome()

    async def stream(
        self, step: Callable[[Progress], str], ending: Callable[[_Result], str], error_event: str = "error"
    ) -> StreamingResponse:
        """A failure before the first step is an HTTP error. A later one is the stream's last event."""
        first = await self._steps.get()
        if first is None:
            self._outcome()

        async def events() -> AsyncIterator[str]:
            progress = first
            while progress:
                yield step(progress)
                coming = asyncio.ensure_future(self._steps.get())
                while not (await asyncio.wait([coming], timeout=KEEP_ALIVE_SECONDS))[0]:
                    yield ": waiting\n\n"
                progress = coming.result()
            try:
                yield ending(self._outcome())
            except HoptraceError as error:
                yield event(error_event, problem_json(status_of(error), message_for(self._request, error)))
            except Exception:
                logging.getLogger(__name__).exception("A streamed request failed.")
                yield event(error_event, problem_json(500, "The server failed. Its log has the cause."))

        return StreamingResponse(
            events(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
        )

    async def stream_steps(self, last_event: str) -> StreamingResponse:
        return await self.stream(
            lambda progress: event("step", to_json(progress).decode()),
            lambda result: event(last_event, to_json(result).decode()),
        )

    def _run(self, work: Callable[[OnProgress], _Result]) -> _Result:
        def on_progress(progress: Progress) -> None:
            raise_if_cancelled()  # so that work with no model call stops too
            self._loop.call_soon_threadsafe(self._steps.put_nowait, progress)

        with metered(stop=self._stop):
            return work(on_progress)

    async def _watch(self, request: Request) -> None:
        try:
            while (await request.receive())["type"] != "http.disconnect":
                pass
        finally:  # also when the server shuts down
            self._stop.set()
            self._future.cancel()

    def _finished(self, _: object) -> None:
        self._watching.cancel()
        self._steps.put_nowait(None)

    def _outcome(self) -> _Result:
        if self._future.cancelled():
            raise Cancelled("The client left.")
        return self._future.result()


def event(name: str, data: str) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {data}\n\n"
