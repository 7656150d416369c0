"""The agents that build the typed graph."""

from dataclasses import dataclass

from hoptrace.agents.construction.deduplicator import Deduplicator
from hoptrace.agents.construction.extractor import Extractor
from hoptrace.agents.construction.schema_expander import SchemaExpander


@dataclass(frozen=True)
class Builders:
    extractor: Extractor
    schema_expander: SchemaExpander
    deduplicator: Deduplicator
