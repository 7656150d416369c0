"""The construction agents that the wiring chose for a workspace."""

from dataclasses import dataclass

from hoptrace.agents.construction.deduplicator import Deduplicator
from hoptrace.agents.construction.extractor import Extractor
from hoptrace.agents.construction.schema_expander import SchemaExpander
from hoptrace.agents.construction.summarizer import Summarizer


@dataclass(frozen=True)
class ConstructionTeam:
    extractor: Extractor
    schema_expander: SchemaExpander
    deduplicator: Deduplicator
    summarizer: Summarizer | None  # None leaves each summary until a question needs it
