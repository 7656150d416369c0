"""Reads files that a client sent. A client's file name becomes an id, never a path on the server."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.discovery import OFFICE_LOCK_PREFIX
from hoptrace.ingest.pipeline import read_whole
from hoptrace.ingest.scratch import scratch_folder

LONGEST_NAME = 200  # bytes; file systems allow 255
LONGEST_PATH = 1000
_UNSAFE = re.compile('[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')


@dataclass(frozen=True)
class Upload:
    """What one file held."""

    path: str
    documents: tuple[Document, ...]
    failures: tuple[Failure, ...]

    def filed_as(self, source: str) -> "Upload":
        """As if the file had that path. Records keep the ids that they bring."""

        def moved(document: Document) -> Document:
            is_named = document.id == self.path or document.id.startswith(f"{self.path}#")
            id = source + document.id.removeprefix(self.path) if is_named else document.id
            return replace(document, id=id, source=source)

        return Upload(source, tuple(map(moved, self.documents)), self.failures)

    def refused(self, reason: str) -> "Upload":
        return Upload(self.path, (), (Failure(self.path, reason),))

    def keeping(self, content: bytes) -> "Upload":
        documents = (
            replace(document, original=document.original and replace(document.original, content=content))
            for document in self.documents
        )
        return replace(self, documents=tuple(documents))


def upload_path(given: str) -> str:
    """Always relative, and with no `..`, so that it is never taken for a file on the server."""
    parts = [_UNSAFE.sub("_", part).strip(" .") for part in re.split(r"[/\\]", given)]
    return "/".join([*filter(None, parts[:-1]), parts[-1]])


def numbered(path: str, number: int) -> str:
    file = PurePosixPath(path)
    return str(file.with_name(f"{file.stem} ({number}){file.suffix}"))


def read_upload(path: str, content: bytes, workspace: Path) -> Upload:
    """`path` comes from `upload_path`."""
    name = path.rpartition("/")[2]
    is_too_long = len(name.encode()) > LONGEST_NAME or len(path) > LONGEST_PATH
    if not name or is_too_long or name.startswith(OFFICE_LOCK_PREFIX):
        return Upload(path, (), (Failure(name[:60], "this cannot be a document's name. Rename the file."),))
    with scratch_folder(workspace) as folder:
        (folder / name).write_bytes(content)
        items = read_whole(None, folder / name)

    def bare(text: str) -> str:
        return text.replace(f"{folder}{os.sep}", path.removesuffix(name))

    return Upload(
        path,
        tuple(replace(item, id=bare(item.id), source=path) for item in items if isinstance(item, Document)),
        tuple(Failure(bare(f.source), bare(f.reason), f.way_out) for f in items if isinstance(f, Failure)),
    )
