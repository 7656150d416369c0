"""Indexes files that a client sent. A client's file name becomes an id, never a path on the server."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from hoptrace.api import Workspace
from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.reports import IndexReport, OnProgress, Progress
from hoptrace.ingest.pipeline import read_paths
from hoptrace.operations.browse.sources import file_name

LONGEST_NAME = 200  # bytes; file systems allow 255
_UNSAFE = re.compile('[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')


def index_uploads(
    workspace: Workspace, files: Sequence[tuple[str, BinaryIO]], on_progress: OnProgress
) -> IndexReport:
    """A file with the name of an earlier upload replaces it. The server keeps its text, and no copy of it."""
    documents: dict[str, Document] = {}
    failures: list[Failure] = []
    for done, (given, content) in enumerate(files):
        name = _UNSAFE.sub("_", file_name(given)).strip(" .")
        for item in _read(name, content, workspace.path):
            if isinstance(item, Failure):
                failures.append(item)
            elif first := documents.get(item.id):
                failures.append(Failure(name, f"the id {item.id!r} is already used by {first.source}."))
            else:
                documents[item.id] = item
        on_progress(Progress("read", done + 1, len(files), name))
    if not documents:
        return IndexReport(failures=tuple(failures))
    given_documents: Any = list(documents.values())
    report = workspace.index(given_documents, on_progress=on_progress)
    whole = {item.source for item in documents.values()} - {f.source.split(", line")[0] for f in failures}
    gone = [old.id for old in workspace.documents() if old.source in whole and old.id not in documents]
    if gone:  # records that a file held when it was last sent
        workspace.remove(gone)
    return replace(report, removed=len(gone), failures=(*failures, *report.failures))


def _read(name: str, content: BinaryIO, workspace: Path) -> Iterator[Document | Failure]:
    if not name or len(name.encode()) > LONGEST_NAME or name.startswith("~$"):
        yield Failure(name[:60], "this cannot be a document's name. Rename the file.")
        return
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        with (folder / name).open("wb") as file:
            shutil.copyfileobj(content, file)

        def bare(text: str) -> str:
            return text.replace(f"{folder}{os.sep}", "")

        for item in read_paths([str(folder / name)], workspace):
            if isinstance(item, Failure):
                yield Failure(bare(item.source), bare(item.reason))
            else:
                yield replace(item, id=bare(item.id), source=name)
