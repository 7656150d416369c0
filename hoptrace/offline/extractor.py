"""The extractor's stand-in."""

from collections.abc import Iterator, Sequence

from hoptrace.domain.extraction import Excerpt, Extraction
from hoptrace.domain.schema import Schema
from hoptrace.domain.usage import Usage


class LocalExtractor:
    """Extracts nothing: typed facts need a model. The graph then holds only sentences and names."""

    def signature(self, seed: Schema) -> str | None:
        return None

    def extract(self, excerpts: Sequence[Excerpt], seed: Schema) -> Iterator[Extraction]:
        return (Extraction(excerpt.passage.id) for excerpt in excerpts)

    def estimate(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return Usage()

    def worst_case(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        return Usage()
