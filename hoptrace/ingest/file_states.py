"""Whether a file on disk is still the one that was read."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from hoptrace.domain.documents import Metadata
from hoptrace.domain.hashing import content_id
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


def outcome_of(fingerprints: Mapping[str, str], metadata: Metadata) -> str:
    """What reading a file came to, and what else it depended on."""
    documents = content_id(sorted(fingerprints.items()), _has_ocr())
    return f"{documents} {content_id(json.dumps(metadata, sort_keys=True))}"


def unchanged_files(
    ledger: Ledger, known: Mapping[str, FileState], encoding: str | None, metadata: Metadata
) -> dict[str, dict[str, str]]:
    """Those whose reading would change nothing. Each comes with the place of each of its documents, by id."""
    held, found = ledger.documents.by_source(known), {}
    for path, before in known.items():
        own = held.get(path, [])
        outcome = outcome_of({id: fingerprint for id, fingerprint, _ in own}, metadata)
        is_same = before.outcome == outcome or (
            not metadata and before.outcome.startswith(outcome.split()[0])
        )
        is_read_alike = is_same and before.reader == READER_VERSION and encoding in (None, before.encoding)
        # By its bytes, since a copy or an edit may keep a file's size and time.
        if is_read_alike and (now := state_of(Path(path))) and now.digest == before.digest:
            found[path] = {id: path if line is None else f"{path}, line {line}" for id, _, line in own}
    return found


def files_to_read_again(ledger: Ledger) -> list[str]:
    """Those that older readers read. An upload, whose path is relative, has no file to read."""
    return [path for path in ledger.files.read_before(READER_VERSION) if Path(path).is_absolute()]


@cache
def _has_ocr() -> bool:
    return find_spec("rapidocr") is not None
