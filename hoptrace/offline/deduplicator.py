"""The deduplicator's stand-in."""

from dataclasses import dataclass

from hoptrace.domain.documents import Failure
from hoptrace.domain.reports import OnProgress
from hoptrace.tools.resolution.resolver import Resolver


@dataclass(frozen=True)
class LocalDeduplicator:
    """Merges equal names and stated aliases. A doubtful pair stays apart until a model has seen it."""

    resolver: Resolver

    def deduplicate(self, on_progress: OnProgress) -> list[Failure]:
        self.resolver.settle()
        return []
