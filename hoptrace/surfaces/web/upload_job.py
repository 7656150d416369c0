"""One batch of files on its way in: they are read, given their places, and indexed."""

import shutil
import threading
from collections.abc import Mapping, Sequence
from contextvars import Context
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Any, Literal
from uuid import uuid4

from fastapi import UploadFile

from hoptrace.api import Workspace, views
from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.errors import ASK_THE_OPERATOR, UsageError, WorkspaceError
from hoptrace.domain.reports import Estimate, IndexReport, OnProgress, Progress
from hoptrace.models.budget import Cancelled, metered, raise_if_cancelled
from hoptrace.operations.views import Upload, upload_path


@dataclass(frozen=True, slots=True)
class Clash:
    file: int  # its place in the batch
    path: str
    namesakes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class UploadState:
    id: str
    files: int
    name: str  # of the first
    stage: Literal["queued", "working", "namesakes", "estimate", "failed", "done"] = "queued"
    progress: Progress | None = None
    clashes: tuple[Clash, ...] = ()
    estimate: Estimate | None = None
    report: IndexReport | None = None
    renamed: tuple[tuple[str, str], ...] = ()  # each file that went in under another path, with that path
    error: str = ""
    stopped: bool = False  # it was cancelled; `report` says what could not be undone


class UploadJob:
    """`replaces` is the id of the document whose place its one file takes."""

    def __init__(
        self, workspace: Workspace, files: Sequence[UploadFile], replaces: str | None = None
    ) -> None:
        self._workspace, self._views, self._replaces = workspace, views(workspace), replaces
        # It has no name, so not even a kill leaves it behind.
        self._spool = TemporaryFile()  # noqa: SIM115 (it outlives the request)
        self._files: list[tuple[str, int, int]] = []
        try:
            for file in files:
                start = self._spool.tell()
                shutil.copyfileobj(file.file, self._spool)
                self._files.append((upload_path(file.filename or ""), start, self._spool.tell() - start))
        except OSError as error:
            raise WorkspaceError(f"Cannot hold the upload: {error.strerror}.") from error
        self.size = self._spool.tell()
        self._read: list[Upload] = []
        self._choices: dict[int, str | None] = {}
        self._may_spend = False
        self._gone_in = IndexReport()  # of a run that did not end
        self.stop = threading.Event()
        self.state = UploadState(uuid4().hex, len(files), self._files[0][0])

    def run(self, may_replace: bool, on_progress: OnProgress) -> IndexReport:
        """For a program: to the end, with no question."""
        with self._spool:
            self._read_files(on_progress)
            namesakes = self._views.namesakes()
            return self._index([namesakes.at_its_path(own, may_replace) for own in self._read], on_progress)

    def answer(self, choices: Mapping[int, str | None]) -> None:
        """`choices` gives the namesake that each file replaces, or None to keep both."""
        for clash in self.state.clashes:
            if choices.get(clash.file, "") not in (None, *clash.namesakes):
                raise UsageError(f"Choose whether {clash.path} replaces one of its namesakes.")
        self._choices |= {clash.file: choices[clash.file] for clash in self.state.clashes}
        self._may_spend = self._may_spend or self.state.stage == "estimate"
        self.state = replace(self.state, stage="queued", clashes=(), error="")

    def advance(self) -> UploadState:
        """For the page: stops to ask before it replaces a document, and before it spends.

        Namesakes are found anew each time, since other batches may have gone in.
        """
        with metered(stop=self.stop):
            self._read_files(self._step)
            placed, clashes = self._placed()
            if clashes:
                return replace(self.state, stage="namesakes", clashes=tuple(clashes))
            if not self._may_spend and (estimate := self._estimate(placed)) and estimate.calls:
                return replace(self.state, stage="estimate", estimate=estimate)
            self._step(Progress("split"))
            report = self._index(placed, self._step)
        moves = zip(self._read, placed, strict=True)
        renamed = tuple((old.path, new.path) for old, new in moves if new.path not in (old.path, ""))
        report = replace(report, failures=tuple(map(_for_the_page, report.failures)))
        return replace(self.state, stage="done", report=report, renamed=renamed)

    def cut_short(self, error: str) -> UploadState:
        """It says what went in all the same."""
        if self.stop.is_set():
            return replace(self.state, stage="done", report=self._gone_in, stopped=True)
        count = self._gone_in.added + self._gone_in.changed
        went_in = (
            f"The text of {count:,} of its documents went in, but is not wholly indexed."
            if count
            else "Nothing went in."
        )
        return replace(self.state, stage="failed", error=f"{error} {went_in}")

    def release(self) -> None:
        self._spool.close()
        self._read, self.size = [], 0

    def _read_files(self, on_progress: OnProgress) -> None:
        for at in range(len(self._read), len(self._files)):
            on_progress(Progress("read", at, len(self._files), self._files[at][0]))
            self._read.append(self._views.read_upload(self._files[at][0], self._content(at)))

    def _placed(self) -> tuple[list[Upload], list[Clash]]:
        namesakes = self._views.namesakes()
        if self._replaces is not None:
            if (row := self._views.listing(self._replaces)) is None:
                raise UsageError("The document that it was to replace has been removed.")
            return [namesakes.for_row(self._read[0], row)], []
        # Found before any is placed, so that each file is asked about.
        found = [namesakes.of(upload) for upload in self._read]
        placed, clashes = [], []
        for at, (upload, others) in enumerate(zip(self._read, found, strict=True)):
            if not upload.documents:
                placed.append(upload)
            elif file := self._choices.get(at) or namesakes.copy_of(upload):
                placed.append(namesakes.in_place_of(upload, file))
            elif others and at not in self._choices:
                clashes.append(Clash(at, upload.path, tuple(others)))
            else:
                placed.append(namesakes.beside(upload))
        return placed, clashes

    def _estimate(self, uploads: Sequence[Upload]) -> Estimate | None:
        documents = [document for upload in uploads for document in upload.documents]
        if not documents:
            return None
        self._step(Progress("estimate"))
        given: Any = [*documents, *self._views.left_waiting(documents)]
        return self._workspace.estimate(given)

    def _index(self, placed: Sequence[Upload], on_progress: OnProgress) -> IndexReport:
        """Each replaces all that the file of its path held before."""
        documents: dict[str, Document] = {}
        failures: list[Failure] = []
        whole = set()
        for at, upload in enumerate(placed):
            known = len(failures)
            failures += upload.failures
            for document in upload.keeping(self._content(at)).documents:
                if first := documents.get(document.id):
                    reason = f"the id {document.id!r} is already used by {first.source}."
                    failures.append(Failure(upload.path, reason))
                else:
                    documents[document.id] = document
            if upload.path and upload.documents and len(failures) == known:
                whole.add(upload.path)
        if not documents:
            return IndexReport(failures=tuple(failures))
        given: Any = list(documents.values())
        former = {row.id for row in self._workspace.documents()} & documents.keys()
        new = [document for document in documents.values() if not self._views.is_indexed(document)]
        try:
            report = self._workspace.index(given, on_progress=on_progress)
        except BaseException as error:
            # Else the next upload would finish it, unasked. A replaced text cannot come back.
            to_keep = former if isinstance(error, Cancelled) else documents.keys()
            unstopped = Context()  # it has no stop signal
            kept = unstopped.run(self._views.take_back, [own.id for own in new], to_keep)
            self._views.mark_replaced(former & kept)
            self._gone_in = IndexReport(added=len(kept - former), changed=len(kept & former))
            raise
        gone = [
            old.id for old in self._workspace.documents() if old.source in whole and old.id not in documents
        ]
        if new or gone:
            self._views.mark_replaced(
                [*(own.id for own in new), *(id for id, own in documents.items() if own.source in whole)],
                whole,
            )
        if gone:  # records that a file held when it was last sent
            self._workspace.remove(gone)
        return replace(report, removed=len(gone), failures=(*failures, *report.failures))

    def _content(self, at: int) -> bytes:
        _, start, size = self._files[at]
        self._spool.seek(start)
        return self._spool.read(size)

    def _step(self, progress: Progress) -> None:
        raise_if_cancelled()
        self.state = replace(self.state, progress=progress)


def _for_the_page(failure: Failure) -> Failure:
    ending = ASK_THE_OPERATOR if failure.way_out else ""
    return Failure(failure.source, failure.reason.removesuffix(failure.way_out) + ending)
