"""Settings in, parts out. The only place that chooses an implementation.

Each part is made on first use, so that a command imports only the libraries that it needs.
"""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hoptrace.domain.errors import WorkspaceError
from hoptrace.domain.filters import Filter
from hoptrace.domain.own_agents import Agent, Role
from hoptrace.domain.schema import Schema
from hoptrace.models.embedder import Embedder, LangChainEmbedder, OnnxEmbedder
from hoptrace.models.names import format_1_name_of
from hoptrace.settings import NO_MODEL, Settings
from hoptrace.stores.embedder_guard import GuardedEmbedder
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.private_copy import is_read_only, private_copy
from hoptrace.stores.tenants import tenant_folder
from hoptrace.wiring.once import once
from hoptrace.wiring.stores import Stores

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.tools import BaseTool
    from langgraph.checkpoint.base import BaseCheckpointSaver

    from hoptrace.agents.construction.schema_expander import SchemaExpander
    from hoptrace.agents.construction.summarizer import Summarizer
    from hoptrace.graphs.threads import Graph
    from hoptrace.models.chat import Chat
    from hoptrace.models.runnables import ChatRunnable
    from hoptrace.operations.status import Thresholds
    from hoptrace.stores.projection import Projections
    from hoptrace.stores.write_lock import WriteLock
    from hoptrace.tools.communities.updater import CommunityUpdater
    from hoptrace.tools.cypher.similarity import Similarity
    from hoptrace.tools.cypher.source import GraphSource
    from hoptrace.tools.search.search import Search
    from hoptrace.wiring.ask import AskParts
    from hoptrace.wiring.cluster import Cluster


@dataclass(frozen=True)
class Supplied:
    """Objects that a Python caller passes in place of names."""

    model: "ChatRunnable | None" = None
    embedder: "Embeddings | None" = None
    checkpointer: "BaseCheckpointSaver[Any] | None" = None
    index_model: "ChatRunnable | None" = None
    agents: Mapping[Role, Agent] = field(default_factory=dict)
    tools: "tuple[BaseTool, ...]" = ()


class Parts:
    def __init__(self, workspace: Path, settings: Settings, supplied: Supplied) -> None:
        folder = tenant_folder(workspace, settings.tenant)
        self.workspace, self.folder, self.settings, self.supplied = workspace, folder, settings, supplied
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WorkspaceError(f"Cannot create the workspace {folder}: {error.strerror}.") from error
        self._copy = private_copy(folder) if is_read_only(folder) else None
        self._files = Path(self._copy.name) if self._copy else folder
        self.ledger = Ledger(self._files)
        self.stores = Stores(self._files, self.ledger, settings, supplied.checkpointer)
        self._one_writer = threading.Lock()

    @once
    def lock(self) -> "WriteLock":
        from hoptrace.stores.write_lock import WriteLock

        return WriteLock(self.folder)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds off other threads of this process too, which `lock` alone does not."""
        with self._one_writer, self.lock.held():
            yield

    def close(self) -> None:
        self.stores.close()
        self.ledger.close()
        if self._copy:
            self._copy.cleanup()

    @property
    def projections(self) -> "Projections":
        return self.stores.projections

    @property
    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        return self.stores.checkpointer

    @once
    def embedder(self) -> GuardedEmbedder:
        embedder = GuardedEmbedder(self.chosen_embedder(), self.ledger, self.folder)
        embedder.check()
        return embedder

    def chosen_embedder(self) -> Embedder:
        """The one that was asked for, else the one that the workspace was indexed with."""
        from hoptrace.wiring.models import make_embedder

        stored, recipe = self.ledger.recall("embedder"), self.ledger.upkeep.recipe()
        own = self.supplied.embedder
        if own is not None and recipe and stored == format_1_name_of(own):
            # Only vectors of format 1 have a recipe. No migration can rename them, as it sees no object.
            return LangChainEmbedder(own, format_1_name_of(own), self.settings.timeout)
        asked = own is not None or "embedder" in self.settings.model_fields_set
        name = self.settings.embedder if asked or not stored else stored
        embedder = make_embedder(self.settings, name, own)
        is_stored = name == stored and isinstance(embedder, OnnxEmbedder)
        return OnnxEmbedder(name, recipe) if is_stored else embedder

    @once
    def chat(self) -> "Chat | None":
        """The model that answers. None unless one is named."""
        from hoptrace.wiring.models import make_chat

        settings = self.settings if self.supplied.index_model is None else self._unpriced
        return make_chat(settings, settings.model, self.supplied.model, self.ledger.replies)

    @once
    def index_chat(self) -> "Chat | None":
        from hoptrace.wiring.models import make_chat

        if self.supplied.index_model is not None:
            return make_chat(self.settings, None, self.supplied.index_model, self.ledger.replies)
        if (name := self.settings.index_model) == NO_MODEL:
            return None
        if name in (None, self.settings.model) and self.chat:
            return self.chat
        return make_chat(self.settings, name, None, self.ledger.replies)

    def chat_named(self, name: str | None, default: "Chat | None") -> "Chat | None":
        """The model that a run's context names."""
        from hoptrace.wiring.models import make_chat

        if not name or (default and name == default.name):
            return default
        return None if name == NO_MODEL else make_chat(self._unpriced, name, None, self.ledger.replies)

    @property
    def _unpriced(self) -> Settings:
        """For a model other than the one that the `price` setting is for."""
        return self.settings.model_copy(update={"price": None})

    def own_agent(self, role: Role, model: "Chat | None") -> "Chat | None":
        from hoptrace.agents.own import OwnAgentChat

        agent = self.supplied.agents.get(role)
        return None if agent is None else OwnAgentChat(role, agent, model)

    @once
    def seed(self) -> Schema:
        """The one that was asked for, else the workspace's own, else the default."""
        from hoptrace.tools.schemas.loader import DEFAULT_SEED, load_schema

        return self.requested_seed() or self.ledger.schemas.seed() or load_schema(DEFAULT_SEED)

    def requested_seed(self) -> Schema | None:
        from hoptrace.tools.schemas.loader import load_schema

        return None if self.settings.seed is None else load_schema(self.settings.seed)

    def schema_expander(self, chat: "Chat") -> "SchemaExpander":
        from hoptrace.agents.construction.schema_expander import ChatSchemaExpander

        return ChatSchemaExpander(chat)

    def ask_parts(self) -> "AskParts":
        from hoptrace.wiring.ask import ask_parts

        return ask_parts(self)

    @once
    def cluster(self) -> "Cluster | None":
        from hoptrace.wiring.cluster import Cluster

        return Cluster(self.settings.ray, self.settings) if self.settings.ray else None

    @once
    def search(self) -> "Search":
        from hoptrace.models.reranker import Reranker
        from hoptrace.tools.search.search import Search

        reranker = None if self.settings.reranker == NO_MODEL else Reranker(self.settings.reranker)
        return Search(self.ledger, self.projections, self.embedder, reranker)

    @once
    def graph_source(self) -> "GraphSource":
        from hoptrace.stores.anchors import AnchorIndex
        from hoptrace.tools.cypher.source import GraphSource

        return GraphSource(self.stores.queryable(), AnchorIndex(self._files))

    def attach(self, url: str | None, sample: int) -> str:
        address = self.stores.attach(url, sample)
        for made_for_the_old_graph in ("graph_source", "ask_graph"):
            vars(self).pop(made_for_the_old_graph, None)
        return address

    @once
    def similarity(self) -> "Similarity":
        from hoptrace.tools.cypher.similarity import Similarity

        return Similarity(self.embedder)

    @property
    def community_updater(self) -> "CommunityUpdater":
        from hoptrace.tools.communities.updater import CommunityUpdater

        settings = self.settings
        return CommunityUpdater(self.ledger, self.embedder, settings.communities, settings.rebuild_share)

    @property
    def summarizer(self) -> "Summarizer":
        return self.summarizer_with(self.own_agent("summarizer", self.chat) or self.chat)

    def summarizer_with(self, chat: "Chat | None") -> "Summarizer":
        from hoptrace.agents.construction.summarizer import ChatSummarizer
        from hoptrace.offline.summarizer import LocalSummarizer

        return LocalSummarizer() if chat is None else ChatSummarizer(chat, self.ledger)

    @property
    def offline_schema_expander(self) -> "SchemaExpander":
        from hoptrace.offline.schema_expander import LocalSchemaExpander

        return LocalSchemaExpander()

    @property
    def thresholds(self) -> "Thresholds":
        from hoptrace.operations.status import Thresholds

        settings = self.settings
        return Thresholds(
            settings.warn_stale_days, settings.warn_low_confidence, settings.warn_seconds, settings.warn_cost
        )

    def check_ready(self, filter: Filter | None) -> None:
        if filter:
            self.search.documents_within(filter)
        if not self.ledger.documents.any() and not self.graph_source.shape().labels:
            raise WorkspaceError(
                f"{self.folder} holds nothing yet.",
                "Run `hoptrace index PATH` first.",
                public="This workspace holds nothing yet.",
            )

    @once
    def ask_graph(self) -> "Graph":
        from hoptrace.graphs.threads import compile_graph
        from hoptrace.wiring.ask import ask_builder

        return compile_graph(ask_builder(self), "ask", self.checkpointer)

    @once
    def index_graph(self) -> "Graph":
        from hoptrace.graphs.threads import compile_graph
        from hoptrace.wiring.index import index_builder

        graph = compile_graph(index_builder(self), "index", self.checkpointer)
        # LangGraph sizes its pool by the machine's cores, and keeps one thread for streaming.
        return graph.with_config(max_concurrency=self.settings.concurrency + 1)
