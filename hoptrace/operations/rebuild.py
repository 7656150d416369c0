"""Embeds every passage with another embedder, while the old vectors stay in use."""

from hoptrace.domain.names import content_of, embedded_text
from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.ingest.pipeline import PASSAGES_PER_EMBEDDING
from hoptrace.models.embedder import Embedder
from hoptrace.stores.ledger import Ledger


def stage_vectors(ledger: Ledger, embedder: Embedder, on_progress: OnProgress) -> int:
    """Each lot is kept, so a run that was cut short resumes. Returns how many passages it embedded."""
    total, lots = ledger.upkeep.unstaged(embedder.name, PASSAGES_PER_EMBEDDING)
    done = 0
    for passages in lots:
        vectors = embedder.embed([embedded_text(passage) for passage in passages])
        ledger.upkeep.stage(embedder.name, dict(zip(map(content_of, passages), vectors, strict=True)))
        done += len(passages)
        on_progress(Progress("embed", done, total))
    return done
