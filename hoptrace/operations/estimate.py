"""What the construction agents would spend on some documents."""

from collections.abc import Sequence

from hoptrace.agents.construction.extractor import Extractor
from hoptrace.domain.documents import Document, Failure
from hoptrace.domain.reports import Estimate
from hoptrace.domain.schema import Schema
from hoptrace.domain.usage import total_usage
from hoptrace.ingest.left_out import remarks_on
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.extraction.batches import in_batches, would_be_pending

# What the deduplicator and the expander are allowed, as a share of what the extractor uses.
OTHER_AGENTS = 0.05


def estimate_indexing(
    items: Sequence[Document | Failure], ledger: Ledger, extractor: Extractor, seed: Schema, batch_tokens: int
) -> Estimate:
    """Counts the extractor's real prompts. The other agents' depend on its replies, so a share is added."""
    documents = [item for item in items if isinstance(item, Document)]
    signature = extractor.signature(seed)
    excerpts = would_be_pending(ledger.extractions, signature, documents) if signature else []
    usage = total_usage(extractor.estimate(lot, seed) for lot in in_batches(excerpts, batch_tokens))
    more = 1 + OTHER_AGENTS
    return Estimate(
        len(documents),
        len(excerpts),
        int(usage.calls * more),
        round(usage.input_tokens * more),
        round(usage.output_tokens * more),
        usage.cache_hits,
        usage.cost and usage.cost * more if usage.calls else 0.0,
        tuple(item for item in items if isinstance(item, Failure)),
        remarks_on(documents),
    )
