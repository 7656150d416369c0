"""The parts of indexing that run on Ray."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from hoptrace.agents.construction.remote_extractor import RemoteExtractor
from hoptrace.domain.errors import UsageError
from hoptrace.ingest.workers import PerWorker, Workers
from hoptrace.models.chat import ReplyCache
from hoptrace.models.embedder import Embedder, OnnxEmbedder, Vectors
from hoptrace.models.providers import variables_for
from hoptrace.models.runnables import ChatRunnable
from hoptrace.settings import Settings
from hoptrace.wiring.models import make_embedder, make_extractor

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings


def _embed(embedder: PerWorker[Embedder], texts: Sequence[str]) -> Vectors:
    return embedder.get().embed(texts)


class Cluster:
    def __init__(self, address: str, settings: Settings) -> None:
        if find_spec("ray") is None:
            raise UsageError(
                "Indexing on Ray needs an extra:",
                'pip install ".[ray]".',
                public="Indexing on Ray needs an extra.",
            )
        from hoptrace.ingest.ray_workers import RayWorkers

        self.workers: Workers = RayWorkers(address)
        # Workers write to no store, so they get no store's password, and only their own model's keys.
        withheld: dict[str, object] = {"neo4j_password": None, "thread_store": None, "provider_variables": {}}
        self._settings = settings.model_copy(update=withheld)
        self._provider_variables = settings.provider_variables

    def embed(self, local: Embedder, supplied: "Embeddings | None") -> Callable[[Sequence[str]], Vectors]:
        """Embeds as `local` does, and can be sent to a worker."""
        if isinstance(local, OnnxEmbedder):
            return partial(_embed, PerWorker(partial(OnnxEmbedder, local.name, local.recipe)))
        return partial(_embed, PerWorker(partial(make_embedder, self._settings, local.name, supplied)))

    def extractor(self, name: str, supplied: "ChatRunnable | None", cache: ReplyCache) -> RemoteExtractor:
        variables = variables_for(name, self._provider_variables)
        settings = self._settings.model_copy(update={"provider_variables": variables})
        return RemoteExtractor(partial(make_extractor, settings, name, supplied), cache, self.workers)
