"""Prevents mixing vectors from different embedders in one workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoptrace.domain.errors import WorkspaceError
from hoptrace.models.embedder import Embedder, Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.migrations import PLAIN_EMBEDDER


def as_indexed(embedder: Embedder, ledger: Ledger) -> Embedder:
    """Vectors that are kept from format 1 can only be compared with others made in the same way."""
    return embedder.plain() if ledger.recall(PLAIN_EMBEDDER) == embedder.name else embedder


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
        return as_indexed(self.embedder, self.ledger).embed(texts)

    def embed_query(self, text: str) -> Vectors:
        self.check()
        return as_indexed(self.embedder, self.ledger).embed_query(text)

    def legibility(self, text: str) -> float:
        return as_indexed(self.embedder, self.ledger).legibility(text)

    def plain(self) -> "GuardedEmbedder":
        return self

    def check(self) -> None:
        with self.ledger.read():
            stored, plain = self.ledger.recall("embedder"), self.ledger.recall(PLAIN_EMBEDDER)
        if stored not in (None, self.name):
            raise WorkspaceError(
                f"{self.folder} was indexed with {stored}, not {self.name}. "
                f"Open it again with that one, or run `hoptrace rebuild --embedder {self.name}` to switch."
            )
        # A switch checks inside its own transaction, and leaves no vector of format 1.
        if plain and plain != stored:
            self.ledger.remember(PLAIN_EMBEDDER, "")
