"""The construction agents that the wiring chose for a workspace."""

from dataclasses import dataclass

from hoptrace.agents.construction.deduplicator import ChatDeduplicator, Deduplicator
from hoptrace.agents.construction.extractor import CellExtractor, Extractor
from hoptrace.agents.construction.schema_expander import ChatSchemaExpander, SchemaExpander
from hoptrace.agents.construction.summarizer import Summarizer
from hoptrace.models.chat import Chat


@dataclass(frozen=True)
class ConstructionTeam:
    extractor: Extractor
    schema_expander: SchemaExpander
    deduplicator: Deduplicator
    summarizer: Summarizer | None  # None leaves each summary until a question needs it


@dataclass(frozen=True)
class ReviewTeam:
    extractor: CellExtractor
    schema_expander: ChatSchemaExpander
    deduplicator: ChatDeduplicator
    chat: Chat  # theirs, whose context sizes what is read in one call
