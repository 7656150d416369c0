"""Chooses the retrieval agents, and builds the ask graph from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from langgraph.graph import StateGraph

from hoptrace.agents.node import ByEffort, always
from hoptrace.agents.retrieval.answerer import ChatAnswerer
from hoptrace.agents.retrieval.cypher_generator import ChatCypherGenerator, CompilingGenerator
from hoptrace.agents.retrieval.decomposer import ChatDecomposer, WholeQuestion
from hoptrace.agents.retrieval.explorer import ChatExplorer, WalkingExplorer
from hoptrace.agents.retrieval.judge import ChatJudge, TrustingJudge
from hoptrace.agents.retrieval.planner import ChatPlanner
from hoptrace.agents.retrieval.repair import ChatRepair
from hoptrace.agents.retrieval.surveyor import Surveyor
from hoptrace.agents.retrieval.sweeper import ChatSweeper
from hoptrace.agents.retrieval.team import Team
from hoptrace.agents.retrieval.verifier import ChatVerifier, CodeVerifier
from hoptrace.domain.plans import Briefing
from hoptrace.domain.schema import Schema
from hoptrace.graphs.ask import build_ask_graph
from hoptrace.graphs.ask_steps import AskSteps
from hoptrace.graphs.retrieve import build_retrieve_graph
from hoptrace.graphs.retrieve_steps import RetrieveSteps
from hoptrace.models.budget import Budget
from hoptrace.models.chat import Chat
from hoptrace.offline.answerer import LocalAnswerer
from hoptrace.offline.decomposer import LocalDecomposer
from hoptrace.offline.planner import LocalPlanner
from hoptrace.offline.reader import Reader
from hoptrace.offline.repair import LocalRepair
from hoptrace.offline.sentence_ranker import SentenceRanker
from hoptrace.offline.short_answer import ShortAnswers
from hoptrace.settings import NO_MODEL
from hoptrace.state.context import AskContext, run_context
from hoptrace.tools.evidence.catalogue import describe_workspace
from hoptrace.tools.evidence.citations import Prover
from hoptrace.tools.evidence.gather import EvidenceCache
from hoptrace.tools.evidence.witness import Witness
from hoptrace.tools.read import Library
from hoptrace.wiring.tree import make_community_updater, make_summarizer

if TYPE_CHECKING:
    from hoptrace.wiring import Parts

_Agent = TypeVar("_Agent")


@dataclass(frozen=True)
class AskParts:
    """What evaluation may substitute, to measure what a part adds."""

    team: Team
    steps: RetrieveSteps
    has_tree: Callable[[], bool]


def ask_parts(parts: "Parts") -> AskParts:
    return AskParts(
        _team(parts, parts.chat),
        RetrieveSteps(parts.ledger, parts.search, parts.graph_source, parts.similarity),
        lambda: parts.ledger.communities.root() is not None,
    )


def ask_builder(parts: "Parts") -> StateGraph[Any, Any, Any, Any]:
    ledger, graph, chosen = parts.ledger, parts.graph_source, parts.ask_parts()
    surveyor = Surveyor(
        ledger, parts.search, graph, parts.similarity, make_community_updater(parts), chosen.has_tree
    )
    team_with = lru_cache(maxsize=16)(lambda name: _team(parts, parts.chat_named(name, parts.chat)))

    def team() -> Team:
        name = run_context(AskContext).model
        return team_with(name) if name else chosen.team

    prover = Prover(ledger, Witness(ledger, graph))
    return build_ask_graph(
        team,
        AskSteps(ledger, EvidenceCache(ledger), prover, parts.check_ready, parts.settings.instructions),
        build_retrieve_graph(team, chosen.steps, surveyor, parts.settings.repairs),
        chosen.has_tree,
        parts.settings.passes,
    )


def _team(parts: "Parts", chat: Chat | None) -> Team:
    """A user's own agent fills its role at every effort."""
    chat = chat and chat.for_questions()
    team = _offline_team(parts) if chat is None else _chat_team(parts, chat)
    own: dict[str, Any] = {}
    for role in parts.supplied.agents:
        if hasattr(team, role) and (agent := parts.own_agent(role, chat)):
            member = getattr(_chat_team(parts, agent), role)
            own[role] = always(member.deep) if isinstance(member, ByEffort) else member
    return replace(team, **own)


def _offline_team(parts: "Parts") -> Team:
    graph, similarity = parts.graph_source, parts.similarity
    reader = None if parts.settings.reader == NO_MODEL else Reader(parts.settings.reader)
    short_answers = ShortAnswers(parts.search, reader, similarity) if reader else None
    return Team(
        always(LocalDecomposer(parts.ledger, parts.search, similarity, reader)),
        always(WalkingExplorer(graph, similarity)),
        always(LocalPlanner(graph, similarity)),
        always(CompilingGenerator(graph)),
        always(LocalRepair()),
        always(LocalAnswerer(parts.ledger, SentenceRanker(parts.search), short_answers)),
        always(CodeVerifier()),
        always(TrustingJudge()),
        always(make_summarizer(parts, None)),
        sweeper=None,
    )


def _chat_team(parts: "Parts", chat: Chat) -> Team:
    """At `fast` only the answerer costs a call. At `auto` it also chooses the moves, and is its own judge."""
    ledger, graph, similarity, settings = parts.ledger, parts.graph_source, parts.similarity, parts.settings

    def workspace(briefing: Briefing) -> str:
        library = Library(ledger, parts.search, briefing.filter, briefing.as_of)
        return describe_workspace(library, bool(graph.shape().labels), ledger.communities.root() is not None)

    def schema() -> Schema | None:
        return ledger.schemas.current() if ledger.extractions.produced_facts() else None

    def with_calls(fast: _Agent, other: _Agent) -> ByEffort[_Agent]:
        return ByEffort(fast, other, other)

    decomposer = ChatDecomposer(chat, workspace, schema, graph.shape, similarity)
    walker, has_text = WalkingExplorer(graph, similarity), ledger.documents.any
    return Team(
        ByEffort(WholeQuestion(has_text, "lookup"), WholeQuestion(has_text, "query", decomposer), decomposer),
        with_calls(walker, ChatExplorer(chat, walker)),
        with_calls(LocalPlanner(graph, similarity), ChatPlanner(chat, graph)),
        always(ChatCypherGenerator(chat, graph)),
        with_calls(LocalRepair(), ChatRepair(chat, graph)),
        with_calls(ChatAnswerer(chat, workspace, tries=1), ChatAnswerer(chat, workspace)),
        with_calls(CodeVerifier(), ChatVerifier(chat)),
        ByEffort(TrustingJudge(), TrustingJudge(), ChatJudge(chat, workspace)),
        with_calls(make_summarizer(parts, None), make_summarizer(parts, chat)),
        ChatSweeper(chat, Budget(settings.sweep_tokens), settings.concurrency),
    )
