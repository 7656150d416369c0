"""Records bring their own ids, so two files may claim one. The first keeps it, and the second is told."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from hoptrace.domain.documents import Document, Failure
from hoptrace.ingest.files import read_file


class IdClaims:
    """For one run. `stored` gives the file of each document that the workspace holds."""

    def __init__(self, stored: Mapping[str, str]) -> None:
        self._stored = stored
        self._held: dict[str, set[str] | None] = {}
        self.seen: dict[str, str] = {}  # the place of each id that this run has accepted
        self.failures: list[Failure] = []

    def accepted(self, items: Iterable[Document | Failure]) -> Iterator[Document]:
        for item in items:
            if isinstance(item, Failure):
                self.failures.append(item)
            elif owner := self.seen.get(item.id) or self._other_owner(item):
                if Path(owner).is_absolute() and not Path(item.source).is_absolute():
                    owner = Path(owner).name  # whoever uploads is not told the server's paths
                reason = (
                    f"the id {item.id!r} is already used by {owner}. Make ids unique, or remove that one."
                )
                self.failures.append(Failure(_place(item), reason))
            else:
                self.seen[item.id] = _place(item)
                yield item

    def _other_owner(self, document: Document) -> str | None:
        owner = self._stored.get(document.id)
        if owner is None or owner == document.source or not document.is_record:
            return None
        if not Path(owner).is_absolute():  # an upload, or a program's own document: there is no file to ask
            return owner or "a document that a program added"
        if owner not in self._held:
            self._held[owner] = _ids_in(Path(owner))
        held = self._held[owner]
        return owner if held is None or document.id in held else None


def _ids_in(file: Path) -> set[str] | None:
    """A record may have moved to another file, or its file been renamed. None if that cannot be told."""
    if not file.exists():
        return set() if file.parent.exists() else None
    return {item.id for item in read_file(file) if isinstance(item, Document)} or None


def _place(document: Document) -> str:
    return (
        f"{document.source}, line {document.line}" if document.is_record else document.source or document.id
    )
