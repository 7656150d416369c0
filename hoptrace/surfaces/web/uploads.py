"""Indexes files that a client sent."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, BinaryIO

from hoptrace.api import Workspace, views
from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.reports import IndexReport, OnProgress, Progress
from hoptrace.ingest.uploads import Upload, upload_path
from hoptrace.operations.browse.sources import file_name


def index_files(
    workspace: Workspace, files: Sequence[tuple[str, BinaryIO]], on_progress: OnProgress
) -> IndexReport:
    """For programs: a file is known by its bare name, and replaces an earlier upload of that name."""
    uploads = []
    for done, (given, file) in enumerate(files):
        name, content = upload_path(file_name(given)), file.read()
        uploads.append(views(workspace).library.read(name, content).keeping(content))
        on_progress(Progress("read", done + 1, len(files), name))
    return index_uploads(workspace, uploads, on_progress)


def index_uploads(workspace: Workspace, uploads: Sequence[Upload], on_progress: OnProgress) -> IndexReport:
    """Each replaces all that the file of its path held before."""
    documents: dict[str, Document] = {}
    failures: list[Failure] = []
    whole = set()
    for upload in uploads:
        known = len(failures)
        failures += upload.failures
        for document in upload.documents:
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
    report = workspace.index(given, on_progress=on_progress)
    gone = [old.id for old in workspace.documents() if old.source in whole and old.id not in documents]
    if gone:  # records that a file held when it was last sent
        workspace.remove(gone)
    return replace(report, removed=len(gone), failures=(*failures, *report.failures))
