"""Ties a document to the exact file that it was read from."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from hoptrace.domain.documents import Document, Failure, Original
from hoptrace.ingest.limits import MEGABYTE

MAX_ORIGINAL_BYTES = 500 * MEGABYTE


def read_with_original(
    path: Path, read: Callable[[Path], Iterable[Document | Failure]]
) -> list[Document | Failure]:
    """Only a file that is one document is an original: else it would still show one that was removed."""
    before = _stamp(path)
    items = list(read(path))
    documents = [item for item in items if isinstance(item, Document)]
    if len(documents) != 1 or documents[0].is_record or before is None or before[0] > MAX_ORIGINAL_BYTES:
        return items
    try:
        with path.open("rb") as file:
            original = Original(path.name, hashlib.file_digest(file, "sha256").hexdigest())
    except OSError:
        return items
    if _stamp(path) != before:  # it was written while it was read
        return items
    return [replace(item, original=original) if isinstance(item, Document) else item for item in items]


def content_if_unchanged(path: Path, original: Original) -> bytes | None:
    """Raises OSError if the file is gone, or cannot be read."""
    if path.stat().st_size > MAX_ORIGINAL_BYTES or not path.is_file():
        return None
    content = path.read_bytes()
    return content if hashlib.sha256(content).hexdigest() == original.digest else None


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns
