"""What the page reads and writes of a workspace's documents beyond the public API."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoptrace.domain.documents import Document, Span
from hoptrace.domain.filters import value_text
from hoptrace.ingest.pages.drawing import picture_of
from hoptrace.ingest.uploads import Upload, read_upload
from hoptrace.operations.browse.originals import OriginalView, is_pdf, original_file, view_original
from hoptrace.operations.namesakes import Namesakes
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.words import matcher


@dataclass(frozen=True)
class Library:
    _parts: WorkspaceParts

    def find(self, query: str) -> list[Listing]:
        """Those whose id, title, file or metadata hold each word, whatever its case and accents."""
        is_found = matcher(query)
        return [item for item in self._parts.ledger.documents.listings() if is_found(*_searched(item))]

    def listing(self, document_id: str) -> Listing | None:
        return next(iter(self._parts.ledger.documents.listings([document_id])), None)

    def view(self, span: Span) -> OriginalView | None:
        return view_original(self._parts.ledger, self._folder, span)

    def original(self, document_id: str) -> tuple[str, bytes]:
        return original_file(self._parts.ledger, self._folder, document_id)

    def picture(self, document_id: str, page: int) -> bytes | None:
        name, content = self.original(document_id)
        return picture_of(content, page) if is_pdf(name) else None

    def read(self, path: str, content: bytes) -> Upload:
        return read_upload(path, content, self._folder)

    def namesakes(self) -> Namesakes:
        return Namesakes(self._parts.ledger)

    def left_waiting(self, besides: Sequence[Document]) -> list[Document]:
        """What a run that was cut short has read. The next run indexes it too."""
        documents, ids = self._parts.ledger.documents, {document.id for document in besides}
        return documents.from_inbox([id for id, _ in documents.waiting() if id not in ids])

    @property
    def _folder(self) -> Path:
        return self._parts.ledger.folder


def _searched(item: Listing) -> list[str]:
    metadata = (f"{key}: {value_text(value)}" for key, value in item.metadata.items())
    return [item.id, item.title, item.source, item.date or "", *metadata]
