"""The parts of indexing that run on Ray."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from hoptrace.agents.construction.remote_extractor import RemoteExtractor
from hoptrace.domain.errors import UsageError
from hoptrace.ingest.workers import PerWorker, Workers
from hoptrace.models.chat import ReplyCache
from hoptrace.models.embedder import Embedder, Vectors
from hoptrace.models.runnables import ChatRunnable
from hoptrace.settings import Settings
from hoptrace.wiring.models import make_embedder, make_extractor

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings


@dataclass(frozen=True)
class _PortableEmbedder:
    name: str
    embedder: PerWorker[Embedder]
    is_plain: bool = False

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._local().embed(texts)

    def embed_query(self, text: str) -> Vectors:
        return self._local().embed_query(text)

    def legibility(self, text: str) -> float:
        return self._local().legibility(text)

    def plain(self) -> Embedder:
        return replace(self, is_plain=True)

    def _local(self) -> Embedder:
        return self.embedder.get().plain() if self.is_plain else self.embedder.get()


class Cluster:
    def __init__(self, address: str, settings: Settings) -> None:
        if find_spec("ray") is None:
            raise UsageError('Indexing on Ray needs an extra: pip install ".[ray]".')
        from hoptrace.ingest.ray_workers import RayWorkers

        self.workers: Workers = RayWorkers(address)
        # Workers write to no store, so they get no store's password.
        self._settings = settings.model_copy(update={"neo4j_password": None, "thread_store": None})

    def embedder(self, name: str, supplied: "Embeddings | None") -> Embedder:
        return _PortableEmbedder(name, PerWorker(partial(make_embedder, self._settings, name, supplied)))

    def extractor(self, name: str, supplied: "ChatRunnable | None", cache: ReplyCache) -> RemoteExtractor:
        return RemoteExtractor(partial(make_extractor, self._settings, name, supplied), cache, self.workers)
