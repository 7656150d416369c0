"""Reads a file that is inside another: an attachment, a member of an archive, or a part of a Word file."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.files import read_file
from hoptrace.ingest.limits import (
    MAX_INNER_DEPTH,
    MAX_INNER_FILES,
    MAX_UNPACKED_BYTES,
    MEGABYTE,
    UnreadableFile,
)
from hoptrace.ingest.text_file import clean


@dataclass
class Allowance:
    """What one file on disk has unpacked so far, over all its levels."""

    size: int = 0
    files: int = 0
    depth: int = 0

    def take(self, path: Path, size: int, files: int) -> None:
        self.size, self.files = self.size + size, self.files + files
        if self.size > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // MEGABYTE
            raise UnreadableFile(path, f"unpacks to more than the limit of {limit:,} MB. Split it.")
        if self.files > MAX_INNER_FILES:
            raise UnreadableFile(path, f"holds more than the limit of {MAX_INNER_FILES:,} files. Unpack it.")

    @contextmanager
    def deeper(self, path: Path) -> Iterator[None]:
        if self.depth >= MAX_INNER_DEPTH:
            raise UnreadableFile(
                path, f"nested deeper than the limit of {MAX_INNER_DEPTH} levels. Unpack it."
            )
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1


_allowance: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def unpacking(path: Path) -> Iterator[Allowance]:
    """Held while the files inside `path` are read. A generator must not yield within it."""
    allowance = _allowance.get() or Allowance()
    token = _allowance.set(allowance)
    try:
        with allowance.deeper(path):
            yield allowance
    finally:
        _allowance.reset(token)


def read_inner(content: IO[bytes], suffix: str, id: str) -> Iterator[Document | Failure]:
    """Read by our own readers, under a name of ours: the one that it came with never becomes a path."""
    with TemporaryDirectory() as folder:
        file = Path(folder, f"part{suffix if suffix[1:].isalnum() else '.unknown' * bool(suffix)}"[:24])
        with file.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        items = list(read_file(file))
    for item in items:
        if isinstance(item, Failure):
            yield replace(item, source=clean(item.source.replace(str(file), id)))
        else:
            own = item.id.replace(str(file), id) if str(file) in item.id else f"{id}#{item.id}"
            yield replace(item, id=own, line=None)


def held_by(path: Path, items: Iterator[Document | Failure]) -> list[Document | Failure]:
    return [replace(item, source=str(path)) if isinstance(item, Document) else item for item in items]


def numbered_id(outer: str, name: str, seen: dict[str, int]) -> str:
    """`seen` counts the names so far, as two files inside one may share theirs."""
    seen[name] = seen.get(name, 0) + 1
    return f"{outer}#{name}" if seen[name] == 1 else f"{outer}#{seen[name]}-{name}"
