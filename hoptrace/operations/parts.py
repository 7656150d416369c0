"""What operations need of a workspace. The wiring supplies it."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from hoptrace.agents.construction.schema_expander import SchemaExpander
from hoptrace.agents.construction.summarizer import Summarizer
from hoptrace.domain.reports import Check
from hoptrace.models.embedder import Embedder
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.projection import Projections
from hoptrace.tools.communities.updater import CommunityUpdater
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.search.search import Search

if TYPE_CHECKING:
    from hoptrace.graphs.threads import Graph
    from hoptrace.operations.status import Thresholds
    from hoptrace.stores.history import History


class WorkspaceStores(Protocol):
    @property
    def history(self) -> "History": ...

    def places(self) -> dict[str, str | None]: ...

    def side_file_checks(self, thorough: bool) -> list[Check]: ...

    def purge(self) -> None: ...


class WorkspaceParts(Protocol):
    """Each part is made on first use, so an operation loads only the models and stores that it touches."""

    workspace: Path
    ledger: Ledger

    def writing(self) -> AbstractContextManager[None]: ...

    def summarizer_with(self, chat: None) -> Summarizer: ...

    @property
    def stores(self) -> WorkspaceStores: ...

    @property
    def ask_graph(self) -> "Graph": ...

    @property
    def projections(self) -> Projections: ...

    @property
    def graph_source(self) -> GraphSource: ...

    @property
    def thresholds(self) -> "Thresholds": ...

    @property
    def search(self) -> Search: ...

    @property
    def embedder(self) -> Embedder: ...

    @property
    def community_updater(self) -> CommunityUpdater: ...

    @property
    def summarizer(self) -> Summarizer: ...

    @property
    def offline_schema_expander(self) -> SchemaExpander:
        """Makes no chat call."""

    def chosen_embedder(self) -> Embedder:
        """Unlike `embedder`, it may differ from the one that the workspace was indexed with."""

    def attach(self, url: str | None, sample: int) -> str:
        """Returns the database's address."""
