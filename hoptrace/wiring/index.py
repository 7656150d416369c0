"""Chooses the construction agents, and builds the index graph from them."""

from dataclasses import asdict, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from hoptrace.agents.construction.context import IndexContext
from hoptrace.agents.construction.deduplicator import ChatDeduplicator
from hoptrace.agents.construction.extractor import ChatExtractor, Extractor
from hoptrace.agents.construction.team import ConstructionTeam
from hoptrace.domain.documents import Document
from hoptrace.domain.facts import Filters
from hoptrace.domain.reports import Estimate
from hoptrace.domain.schema import Growth
from hoptrace.ingest.pipeline import Pipeline, read_paths
from hoptrace.models.budget import Budget
from hoptrace.models.chat import Chat
from hoptrace.models.service import unknown_price
from hoptrace.offline.deduplicator import LocalDeduplicator
from hoptrace.offline.extractor import LocalExtractor
from hoptrace.offline.schema_expander import LocalSchemaExpander
from hoptrace.operations.estimate import estimate_indexing
from hoptrace.operations.remove import remove_documents
from hoptrace.tools.communities.summary_input import SummaryInputs
from hoptrace.tools.resolution.resolver import Resolver
from hoptrace.wiring import Parts

if TYPE_CHECKING:
    from langgraph.graph import StateGraph

_Remembered = TypeVar("_Remembered", Growth, Filters)


def index_builder(parts: Parts) -> "StateGraph[Any, Any, Any, Any]":
    from hoptrace.graphs.construction_steps import ConstructionSteps
    from hoptrace.graphs.index import build_index_graph
    from hoptrace.graphs.index_steps import IndexSteps
    from hoptrace.state.context import IndexRunContext, run_context

    settings, ledger, lock = parts.settings, parts.ledger, parts.lock
    parts.requested_seed()  # a mistake in the file is reported before any work
    default = _team(parts, parts.index_chat)
    team_with = lru_cache(maxsize=16)(lambda name: _team(parts, parts.chat_named(name, parts.index_chat)))

    def team() -> ConstructionTeam:
        name = run_context(IndexRunContext).model
        return team_with(name) if name else default

    construction = ConstructionSteps(
        IndexContext(ledger, lock, Budget(settings.max_tokens, settings.max_cost)),
        lambda: team().extractor,
        partial(_remember_settings, parts),
        settings.concurrency,
        settings.batch_tokens,
    )
    steps = IndexSteps(
        ledger,
        _pipeline(parts),
        parts.projections,
        lock,
        parts.stores.check_writable,
        partial(remove_documents, parts),
        parts.community_updater,
    )
    return build_index_graph(team, steps, construction, SummaryInputs(ledger, parts.search))


def estimate(parts: Parts, paths: list[str], given: list[Document], encoding: str | None) -> Estimate:
    items = [*given, *read_paths(paths, parts.workspace, encoding, parts.settings.seed)]
    extractor = _team(parts, parts.index_chat).extractor
    return estimate_indexing(items, parts.ledger, extractor, parts.seed, parts.settings.batch_tokens)


def _team(parts: Parts, chat: Chat | None) -> ConstructionTeam:
    settings, resolver = parts.settings, Resolver(parts.ledger, parts.embedder)
    if chat and settings.max_cost is not None and chat.price is None:
        raise unknown_price(chat.name)
    expander, deduplicator, summarizer = (
        parts.own_agent(role, chat) or chat for role in ("schema_expander", "deduplicator", "summarizer")
    )
    return ConstructionTeam(
        _extractor(parts, chat),
        parts.schema_expander(expander) if expander else LocalSchemaExpander(),
        ChatDeduplicator(resolver, deduplicator, settings.concurrency)
        if deduplicator
        else LocalDeduplicator(resolver),
        parts.summarizer_with(summarizer) if summarizer and settings.summaries == "eager" else None,
    )


def _extractor(parts: Parts, chat: Chat | None) -> Extractor:
    if own := parts.own_agent("extractor", chat):
        return ChatExtractor(own, parts.settings.examples, parts.settings.consensus)
    if chat is None:
        return LocalExtractor()
    if parts.cluster is None:
        return ChatExtractor(chat, parts.settings.examples, parts.settings.consensus)
    supplied = parts.supplied.index_model or (parts.supplied.model if chat is parts.chat else None)
    return parts.cluster.extractor(
        chat.name, supplied if chat is parts.index_chat else None, parts.ledger.replies
    )


def _pipeline(parts: Parts) -> Pipeline:
    guarded, cluster = parts.embedder, parts.cluster
    if cluster is None:
        return Pipeline(
            parts.ledger, guarded.name, guarded.embed, parts.folder, schema_file=parts.settings.seed
        )
    embed = cluster.embed(guarded.embedder, parts.supplied.embedder)
    return Pipeline(parts.ledger, guarded.name, embed, parts.folder, cluster.workers, parts.settings.seed)


def _remember_settings(parts: Parts) -> None:
    """Keeps the settings that shape the typed graph, so that later commands need not repeat them."""
    schemas, facts = parts.ledger.schemas, parts.ledger.facts
    given = parts.settings.model_dump(exclude_none=True)

    def updated(remembered: _Remembered) -> _Remembered:
        return replace(remembered, **{name: given[name] for name in asdict(remembered) if name in given})

    with parts.ledger.write():
        if parts.requested_seed() or schemas.seed() is None:
            schemas.adopt(parts.seed)
        schemas.set_growth(updated(schemas.growth()))
        facts.set_filters(updated(facts.filters()))
