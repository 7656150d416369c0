"""Brings all that is derived from the extractions up to date after a change, with no chat call."""

from collections.abc import Iterator
from contextlib import contextmanager

from hoptrace.operations.parts import WorkspaceParts
from hoptrace.tools.resolution.resolver import Resolver


def settle(parts: WorkspaceParts) -> None:
    """Derives the typed graph and its tree again. Call it inside a write."""
    parts.offline_schema_expander.expand(parts.ledger.schemas)
    Resolver(parts.ledger, parts.embedder).settle()
    parts.community_updater.update()


@contextmanager
def settled_after(parts: WorkspaceParts) -> Iterator[None]:
    with parts.ledger.write():
        yield
        settle(parts)
    parts.projections.catch_up()
