"""Chooses the retrieval agents, and builds the ask graph from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langgraph.graph import StateGraph

from hoptrace.agents.node import ByEffort, always
from hoptrace.agents.retrieval.answerer import ChatAnswerer
from hoptrace.agents.retrieval.cypher_generator import ChatCypherGenerator, CompilingGenerator
from hoptrace.agents.retrieval.decomposer import ChatDecomposer, WholeQuestion
from hoptrace.agents.retrieval.explorer import ChatExplorer, WalkingExplorer
from hoptrace.agents.retrieval.judge import ChatJudge
from hoptrace.agents.retrieval.planner import ChatPlanner
from hoptrace.agents.retrieval.repair import ChatRepair
from hoptrace.agents.retrieval.surveyor import Surveyor
from hoptrace.agents.retrieval.team import Team
from hoptrace.agents.retrieval.verifier import ChatVerifier, CodeVerifier
from hoptrace.graphs.ask import build_ask_graph
from hoptrace.graphs.ask_steps import AskSteps
from hoptrace.graphs.retrieve import build_retrieve_graph
from hoptrace.graphs.retrieve_steps import RetrieveSteps
from hoptrace.models.chat import Chat
from hoptrace.offline.answerer import LocalAnswerer
from hoptrace.offline.decomposer import LocalDecomposer
from hoptrace.offline.judge import LocalJudge
from hoptrace.offline.planner import LocalPlanner
from hoptrace.offline.reader import Reader
from hoptrace.offline.repair import LocalRepair
from hoptrace.offline.sentence_ranker import SentenceRanker
from hoptrace.offline.text_answer import Quoter
from hoptrace.settings import NO_MODEL
from hoptrace.tools.evidence.citations import Prover
from hoptrace.tools.evidence.gather import EvidenceCache
from hoptrace.wiring.tree import make_community_updater, make_summarizer

if TYPE_CHECKING:
    from hoptrace.wiring import Parts

PASSAGES_READ_QUICKLY, PASSAGES_READ_THOROUGHLY = 3, 6


@dataclass(frozen=True)
class AskParts:
    """What evaluation may substitute, to measure what a part adds."""

    team: Team
    steps: RetrieveSteps
    has_tree: Callable[[], bool]


def ask_parts(parts: "Parts") -> AskParts:
    return AskParts(
        _offline_team(parts) if parts.chat is None else _chat_team(parts, parts.chat),
        RetrieveSteps(parts.ledger, parts.search, parts.graph_source, parts.similarity),
        lambda: parts.ledger.communities.root() is not None,
    )


def ask_builder(parts: "Parts") -> StateGraph[Any, Any, Any, Any]:
    ledger, graph, chosen = parts.ledger, parts.graph_source, parts.ask_parts()
    surveyor = Surveyor(ledger, parts.search, graph, parts.similarity, make_community_updater(parts))
    return build_ask_graph(
        chosen.team,
        AskSteps(ledger, EvidenceCache(ledger), Prover(ledger, graph), parts.check_ready),
        build_retrieve_graph(chosen.team, chosen.steps, surveyor, parts.settings.repairs),
        chosen.has_tree,
        parts.settings.passes,
    )


def _offline_team(parts: "Parts") -> Team:
    graph, similarity = parts.graph_source, parts.similarity
    reader = None if parts.settings.reader == NO_MODEL else Reader(parts.settings.reader)
    ranker = SentenceRanker(parts.search, similarity, reader)
    quick = LocalAnswerer(Quoter(ranker, PASSAGES_READ_QUICKLY))
    return Team(
        always(LocalDecomposer(parts.ledger, parts.search, similarity, splits=reader is not None)),
        always(WalkingExplorer(graph, similarity)),
        always(LocalPlanner(graph, similarity)),
        always(CompilingGenerator(graph)),
        always(LocalRepair()),
        ByEffort(quick, quick, LocalAnswerer(Quoter(ranker, PASSAGES_READ_THOROUGHLY))),
        always(CodeVerifier()),
        always(LocalJudge()),
        always(make_summarizer(parts, None)),
    )


def _chat_team(parts: "Parts", chat: Chat) -> Team:
    """Before escalation, only the answerer costs a call."""
    graph, similarity = parts.graph_source, parts.similarity
    decomposer = ChatDecomposer(chat, parts.ledger, graph.shape, similarity)
    walker, planner = WalkingExplorer(graph, similarity), LocalPlanner(graph, similarity)
    summarizer = make_summarizer(parts, chat)
    return Team(
        ByEffort(WholeQuestion(), WholeQuestion(decomposer), decomposer),
        ByEffort(walker, walker, ChatExplorer(chat, walker)),
        ByEffort(planner, planner, ChatPlanner(chat)),
        always(ChatCypherGenerator(chat, graph)),
        ByEffort(LocalRepair(), LocalRepair(), ChatRepair(chat, graph)),
        ByEffort(ChatAnswerer(chat, tries=1), ChatAnswerer(chat), ChatAnswerer(chat)),
        ByEffort(CodeVerifier(), CodeVerifier(), ChatVerifier(chat)),
        ByEffort(LocalJudge(), LocalJudge(), ChatJudge(chat)),
        ByEffort(make_summarizer(parts, None), summarizer, summarizer),
    )
