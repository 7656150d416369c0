"""Whether a file on disk is still the one that was read."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hoptrace.ingest.files import READER_VERSION
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.files import FileState


def state_of(path: Path, known: FileState | None = None) -> FileState | None:
    """None if it cannot be read. It is hashed only if its size or its time has changed."""
    with suppress(OSError, ValueError):
        status = path.stat()
        if known and (known.size, known.modified) == (status.st_size, status.st_mtime_ns):
            return known
        if path.is_file():
            with path.open("rb") as file:
                return FileState(
                    str(path),
                    status.st_size,
                    status.st_mtime_ns,
                    hashlib.file_digest(file, "sha256").hexdigest(),
                )
    return None


def changed_files(ledger: Ledger, paths: Iterable[str] | None = None) -> list[str]:
    """A file that is gone is not among them: a workspace may be used far from its files."""
    known = (own for own in ledger.files.get(paths).values() if own.digest)
    return [own.path for own in known if (now := state_of(Path(own.path), own)) and now.digest != own.digest]


def files_to_read_again(ledger: Ledger) -> list[str]:
    """Those that older readers read. An upload, whose path is relative, has no file to read."""
    return [path for path in ledger.files.read_before(READER_VERSION) if Path(path).is_absolute()]
