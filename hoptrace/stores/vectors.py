"""The vector index: Chroma, embedded or as a server, over vectors that the ledger holds."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from hoptrace.domain.errors import REBUILD, DamagedStore, StoreError
from hoptrace.models.embedder import Vectors
from hoptrace.models.reply_bounds import in_time
from hoptrace.stores.chroma_files import claim_unique_path, release_unique_path, slots_used, zero_padding
from hoptrace.stores.stamped import NotDeleted, Stamped, StoreFolder

log = logging.getLogger(__name__)

Batches = Iterable[tuple[list[str], Vectors]]
MAX_PER_CALL = 5000
# Chroma logs each call's vectors in SQLite until 1,000 wait, and that file keeps its greatest size.
MAX_PER_ADD = 1000
MIN_DEAD_SLOTS = 1000  # fewer are not worth writing the index again
HEARTBEAT_SECONDS = 5
CALL_SECONDS = 120


class VectorIndex(Stamped, ABC):
    """Not safe to read during a write. `Projections` holds the lock that prevents it."""

    def __init__(self, collection: str) -> None:
        self._name = collection
        self._client: Any = None
        self._collection: Any = None
        self._opening = threading.RLock()

    def replace(self, batches: Batches) -> None:
        self.drop()
        self.update([], batches)

    def update(self, stale: Sequence[str], batches: Batches) -> None:
        with self._opened() as collection:
            for at in range(0, len(stale), MAX_PER_CALL):
                collection.delete(ids=list(stale[at : at + MAX_PER_CALL]))
            for ids, vectors in batches:
                for at in range(0, len(ids), MAX_PER_ADD):
                    collection.add(ids=ids[at : at + MAX_PER_ADD], embeddings=vectors[at : at + MAX_PER_ADD])

    def nearest(self, vector: Vectors, count: int) -> list[str]:
        with self._opened() as collection:
            return list(collection.query(query_embeddings=[vector], n_results=count, include=[])["ids"][0])

    def ids(self) -> list[str]:
        with self._opened() as collection:
            pages = range(0, collection.count(), MAX_PER_CALL)
            return [
                id for at in pages for id in collection.get(include=[], limit=MAX_PER_CALL, offset=at)["ids"]
            ]

    def get(self, ids: Sequence[str]) -> dict[str, Vectors]:
        with self._opened() as collection:
            found = collection.get(ids=list(ids), include=["embeddings"])
        return dict(zip(found["ids"], found["embeddings"], strict=True))

    def close(self) -> None:
        """An open client does not see another process's writes, so a change means opening again."""
        if client := self._client:
            self._client = self._collection = None
            client.close()

    @abstractmethod
    def _connect(self, settings: Any) -> Any: ...

    @abstractmethod
    def _explained(self) -> AbstractContextManager[None]: ...

    def _connected(self) -> Any:
        from chromadb.config import Settings

        with self._opening:
            self._client = self._client or self._connect(Settings(anonymized_telemetry=False))
            return self._client

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with self._explained():
            with self._opening:
                if self._collection is None:
                    self._collection = self._connected().get_or_create_collection(
                        self._name, embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
                    )
            yield self._collection


class EmbeddedVectors(VectorIndex):
    def __init__(self, folder: Path) -> None:
        super().__init__("passages")
        self._folder = StoreFolder(folder)
        self._unique_path: str | None = None

    def stamp(self) -> str | None:
        return self._folder.stamp()

    def set_stamp(self, stamp: str) -> None:
        self._folder.set_stamp(stamp)

    def update(self, stale: Sequence[str], batches: Batches) -> None:
        if stale and (kept := self._kept_if_mostly_dead(stale)) is not None:
            self.drop()
            stale, batches = [], chain(kept, batches)
        super().update(stale, batches)
        zero_padding(self._folder.path)

    def _kept_if_mostly_dead(self, stale: Sequence[str]) -> Batches | None:
        """The vectors that stay, if deleted ones would outnumber them. Else edits grow the files for ever."""
        with self._opened() as collection:
            count = collection.count()
        slots = max(count, slots_used(self._folder.path))

        def is_mostly_dead(staying: int) -> bool:
            return slots - staying >= max(staying, MIN_DEAD_SLOTS)

        if not is_mostly_dead(max(0, count - len(stale))):  # spares a small change from listing every id
            return None
        ids = sorted(set(self.ids()).difference(stale))
        if not is_mostly_dead(len(ids)):
            return None
        pages = (self.get(ids[at : at + MAX_PER_CALL]) for at in range(0, len(ids), MAX_PER_CALL))
        return [(list(page), np.array(list(page.values()), np.float32)) for page in pages]

    def close(self) -> None:
        super().close()
        if path := self._unique_path:
            self._unique_path = None
            release_unique_path(path)

    def drop(self) -> None:
        self.close()
        try:
            self._folder.drop()
        except NotDeleted as error:
            # Unlike the graph, the index is too slow to load for a server to close it between questions.
            with self._opened():
                self._connected().delete_collection(self._name)
            self.close()
            log.warning(
                f"{error.cause} It was emptied in place, so its files may still hold old vectors. "
                f"To clear them, close the programs that use this workspace. {REBUILD}"
            )

    def _connect(self, settings: Any) -> Any:
        import chromadb

        # After a failure the path stays claimed for good: Chroma keeps a half-started engine under it.
        path = claim_unique_path(self._folder.path)
        client = chromadb.PersistentClient(path, settings)
        self._unique_path = path
        return client

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from chromadb.errors import ChromaError

        try:
            yield
        except ChromaError as error:
            raise DamagedStore(
                f"Cannot use the vector index in {self._folder.path}: {error}.", REBUILD
            ) from error


class ServerVectors(VectorIndex):
    """Each workspace and tenant has a collection of its own, so one server can hold many."""

    def __init__(self, url: str, owner: str) -> None:
        super().__init__(f"hoptrace-{owner}")
        self._url = url

    def stamp(self) -> str | None:
        from chromadb.errors import NotFoundError

        with self._explained(), suppress(NotFoundError):
            collection = self._connected().get_collection(self._name, embedding_function=None)
            stamp: str | None = (collection.metadata or {}).get("stamp")
            return stamp
        return None

    def set_stamp(self, stamp: str) -> None:
        with self._opened() as collection:
            collection.modify(metadata={"stamp": stamp})

    def update(self, stale: Sequence[str], batches: Batches) -> None:
        self.set_stamp("")  # so that a copy of this workspace does not trust a partial write
        super().update(stale, batches)

    def drop(self) -> None:
        from chromadb.errors import NotFoundError

        self._collection = None
        with self._explained(), suppress(NotFoundError):
            self._connected().delete_collection(self._name)

    def _connect(self, settings: Any) -> Any:
        import chromadb
        import httpx

        # Chroma's own client would wait for ever on a server that does not answer.
        httpx.get(f"{self._url}/api/v2/heartbeat", timeout=HEARTBEAT_SECONDS).raise_for_status()
        # It has no setting for a timeout, and makes its first requests before one can be put on its session.
        client: Any = in_time(CALL_SECONDS, lambda: chromadb.HttpClient(self._url, settings=settings))
        client._server._session.timeout = httpx.Timeout(CALL_SECONDS, connect=HEARTBEAT_SECONDS)
        return client

    @contextmanager
    def _explained(self) -> Iterator[None]:
        import httpx
        from chromadb.errors import ChromaError

        try:
            yield
        except (httpx.HTTPError, TimeoutError) as error:
            raise StoreError(
                f"No Chroma server answers at {self._url}.", "Check the address, and that it runs."
            ) from error
        except ChromaError as error:
            raise StoreError(f"Chroma at {self._url} failed: {error}") from error
