"""Changes other than indexing. Each reaches into several parts of a workspace, and makes no chat call."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from hoptrace.agents.construction.schema_expander import LocalSchemaExpander
from hoptrace.domain.errors import UsageError
from hoptrace.domain.reports import (
    AttachReport,
    ImportReport,
    OnProgress,
    Progress,
    RebuildReport,
    RemoveReport,
)
from hoptrace.domain.schema import NewTypes
from hoptrace.operations.rebuild import stage_vectors
from hoptrace.operations.remove import Removal, find_removal, take_out
from hoptrace.stores.vacuum import scrub
from hoptrace.tools.resolution.resolver import Resolver
from hoptrace.wiring import Parts
from hoptrace.wiring.tree import make_community_updater


def remove(parts: Parts, names: Sequence[str], purge: bool) -> RemoveReport:
    leaving = find_removal(parts.ledger, names)
    if names:
        take_out_and_settle(parts, leaving)
    if purge:
        _purge(parts)
    else:
        parts.projections.catch_up()
    return RemoveReport(leaving.documents, leaving.imports, purge)


def take_out_and_settle(parts: Parts, leaving: Removal) -> None:
    """In one transaction, so that a kill leaves all of it or none."""
    with parts.ledger.write():
        take_out(parts.ledger, leaving)
        _settle(parts)


def add_graph(parts: Parts, paths: Sequence[str], on_progress: OnProgress) -> ImportReport:
    from hoptrace.operations.import_graph import import_graph

    on_progress(Progress("import"))
    report = import_graph(parts.ledger, paths)
    on_progress(Progress("communities"))
    make_community_updater(parts).update()
    on_progress(Progress("update the stores"))
    parts.projections.catch_up()
    parts.graph_source.anchor_index()
    return report


def attach(parts: Parts, url: str | None, sample: int, on_progress: OnProgress) -> AttachReport:
    database = parts.attach(url, sample)
    on_progress(Progress("index the names"))
    parts.graph_source.anchor_index()
    shape = parts.graph_source.shape()
    return AttachReport(
        database,
        {label.name: label.count for label in shape.labels},
        {f"(:{s.source})-[:{s.type}]->(:{s.target})": s.count for s in shape.signatures},
        {label.name: {p.name: p.type for p in label.properties} for label in shape.labels},
    )


def change_schema(parts: Parts, rulings: Mapping[str, bool], new_types: NewTypes | None) -> None:
    schemas = parts.ledger.schemas
    with _settled_after(parts):
        schemas.rule_on(rulings)
        if new_types:
            schemas.set_growth(replace(schemas.growth(), new_types=new_types))


def undo_merge(parts: Parts, merge_id: str) -> None:
    with _settled_after(parts):
        if not parts.ledger.entities.keep_apart(merge_id):
            raise UsageError(f"There is no merge {merge_id}. See `hoptrace merges`.")


def rebuild_communities(parts: Parts) -> None:
    make_community_updater(parts).update(anew=True)
    parts.projections.catch_up()


def rebuild(parts: Parts, on_progress: OnProgress) -> RebuildReport:
    ledger, embedder, embedded = parts.ledger, parts.chosen_embedder(), 0
    if embedder.name != ledger.recall("embedder"):
        embedder.embed_query("a")  # one that does not work is not remembered, even with no passage to embed
        embedded = stage_vectors(ledger, embedder, on_progress)
        with ledger.write():
            ledger.upkeep.adopt_staged(embedder.name)
            ledger.remember("embedder", embedder.name)
            _settle(parts)
    on_progress(Progress("rebuild the stores"))
    _remake_projections(parts)
    return RebuildReport(embedder.name, embedded)


def _settle(parts: Parts) -> None:
    """Derives the typed graph and its tree again. Call it inside a write."""
    LocalSchemaExpander().expand(parts.ledger.schemas)
    Resolver(parts.ledger, parts.embedder).settle()
    make_community_updater(parts).update()


@contextmanager
def _settled_after(parts: Parts) -> Iterator[None]:
    with parts.ledger.write():
        yield
        _settle(parts)
    parts.projections.catch_up()


def _remake_projections(parts: Parts) -> None:
    parts.ledger.upkeep.rebuild_words()
    parts.projections.catch_up(anew=True)
    parts.graph_source.remake_anchor_index()


def _purge(parts: Parts) -> None:
    """Stores only mark what they delete, so each is written again. The ledger goes last."""
    ledger = parts.ledger
    with ledger.write():
        ledger.replies.forget_answers()
        ledger.upkeep.drop_unused_summaries()
        ledger.passages.drop_unused_vectors()
        ledger.schemas.forget_withdrawn()
    _remake_projections(parts)
    parts.stores.purge()
    scrub(ledger.database.path)
