"""Prevents mixing vectors from different embedders in one workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoptrace.domain.errors import WorkspaceError
from hoptrace.models.embedder import Embedder, OnnxEmbedder, Vectors
from hoptrace.stores.ledger import Ledger


@dataclass(frozen=True)
class GuardedEmbedder:
    """Checks on every call, since another process may switch the embedder of an open workspace."""

    embedder: Embedder
    ledger: Ledger
    folder: Path

    @property
    def name(self) -> str:
        return self.embedder.name

    def embed(self, texts: Sequence[str]) -> Vectors:
        self.check()
        return self.embedder.embed(texts)

    def embed_query(self, text: str) -> Vectors:
        self.check()
        return self.embedder.embed_query(text)

    def legibility(self, text: str) -> float:
        return self.embedder.legibility(text)

    def check(self) -> None:
        with self.ledger.read():
            stored, recipe = self.ledger.recall("embedder"), self.ledger.upkeep.recipe()
        if stored not in (None, self.name):
            raise WorkspaceError(
                f"{self.folder} was indexed with {stored}, not {self.name}.",
                f"Open it again with that one, or run `hoptrace rebuild --embedder {self.name}` to switch.",
                public="This workspace was indexed with another embedder.",
            )
        if isinstance(self.embedder, OnnxEmbedder) and self.embedder.recipe != recipe:
            raise WorkspaceError(f"{self.folder} was embedded anew while it was open. Open it again.")
