"""Chooses the retrieval agents, and builds the ask graph from them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from langgraph.graph import StateGraph

from hoptrace.agents.retrieval.answerer import ChatAnswerer, LocalAnswerer
from hoptrace.agents.retrieval.arrow_repair import ArrowsFirst
from hoptrace.agents.retrieval.cypher_generator import ChatCypherGenerator, LocalCypherGenerator
from hoptrace.agents.retrieval.decomposer import ChatDecomposer, LocalDecomposer
from hoptrace.agents.retrieval.explorer import ChatExplorer, LocalExplorer, ShapeOnlyExplorer
from hoptrace.agents.retrieval.judge import ChatJudge, LocalJudge
from hoptrace.agents.retrieval.planner import ChatPlanner, LocalPlanner, OneShotPlanner
from hoptrace.agents.retrieval.repair import ChatRepair, LocalRepair
from hoptrace.agents.retrieval.team import Team, Teams
from hoptrace.agents.retrieval.verifier import ChatVerifier, LocalVerifier
from hoptrace.graphs.ask import build_ask_graph
from hoptrace.graphs.nodes.asking import Asking
from hoptrace.graphs.nodes.querying import Querying
from hoptrace.graphs.nodes.retrieving import Retrieving
from hoptrace.graphs.nodes.surveying import Surveying
from hoptrace.graphs.retrieve import build_retrieve_graph
from hoptrace.offline.reader import Reader
from hoptrace.offline.sentence_ranker import Reading
from hoptrace.offline.text_answer import Quoter
from hoptrace.settings import NO_MODEL
from hoptrace.tools.evidence.citations import Prover
from hoptrace.tools.evidence.gather import EvidenceCache
from hoptrace.wiring.tree import make_community_updater, make_summarizer

if TYPE_CHECKING:
    from hoptrace.wiring import Parts

PASSAGES_READ_QUICKLY, PASSAGES_READ_THOROUGHLY = 3, 6


def ask_builder(parts: "Parts") -> StateGraph[Any, Any, Any, Any]:
    settings, ledger, graph = parts.settings, parts.ledger, parts.graph_source
    teams = _teams(parts)
    retrieve = build_retrieve_graph(
        Retrieving(ledger, parts.search, graph, parts.similarity, teams, settings.without),
        Querying(graph, teams, settings.repairs),
        Surveying(ledger, parts.search, graph, parts.similarity, make_community_updater(parts), teams),
    )
    return build_ask_graph(
        Asking(
            ledger,
            teams,
            EvidenceCache(ledger),
            Prover(ledger, graph),
            settings.passes,
            "communities" not in settings.without,
            parts.check_not_empty,
        ),
        retrieve,
    )


def _teams(parts: "Parts") -> Teams:
    ledger, graph, similarity, chat = parts.ledger, parts.graph_source, parts.similarity, parts.chat
    reader = None if parts.settings.reader == NO_MODEL else Reader(parts.settings.reader)
    reading, explorer = Reading(parts.search, similarity, reader), LocalExplorer(graph, similarity)
    local = Team(
        LocalDecomposer(ledger, parts.search, splits=reader is not None),
        explorer,
        LocalPlanner(graph, similarity),
        LocalCypherGenerator(graph),
        LocalRepair(),
        LocalAnswerer(Quoter(reading, PASSAGES_READ_QUICKLY)),
        LocalVerifier(),
        LocalJudge(),
        make_summarizer(parts, None),
    )
    if chat is None:
        return Teams(
            local, local, replace(local, answerer=LocalAnswerer(Quoter(reading, PASSAGES_READ_THOROUGHLY)))
        )
    without, repair = parts.settings.without, ChatRepair(chat, graph)
    whole = LocalDecomposer(ledger, parts.search, splits=False)
    return Teams(
        replace(local, decomposer=whole, answerer=ChatAnswerer(chat, tries=1)),
        replace(
            local, decomposer=whole, answerer=ChatAnswerer(chat), summarizer=make_summarizer(parts, chat)
        ),
        Team(
            whole
            if "decomposer" in without
            else ChatDecomposer(chat, ledger, graph, similarity, "schema" not in without),
            ShapeOnlyExplorer(graph) if "explorer" in without else ChatExplorer(chat, explorer),
            OneShotPlanner() if "planner" in without else ChatPlanner(chat),
            ChatCypherGenerator(chat, graph),
            ArrowsFirst(graph, repair) if graph.dialect.ignores_wrong_arrows else repair,
            ChatAnswerer(chat),
            LocalVerifier() if "verifier" in without else ChatVerifier(chat),
            LocalJudge() if "verifier" in without else ChatJudge(chat),
            make_summarizer(parts, chat),
        ),
    )
