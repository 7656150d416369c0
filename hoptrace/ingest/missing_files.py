"""Detects documents that were deleted at their source. When unsure, a document is kept."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from hoptrace.domain.documents import Failure
from hoptrace.ingest.discovery import SourceIndex, resolved

# Failure reasons that still mean the file was read in full.
_CERTAIN = ("empty", "the record has no text", "the id ", "unsupported file type")


def is_partial_read(failure: Failure) -> bool:
    return not failure.reason.startswith(_CERTAIN)


def dropped_from_files(
    sources: Mapping[str, str], seen: Collection[str], files: Iterable[Path], damaged: Collection[Path]
) -> tuple[list[str], list[Failure]]:
    """The documents that files which were just read no longer hold. `sources` gives each id's file."""
    unseen = defaultdict(list)
    for id, source in sources.items():
        if id not in seen:
            unseen[source].append(id)
    gone, notes = [], []
    for file in files:
        ids = unseen.get(str(file), [])
        if file not in damaged:
            gone += ids
        elif ids and ids != [str(file)]:
            reason = f"it did not read in full, so {len(ids)} of its earlier records stay until it does."
            notes.append(Failure(str(file), reason))
    return gone, notes


def from_deleted_files(
    sources: Mapping[str, str], seen: Collection[str], paths: Sequence[str], files: Sequence[Path]
) -> tuple[list[str], list[Failure]]:
    """The documents under `paths` whose files no longer exist."""
    present, gone, notes = {file: file for file in map(str, files)}, [], []
    unseen = SourceIndex({id: s for id, s in sources.items() if id not in seen and s not in present})
    read = SourceIndex(present)
    for root in map(resolved, paths):
        missing = [id for id in unseen.at(root) if _has_vanished(sources[id])]
        if read.at(root):
            gone += missing
        elif missing:
            reason = "it holds no files and may be unmounted, so its documents stay. See `hoptrace remove`."
            notes.append(Failure(str(root), reason))
    return gone, notes


def _has_vanished(source: str) -> bool:
    try:
        Path(source).stat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:  # no permission, or a disk that does not answer
        return False
    # A symlink or a folder may have replaced the file.
    return str(resolved(source)) != source or Path(source).is_dir()
