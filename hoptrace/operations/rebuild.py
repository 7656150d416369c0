"""Makes the stores again from the ledger, with another embedder if one was chosen."""

from hoptrace.domain.names import content_of
from hoptrace.domain.reports import OnProgress, Progress, RebuildReport
from hoptrace.ingest.pipeline import PASSAGES_PER_EMBEDDING
from hoptrace.models.embedder import Embedder
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.settle import settle
from hoptrace.stores.ledger import Ledger
from hoptrace.text.condensed import condensed


def rebuild(parts: WorkspaceParts, on_progress: OnProgress) -> RebuildReport:
    ledger, embedder, embedded = parts.ledger, parts.chosen_embedder(), 0
    if embedder.name != ledger.recall("embedder"):
        embedder.embed_query("a")  # a broken embedder must fail here, even with no passage to embed
        embedded = _stage_vectors(ledger, embedder, on_progress)
        with ledger.write():
            ledger.upkeep.adopt_staged(embedder.name)
            ledger.remember("embedder", embedder.name)
            settle(parts)
    on_progress(Progress("rebuild the stores"))
    remake_projections(parts)
    return RebuildReport(embedder.name, embedded)


def remake_projections(parts: WorkspaceParts) -> None:
    parts.ledger.upkeep.rebuild_words()
    parts.projections.catch_up(anew=True)
    parts.graph_source.remake_anchor_index()


def _stage_vectors(ledger: Ledger, embedder: Embedder, on_progress: OnProgress) -> int:
    """Returns how many passages it embedded. The old vectors stay in use meanwhile.

    Each batch is stored, so a run that was cut short resumes.
    """
    total, batches = ledger.upkeep.unstaged(embedder.name, PASSAGES_PER_EMBEDDING)
    done = 0
    for passages in batches:
        vectors = embedder.embed([condensed(passage) for passage in passages])
        ledger.upkeep.stage(embedder.name, dict(zip(map(content_of, passages), vectors, strict=True)))
        done += len(passages)
        on_progress(Progress("embed", done, total))
    return done
