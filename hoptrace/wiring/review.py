"""Gives the construction agents a chat model, and builds the review subgraph from them."""

from functools import cache, partial
from threading import Semaphore
from typing import TYPE_CHECKING

from hoptrace.agents.construction.deduplicator import ChatDeduplicator
from hoptrace.agents.construction.extractor import CellExtractor, ChatExtractor
from hoptrace.agents.construction.schema_expander import ChatSchemaExpander
from hoptrace.agents.construction.team import ReviewTeam
from hoptrace.domain.reports import OnProgress, Progress, ignore_progress
from hoptrace.domain.reviews import Review, ReviewEstimate
from hoptrace.graphs.review import build_review_graph
from hoptrace.graphs.review_steps import ReviewSteps
from hoptrace.graphs.threads import Graph
from hoptrace.models.budget import Budget
from hoptrace.models.chat import Chat
from hoptrace.models.service import unknown_price
from hoptrace.operations.review import closest_quotes, review
from hoptrace.settings import NO_MODEL
from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.query import MOST_STEPS
from hoptrace.tools.resolution.resolver import Resolver
from hoptrace.tools.reviews.given import Columns, given_columns

if TYPE_CHECKING:
    from hoptrace.wiring import Parts


def reading_chat(parts: "Parts", answering: Chat | None) -> Chat | None:
    """A user's own sweeper, else a model that is named for indexing, else the one that answers."""
    is_named = parts.supplied.index_model is not None or parts.settings.index_model not in (None, NO_MODEL)
    chat = parts.index_chat if is_named else answering
    chat = parts.own_agent("sweeper", chat) or chat
    return chat and chat.for_questions(parts.settings.context_tokens)


def review_steps(parts: "Parts", chat: Chat | None) -> ReviewSteps:
    team, concurrency = cache(partial(_team, parts, chat)), parts.settings.concurrency
    return ReviewSteps(parts.ledger, parts.search, team, concurrency, Semaphore(concurrency))


def _team(parts: "Parts", chat: Chat | None) -> ReviewTeam:
    assert chat is not None  # with none, no review runs
    settings = parts.settings
    extractor: CellExtractor = ChatExtractor(chat)
    if settings.ray and "sweeper" not in parts.supplied.agents and parts.cluster:
        is_default = parts.chat is not None and chat.name == parts.chat.name
        supplied = parts.supplied.index_model or (parts.supplied.model if is_default else None)
        extractor = parts.cluster.extractor(chat.name, supplied, parts.ledger.replies)
    deduplicator = ChatDeduplicator(Resolver(parts.ledger, parts.embedder), chat)
    return ReviewTeam(extractor, ChatSchemaExpander(chat), deduplicator, chat)


def review_graph(steps: ReviewSteps) -> Graph:
    compiled = build_review_graph(steps).compile(checkpointer=False, name="review")
    # LangGraph sizes its pool by the machine's cores, and keeps one thread for streaming.
    return Graph.of(compiled).with_config(
        max_concurrency=steps.concurrency + 1, recursion_limit=10 * MOST_STEPS
    )


def run_review(
    parts: "Parts", listings: list[Listing], given: Columns, whole: bool, on_progress: OnProgress
) -> Review:
    settings, columns = parts.settings, given_columns(given)
    if (chat := reading_chat(parts, parts.chat)) is None:
        return closest_quotes(parts.ledger, parts.search, listings, columns, on_progress)
    if settings.max_cost is not None and chat.price is None:
        raise unknown_price(chat.name)
    if on_progress is not ignore_progress:
        on_progress(Progress("estimate", detail=str(estimate_review(parts, listings, given, whole))))
    graph, budget = review_graph(review_steps(parts, chat)), Budget(settings.max_tokens, settings.max_cost)
    return review(graph, parts.ledger, listings, columns, whole, budget, on_progress)


def estimate_review(parts: "Parts", listings: list[Listing], given: Columns, whole: bool) -> ReviewEstimate:
    columns, ids = given_columns(given), [item.id for item in listings]
    if (chat := reading_chat(parts, parts.chat)) is None:
        return ReviewEstimate(len(ids), 0)
    to_read, usage = review_steps(parts, chat).estimate(columns, ids, whole)
    return ReviewEstimate(len(ids), to_read, usage.calls, usage.input_tokens, usage.output_tokens, usage.cost)
