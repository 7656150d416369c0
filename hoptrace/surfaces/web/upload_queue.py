"""A tenant's uploads. They run one at a time, whether or not a page is watching."""

import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace

from fastapi import HTTPException

from hoptrace.domain.errors import HoptraceError
from hoptrace.surfaces.web.upload_job import UploadJob, UploadState

MOST_OPEN = 20
MOST_FINISHED = 20
FULL_UPLOADS = 5  # the open ones together may be this many times the largest
GONE = "That upload is no longer there."


class UploadQueue:
    def __init__(self, pool: Executor, upload_bytes: int) -> None:
        self._pool, self._most_bytes = pool, upload_bytes * FULL_UPLOADS
        self._jobs: dict[str, UploadJob] = {}
        self._running: UploadJob | None = None
        self._guard = threading.Lock()

    def states(self) -> list[UploadState]:
        with self._guard:
            return [job.state for job in self._jobs.values()]

    def add(self, job: UploadJob) -> UploadState:
        with self._guard:
            held = [other for other in self._jobs.values() if other.state.stage != "done"]
            if len(held) >= MOST_OPEN or sum(other.size for other in (job, *held)) > self._most_bytes:
                job.release()
                message = "Too many uploads are waiting. Let them finish, or cancel some."
                raise HTTPException(429, message, {"Retry-After": "5"})
            self._jobs[job.state.id] = job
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
            if (job := self._jobs.get(id)) is None:
                raise HTTPException(404, GONE)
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
            self._forget_oldest()
            self._start_next()

    def _forget_oldest(self) -> None:
        """Those with no failure go first."""
        reports = {id: job.state.report for id, job in self._jobs.items() if job.state.report}
        for id in sorted(reports, key=lambda id: bool(reports[id].failures))[:-MOST_FINISHED]:
            del self._jobs[id]
