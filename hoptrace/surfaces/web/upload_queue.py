"""A tenant's uploads. They run one at a time, whether or not a page is watching."""

import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace

from fastapi import HTTPException
from pydantic import TypeAdapter

from hoptrace.domain.documents import Failure
from hoptrace.domain.errors import HoptraceError, WorkspaceError
from hoptrace.domain.reports import IndexReport
from hoptrace.operations.views import Views
from hoptrace.surfaces.web.upload_job import UploadJob, UploadState

MOST_OPEN = 20
MOST_FINISHED = 20
FULL_UPLOADS = 5  # the open ones together may be this many times the largest
GONE = "That upload is no longer there."
CUT_SHORT = "the server stopped before this upload ended. Add again what is not listed."
_AS_JSON = TypeAdapter(list[UploadState])


class UploadQueue:
    def __init__(self, pool: Executor, upload_bytes: int, memory: Views) -> None:
        self._memory = memory
        self._pool, self._most_bytes = pool, upload_bytes * FULL_UPLOADS
        self._jobs: dict[str, UploadJob] = {}
        self._running: UploadJob | None = None
        self._guard = threading.Lock()

    def states(self) -> list[UploadState]:
        with self._guard:
            return [*self._earlier(), *(job.state for job in self._jobs.values())]

    def add(self, job: UploadJob) -> UploadState:
        with self._guard:
            held = [other for other in self._jobs.values() if other.state.stage != "done"]
            if len(held) >= MOST_OPEN or sum(other.size for other in (job, *held)) > self._most_bytes:
                job.release()
                message = "Too many uploads are waiting. Let them finish, or cancel some."
                raise HTTPException(429, message, {"Retry-After": "5"})
            self._jobs[job.state.id] = job
            self._remember(job.state.id, _as_failure(job.state, CUT_SHORT))
            self._start_next()
            return job.state

    def answer(self, id: str, choices: Mapping[int, str | None]) -> UploadState:
        with self._guard:
            if (job := self._jobs.get(id)) is None:
                raise HTTPException(404, GONE)
            if job.state.stage not in ("namesakes", "estimate", "failed"):
                raise HTTPException(409, "That upload waits for no answer.")
            job.answer(choices)
            self._start_next()
            return job.state

    def dismiss(self, id: str) -> None:
        """One that is running is stopped, and stays listed to say how it ended."""
        with self._guard:
            is_earlier = any(state.id == id for state in self._earlier())
            if (job := self._jobs.get(id)) is None and not is_earlier:
                raise HTTPException(404, GONE)
            self._remember(id, None)
            if job is None:
                return
            job.stop.set()
            if job is not self._running:
                self._jobs.pop(id).release()

    def close(self) -> None:
        with self._guard:
            jobs, self._jobs = self._jobs, {}
            for job in jobs.values():
                job.stop.set()
                if job is not self._running:
                    job.release()

    def _earlier(self) -> list[UploadState]:
        """Those that went wrong before the server last started."""
        return [
            state
            for state in _AS_JSON.validate_json(self._memory.remembered_uploads())
            if state.id not in self._jobs
        ]

    def _remember(self, id: str, state: UploadState | None) -> None:
        """What to show of it after a restart."""
        others = [own for own in _AS_JSON.validate_json(self._memory.remembered_uploads()) if own.id != id]
        with suppress(WorkspaceError):  # a read-only or full disk fails the upload itself, which says so
            kept = [*others, *filter(None, [state])][-(MOST_OPEN + MOST_FINISHED) :]
            self._memory.remember_uploads(_AS_JSON.dump_json(kept).decode())

    def _start_next(self) -> None:
        job = next((job for job in self._jobs.values() if job.state.stage == "queued"), None)
        if job and self._running is None:
            self._running, job.state = job, replace(job.state, stage="working", progress=None)
            self._pool.submit(self._run, job)

    def _run(self, job: UploadJob) -> None:
        try:
            state = job.advance()
        except HoptraceError as error:
            if not job.stop.is_set():  # the page leaves out what only whoever runs the server can use
                logging.getLogger(__name__).warning("An upload failed: %r", str(error))
            state = job.cut_short(error.for_the_page())
        except Exception:
            logging.getLogger(__name__).exception("An upload failed.")
            state = job.cut_short("The server failed. Its log has the cause.")
        with self._guard:
            state = job.cut_short("") if job.stop.is_set() and state.stage != "done" else state
            self._running, job.state = None, replace(state, progress=None)
            if state.stage == "done" or job.stop.is_set():
                job.release()
            if state.id in self._jobs and state.stage in ("done", "failed"):
                ended = _as_failure(state, state.error) if state.error else job.state
                self._remember(state.id, ended if ended.report and ended.report.failures else None)
            self._forget_oldest()
            self._start_next()

    def _forget_oldest(self) -> None:
        """Those with no failure go first."""
        reports = {id: job.state.report for id, job in self._jobs.items() if job.state.report}
        for id in sorted(reports, key=lambda id: bool(reports[id].failures))[:-MOST_FINISHED]:
            del self._jobs[id]
            self._remember(id, None)


def _as_failure(state: UploadState, reason: str) -> UploadState:
    return UploadState(
        state.id, state.files, state.name, "done", report=IndexReport(failures=(Failure(state.name, reason),))
    )
