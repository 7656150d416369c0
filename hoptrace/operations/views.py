"""What the command line, the web page and the MCP server read of a workspace beyond the public API."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hoptrace.domain.communities import Community
from hoptrace.operations.browse.neighbourhoods import Neighbourhood, Neighbourhoods
from hoptrace.operations.browse.node_search import NodeSearch
from hoptrace.operations.browse.nodes import GraphNode
from hoptrace.operations.browse.sources import Excerpt, excerpt
from hoptrace.operations.export.files import ExportReport, export_graph
from hoptrace.operations.library import Library
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.tools.cypher.interface import describe_shape

if TYPE_CHECKING:
    from hoptrace.stores.history import History

TEXT_GRAPH = """\
(:Document {id, title, date})-[:HAS_PASSAGE]->(:Passage {id, document_id, start, stop, page, heading})
(:Passage)-[:HAS_SENTENCE]->(:Sentence {id, document_id, start, stop, text})
(:Passage)-[:ABOUT]->(:Name {id, name})
(:Sentence)-[:MENTIONS]->(:Name)"""
TABLE_GRAPH = """\
(:DocumentTable {id, document_id, caption, headers, types, row_count})
(:TableRow {id, table_id, document_id, start, stop, name})
(:TableRow)-[:HAS_TABLE_CELL]->(:TableCell {header, text, number, date})"""


@dataclass(frozen=True)
class Views:
    _parts: WorkspaceParts
    model: str | None  # the chat model's name
    tenant: str | None

    @property
    def library(self) -> Library:
        return Library(self._parts)

    @property
    def history(self) -> "History":
        return self._parts.stores.history

    def has_document(self, document_id: str) -> bool:
        return bool(self._parts.ledger.documents.listings([document_id]))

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
        if self._parts.ledger.tables.any():
            sections.append(f"Their tables:\n{TABLE_GRAPH}")
        return "\n\n".join([*sections, source.dialect.notes])

    def export(self, path: Path, names: bool) -> ExportReport:
        return export_graph(self._parts.graph_source, self._parts.ledger, path, names)
