"""What the command line, the web page and the MCP server read of a workspace beyond the public API."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hoptrace.domain.communities import Community, OpenCommunity
from hoptrace.domain.conversations import Exchange
from hoptrace.domain.documents import Document, Span
from hoptrace.domain.filters import value_text
from hoptrace.domain.graph import Json
from hoptrace.domain.saved_reviews import SavedReview
from hoptrace.ingest.pages.drawing import picture_of
from hoptrace.ingest.uploads import Upload, read_upload, upload_path
from hoptrace.operations.browse.choices import Options, options_for
from hoptrace.operations.browse.hop_path import HopPath, hop_path
from hoptrace.operations.browse.neighbourhoods import Neighbourhood, Neighbourhoods
from hoptrace.operations.browse.node_search import NodeSearch
from hoptrace.operations.browse.nodes import GraphNode
from hoptrace.operations.browse.originals import (
    NoOriginal,
    OriginalView,
    is_pdf,
    original_file,
    view_original,
)
from hoptrace.operations.browse.review_grids import OpenReview
from hoptrace.operations.browse.sources import AROUND, Excerpt, excerpt, file_name
from hoptrace.operations.communities import open_community
from hoptrace.operations.export.files import ExportReport, export_graph
from hoptrace.operations.namesakes import Namesakes
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.remove import UPLOADS, take_back
from hoptrace.operations.status import status
from hoptrace.operations.withheld import without_removed
from hoptrace.stores.ledger.documents import Listing
from hoptrace.stores.ledger.saved_reviews import SavedReviews
from hoptrace.text.words import matcher
from hoptrace.tools.cypher.interface import describe_shape
from hoptrace.tools.evidence.citations import KIND_MARKS, MARKS

if TYPE_CHECKING:
    from hoptrace.stores.history import History

# All that the web layer may take from the layers below.
__all__ = [
    "AROUND",
    "KIND_MARKS",
    "MARKS",
    "Excerpt",
    "GraphNode",
    "HopPath",
    "Listing",
    "Neighbourhood",
    "NoOriginal",
    "OpenReview",
    "Options",
    "OriginalView",
    "Upload",
    "Views",
    "file_name",
    "hop_path",
    "options_for",
    "upload_path",
]

TEXT_GRAPH = """\
(:Document {id, title, date, version})-[:HAS_PASSAGE]->(:Passage)
(:Passage {id, document_id, start, stop, page, heading})
(:Passage)-[:HAS_SENTENCE]->(:Sentence {id, document_id, start, stop, text})
(:Passage)-[:ABOUT]->(:Name {id, name})
(:Sentence)-[:MENTIONS]->(:Name)"""
CELL_GRAPH = """\
(:Document)-[:HAS_REVIEW_CELL]->(:ReviewCell {document_id, name, status, value, number, quote, start, stop})
(:ReviewCell)-[:NAMES_ENTITY]->(:Entity)"""


@dataclass(frozen=True)
class Views:
    _parts: WorkspaceParts
    model: str | None  # the chat model's name
    tenant: str | None

    @property
    def history(self) -> "History":
        return self._parts.stores.history

    @property
    def saved_reviews(self) -> SavedReviews:
        return self._parts.ledger.saved_reviews

    def open_review(self, saved: SavedReview) -> OpenReview:
        return OpenReview(self._parts.ledger, saved)

    def indexing(self) -> tuple[int, int]:
        """How many documents wait to be split, and how many texts wait for a vector."""
        ledger = self._parts.ledger
        return len(ledger.documents.waiting()), len(ledger.passages.to_embed())

    def remembered_uploads(self) -> str:
        return self._parts.ledger.recall(UPLOADS) or "[]"

    def remember_uploads(self, states: str) -> None:
        if states != self.remembered_uploads():
            self._parts.ledger.remember(UPLOADS, states)

    def status(self, check: bool, for_page: bool) -> dict[str, Json]:
        return status(self._parts, self.tenant, check, for_page)

    def listing(self, document_id: str) -> Listing | None:
        return next(iter(self._parts.ledger.documents.listings([document_id])), None)

    def find_documents(self, query: str) -> list[Listing]:
        """Those whose id, title, file or metadata hold each word."""
        is_found = matcher(query)
        return [item for item in self._parts.ledger.documents.listings() if is_found(*_searched(item))]

    def original(self, document_id: str) -> tuple[str, bytes]:
        return original_file(self._parts.ledger, document_id)

    def original_marks(self, span: Span) -> OriginalView | None:
        return view_original(self._parts.ledger, span)

    def picture(self, document_id: str, page: int) -> bytes | None:
        name, content = self.original(document_id)
        return picture_of(content, page) if is_pdf(name) else None

    def read_upload(self, path: str, content: bytes) -> Upload:
        return read_upload(path, content, self._parts.ledger.folder)

    def namesakes(self) -> Namesakes:
        return Namesakes(self._parts.ledger)

    def is_indexed(self, document: Document) -> bool:
        return self._parts.ledger.documents.is_indexed(document)

    def mark_replaced(self, ids: Iterable[str], whole_files: Iterable[str] = ()) -> None:
        self._parts.ledger.files.mark_replaced(ids, whole_files)

    def take_back(self, ids: Sequence[str], to_keep: Set[str]) -> set[str]:
        with self._parts.writing():
            return take_back(self._parts, ids, to_keep)

    def exchanges(self, thread: str) -> list[Exchange]:
        return without_removed(self.history.exchanges(thread), self._parts.ledger)

    def community(self, community_id: str) -> OpenCommunity:
        """With the summary that it has, or else one that costs nothing."""
        return open_community(self._parts, community_id, may_spend=False)

    def left_waiting(self, besides: Sequence[Document]) -> list[Document]:
        """What a run that was cut short has read. The next run indexes it too."""
        documents, ids = self._parts.ledger.documents, {document.id for document in besides}
        return documents.from_inbox([id for id, _ in documents.waiting() if id not in ids])

    def excerpt(self, document_id: str, start: int, end: int, around: int) -> Excerpt | None:
        return excerpt(self._parts.ledger, document_id, start, end, around)

    def find_nodes(self, text: str, limit: int) -> list[GraphNode]:
        return NodeSearch(self._parts.graph_source, self._parts.ledger).find(text, limit)

    def neighbourhood(self, label: str, key: str, offset: int, limit: int) -> Neighbourhood | None:
        return Neighbourhoods(self._parts.graph_source, self._parts.ledger).around(label, key, offset, limit)

    def community_members(self, community_id: str, limit: int) -> list[GraphNode]:
        return NodeSearch(self._parts.graph_source, self._parts.ledger).members(community_id, limit)

    def has_community(self, community_id: str) -> bool:
        return bool(self._parts.ledger.communities.get([community_id]))

    def top_communities(self) -> list[Community]:
        """The root, and then its children."""
        communities = self._parts.ledger.communities
        return [root, *communities.children(root.id)] if (root := communities.root()) else []

    def describe_graph(self) -> str:
        """For someone who is about to write Cypher."""
        source = self._parts.graph_source
        sections = [describe_shape(source.shape())] if source.shape().labels else []
        if self._parts.ledger.documents.any():
            sections.append(f"The documents:\n{TEXT_GRAPH}")
        if columns := self._parts.ledger.columns.all():
            names = ", ".join(column.name for column in columns)
            sections.append(f"The cells of reviews, whose `name` is one of {names}:\n{CELL_GRAPH}")
        return "\n\n".join([*sections, source.dialect.notes])

    def export(self, path: Path, names: bool) -> ExportReport:
        return export_graph(self._parts.graph_source, self._parts.ledger, path, names)


def _searched(item: Listing) -> list[str]:
    metadata = (f"{key}: {value_text(value)}" for key, value in item.metadata.items())
    return [item.id, item.title, item.source, item.date or "", item.kind, item.owner, item.period, *metadata]
