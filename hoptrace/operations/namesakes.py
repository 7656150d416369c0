"""Which of a workspace's files an upload could be a new version of."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from hoptrace.ingest.uploads import Upload, numbered
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing

_NUMBER = re.compile(r" \(\d+\)(?=\.[^.]*$|$)")


class Namesakes:
    """For one lot of uploads. A file is known by its source, and a program's own document by its id."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._held: dict[str, list[str]] = defaultdict(list)
        self._sources = ledger.documents.sources()
        for id, source in self._sources.items():
            self._held[source or id].append(id)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in sorted(self._held):
            self._by_name[_family(file)].append(file)
        self._given: set[str] = set()

    def of(self, upload: Upload) -> list[str]:
        """Those with its path. Failing that, those whose path is the end of its own, or ends with it."""
        files = [file for file in self._by_name[_family(upload.path)] if file not in self._given]
        if upload.path in files:
            return [upload.path]
        return [file for file in files if _share_an_end(_parts(file), _parts(upload.path))]

    def copy_of(self, upload: Upload) -> str | None:
        """A namesake with the same content, also one that was numbered to keep both."""
        *folders, name = _parts(upload.path)
        for file in self._by_name[_family(upload.path)]:
            is_near = _share_an_end([*_parts(file)[:-1], name], [*folders, name])
            if is_near and file not in self._given and self._holds(file, upload.filed_as(file)):
                return file
        return None

    def beside(self, upload: Upload) -> Upload:
        """Under its own path, with a number if that is taken."""
        paths = (numbered(upload.path, number) if number > 1 else upload.path for number in count(1))
        path = next(path for path in paths if self._is_free(path))
        self._given.add(path)
        return upload.filed_as(path)

    def at_its_path(self, upload: Upload, may_replace: bool) -> Upload:
        """For a program, which cannot be asked: only that very path is a namesake."""
        path = upload.path
        if not upload.documents:
            return upload
        if self._is_free(path):
            return self.beside(upload)
        if path in self._given or path not in self._held:
            return upload.refused("another file or record has this name. Give each a path of its own.")
        if may_replace or self._holds(path, upload):
            return self.in_place_of(upload, path)
        return upload.refused("a different file has this path. Send it with replace=true, or under another.")

    def in_place_of(self, upload: Upload, file: str) -> Upload:
        """Where another of this lot has taken that place, both are kept."""
        if file in self._given or file not in self._held:
            return self.beside(upload)
        self._given.add(file)
        return _with_own_metadata(upload.filed_as(file), self._ledger.documents.listings([file]))

    def for_row(self, upload: Upload, row: Listing) -> Upload:
        """One of a file's records or attachments is replaced alone, and the others stay."""
        if row.id == (row.source or row.id):
            return self.in_place_of(upload, row.id)
        if (held := len(upload.documents)) > 1:
            return upload.refused(f"it holds {held:,} documents, so it cannot replace one. Add it as a file.")
        own = [replace(d, id=row.id, source=row.source, line=None, is_record=False) for d in upload.documents]
        # No document has this path for its source, so none is dropped as gone from the file.
        return _with_own_metadata(Upload("", tuple(own), upload.failures), [row])

    def _is_free(self, path: str) -> bool:
        return not any(path in taken for taken in (self._held, self._sources, self._given))

    def _holds(self, file: str, upload: Upload) -> bool:
        if {document.id for document in upload.documents} != set(self._held[file]):
            return False
        for document in upload.documents:
            kept = self._ledger.originals.get(document.id, with_content=False)
            if kept and document.original:
                return kept.digest == document.original.digest
            if not self._ledger.documents.holds(document):
                return False
        return True


def _with_own_metadata(upload: Upload, former: Sequence[Listing]) -> Upload:
    """The ledger keeps what was given with a file. That of a record or a program's document is its own."""
    held = {row.id: row.metadata for row in former if row.id != row.source}
    documents = (replace(d, metadata={**held.get(d.id, {}), **d.metadata}) for d in upload.documents)
    return replace(upload, documents=tuple(documents))


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]", path)


def _family(path: str) -> str:
    return _NUMBER.sub("", _parts(path)[-1])


def _share_an_end(first: list[str], second: list[str]) -> bool:
    return all(a == b for a, b in zip(reversed(first), reversed(second), strict=False))
