"""A question grows the typed graph: the agents that index define a relation, and read documents for it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass

from hoptrace.agents.construction.deduplicator import ChatDeduplicator
from hoptrace.agents.construction.extractor import OUTPUT_PER_INPUT, ChatExtractor
from hoptrace.agents.construction.schema_expander import ChatSchemaExpander
from hoptrace.domain.errors import UsageError
from hoptrace.domain.extraction import Excerpt
from hoptrace.domain.reports import ignore_progress
from hoptrace.domain.schema import Schema, SchemaType
from hoptrace.models.chat import Chat
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.settle import settle
from hoptrace.prompts.extractor import ONLY_LISTED
from hoptrace.tools.extraction.batches import in_batches
from hoptrace.tools.resolution.resolver import Resolver


@dataclass(frozen=True)
class RelationReader:
    parts: WorkspaceParts
    chat: Chat
    most_tokens: int  # for one reading, by the estimate
    batch_tokens: int
    concurrency: int
    is_read_only: bool

    def define(self, wanted: Sequence[str]) -> list[SchemaType]:
        schemas = self.parts.ledger.schemas
        if self.is_read_only or schemas.growth().new_types != "auto":
            raise UsageError("No question may add a relation to this workspace.")
        types = ChatSchemaExpander(self.chat).relations_for(wanted, schemas.current())
        with self.parts.writing():
            known = {(own.kind, own.name) for own in schemas.asked()}
            schemas.ask_for([own for own in types if (own.kind, own.name) not in known])
        return [type for type in types if type.kind == "relation"]

    def read_on(self, relations: Sequence[str], document_ids: Sequence[str] | None) -> list[str]:
        ledger, names = self.parts.ledger, ", ".join(relations)
        if not (unread := ledger.extractions.unread_for(relations, document_ids)):
            return []
        tokens = round(ledger.passages.characters_in(unread) / 4 * (1 + OUTPUT_PER_INPUT / 2))
        if tokens > self.most_tokens or self.is_read_only:
            why = (
                "the workspace is read-only"
                if self.is_read_only
                else f"that would take about {tokens:,} tokens"
            )
            return [f"{len(unread):,} passages were not read for {names}: {why}."]
        self._read(ledger.extractions.excerpts(unread), relations)
        left = ledger.extractions.unread_for(relations, document_ids)
        return [f"{len(left):,} passages could not be read for {names}."] if left else []

    def _read(self, excerpts: Sequence[Excerpt], relations: Sequence[str]) -> None:
        parts, ledger, schema = self.parts, self.parts.ledger, self.parts.ledger.schemas.current()
        wanted = [type for type in schema.of_kind("relation") if type.name in relations]
        ends = {end for type in wanted for end in (*type.subjects, *type.objects)}
        has_any_end = not all(type.subjects and type.objects for type in wanted)
        seed = Schema(
            "asked", (*(t for t in schema.of_kind("entity") if t.name in ends or has_any_end), *wanted)
        )
        extractor = ChatExtractor(self.chat, examples=False, approach=ONLY_LISTED)

        def read(batch: Sequence[Excerpt]) -> None:
            for extraction in extractor.extract(batch, seed):
                if not extraction.failure:
                    ledger.extractions.add_reading(extraction, relations)

        with parts.writing():
            try:
                with ThreadPoolExecutor(self.concurrency) as pool:
                    batches = in_batches(excerpts, self.batch_tokens)
                    for call in [pool.submit(copy_context().run, read, batch) for batch in batches]:
                        call.result()
                resolver = Resolver(ledger, parts.embedder)
                ChatDeduplicator(resolver, self.chat, self.concurrency).deduplicate(ignore_progress)
            finally:  # what was paid for enters, even if a call failed
                with ledger.write():
                    settle(parts)
                parts.projections.catch_up()
