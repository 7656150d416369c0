"""Chooses the retrieval agents and their tools, and builds the ask graph from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from langgraph.graph import StateGraph

from hoptrace.agents.retrieval.answerer import ChatAnswerer
from hoptrace.agents.retrieval.cypher_generator import ChatCypherGenerator, CompilingGenerator
from hoptrace.agents.retrieval.decomposer import ChatDecomposer, WholeQuestion
from hoptrace.agents.retrieval.explorer import ChatExplorer, WalkingExplorer
from hoptrace.agents.retrieval.judge import ChatJudge, TrustingJudge
from hoptrace.agents.retrieval.planner import ChatPlanner
from hoptrace.agents.retrieval.repair import ChatRepair
from hoptrace.agents.retrieval.team import Agents, Team
from hoptrace.agents.retrieval.verifier import ChatVerifier, CodeVerifier
from hoptrace.domain.answers import Effort
from hoptrace.domain.schema import Schema
from hoptrace.graphs.ask import build_ask_graph
from hoptrace.graphs.ask_steps import AskSteps
from hoptrace.graphs.desk import Desk
from hoptrace.graphs.query import build_query_graph
from hoptrace.models.budget import Budget
from hoptrace.models.chat import Chat
from hoptrace.offline.answerer import LocalAnswerer
from hoptrace.offline.decomposer import LocalDecomposer
from hoptrace.offline.lookup import Lookup
from hoptrace.offline.planner import LocalPlanner
from hoptrace.offline.reader import Reader
from hoptrace.offline.repair import LocalRepair
from hoptrace.offline.sentence_ranker import SentenceRanker
from hoptrace.offline.short_answer import ShortAnswers
from hoptrace.operations.growth import RelationReader
from hoptrace.operations.replay import Rerun
from hoptrace.settings import NO_MODEL
from hoptrace.state.context import AskContext, run_context
from hoptrace.stores.private_copy import is_read_only
from hoptrace.tools.calculate import CalculateTool, recalculate
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.evidence.citations import AnswerRenderer
from hoptrace.tools.evidence.witness import Witness
from hoptrace.tools.find import FindTool
from hoptrace.tools.follow import FollowTool
from hoptrace.tools.list_documents import ListTool
from hoptrace.tools.outline import OutlineTool
from hoptrace.tools.own import OwnTool
from hoptrace.tools.query import QueryTool
from hoptrace.tools.ranked_search import SearchTool
from hoptrace.tools.read import ReadTool
from hoptrace.tools.review import ReviewTool, reread
from hoptrace.tools.sql import SqlTool
from hoptrace.tools.summarise import SummariseTool
from hoptrace.tools.survey import SurveyTool
from hoptrace.tools.tool import Tool
from hoptrace.wiring.review import reading_chat, review_graph, review_steps

if TYPE_CHECKING:
    from hoptrace.wiring import Parts


@dataclass(frozen=True)
class AskParts:
    """What evaluation may substitute, to measure what a part adds."""

    agents: Callable[[Chat | None, Effort], Agents]
    search: SearchTool
    has_tree: Callable[[], bool]


def ask_parts(parts: "Parts") -> AskParts:
    reader = None if parts.settings.reader == NO_MODEL else Reader(parts.settings.reader)
    return AskParts(
        lambda chat, effort: _agents(parts, chat, effort, reader),
        SearchTool(Routes(parts.graph_source, parts.similarity)),
        lambda: parts.ledger.communities.root() is not None,
    )


def ask_builder(parts: "Parts") -> StateGraph[Any, Any, Any, Any]:
    ledger, settings, chosen = parts.ledger, parts.settings, parts.ask_parts()
    chat_named = lru_cache(maxsize=16)(lambda name: _for_questions(parts, parts.chat_named(name, parts.chat)))

    @lru_cache(maxsize=48)
    def team(model: str | None, effort: Effort) -> Team:
        agents, is_fast = chosen.agents(chat_named(model), effort), effort == "fast"
        return Team(
            agents,
            {tool.name: tool for tool in _tools(parts, chosen, agents)},
            passes=1 if is_fast else settings.passes,
            rewrites=0 if is_fast else 1,
        )

    desk = Desk(ledger, parts.search, lambda effort: team(run_context(AskContext).model, effort))
    renderer = AnswerRenderer(ledger, Witness(ledger, parts.graph_source))
    steps = AskSteps(desk, renderer, parts.check_ready, chosen.has_tree, settings.instructions)
    return build_ask_graph(steps, _tools(parts, chosen, team(None, "auto").agents))


def _tools(parts: "Parts", chosen: AskParts, agents: Agents) -> list[Tool]:
    graph, settings, search = parts.graph_source, parts.settings, chosen.search
    subgraph = build_query_graph(agents, search.routes, settings.repairs).compile(name=QueryTool.name)
    query = QueryTool(
        parts.ledger, graph, subgraph, trusts_plans=not isinstance(agents.planner, LocalPlanner)
    )
    is_offline = isinstance(agents.decomposer, LocalDecomposer) or isinstance(agents.answerer, LocalAnswerer)
    updater, review = parts.community_updater, review_graph(review_steps(parts, agents.sweeper))
    limits = settings.sweep_tokens, settings.batch_tokens, settings.concurrency
    reader = agents.sweeper
    grow = RelationReader(parts, reader, *limits, is_read_only(parts.folder)) if reader else None
    return [
        Lookup(search, query) if is_offline else search,
        FindTool(parts.ledger, settings.query_seconds),
        ReadTool(),
        OutlineTool(),
        ListTool(parts.ledger),
        ReviewTool(parts.ledger, review, settings.sweep_tokens, agents.sweeper is not None, grow),
        SqlTool(parts.ledger, parts.stores.limits),
        SummariseTool(agents.sweeper, Budget(settings.sweep_tokens), settings.concurrency),
        FollowTool(parts.ledger, settings.query_rows, grow),
        query,
        CalculateTool(),
        SurveyTool(
            parts.ledger, search, search.routes, updater, chosen.has_tree, agents.summarizer.summarise
        ),
        *(OwnTool(tool, settings.timeout) for tool in parts.supplied.tools),
    ]


def reruns(parts: "Parts") -> dict[str, Rerun]:
    own = (OwnTool(tool, parts.settings.timeout) for tool in parts.supplied.tools)
    ours: dict[str, Rerun] = {
        CalculateTool.name: recalculate,
        FindTool.name: FindTool(parts.ledger, parts.settings.query_seconds).rerun,
        FollowTool.name: FollowTool(parts.ledger, parts.settings.query_rows).rerun,
        ListTool.name: ListTool(parts.ledger).rerun,
        ReviewTool.name: partial(reread, parts.ledger),
        SqlTool.name: SqlTool(parts.ledger, parts.stores.limits).rerun,
    }
    return ours | {tool.name: tool.call for tool in own}


def _for_questions(parts: "Parts", chat: Chat | None) -> Chat | None:
    return chat and chat.for_questions(parts.settings.context_tokens)


def _agents(parts: "Parts", chat: Chat | None, effort: Effort, reader: Reader | None) -> Agents:
    """A user's own agent fills its role at every effort."""
    agents = _offline_agents(parts, reader) if chat is None else _chat_agents(parts, chat, effort)
    for role in parts.supplied.agents:
        if (
            role != "sweeper"
            and hasattr(agents, role)
            and (own := _for_questions(parts, parts.own_agent(role, chat)))
        ):
            agents = replace(agents, **{role: getattr(_chat_agents(parts, own, "deep"), role)})
    return replace(agents, sweeper=reading_chat(parts, chat))


def _offline_agents(parts: "Parts", reader: Reader | None) -> Agents:
    graph, similarity = parts.graph_source, parts.similarity
    short_answers = ShortAnswers(parts.search, reader, similarity) if reader else None
    return Agents(
        decomposer=LocalDecomposer(similarity, reader),
        explorer=WalkingExplorer(graph, similarity),
        planner=LocalPlanner(graph, similarity),
        cypher_generator=CompilingGenerator(graph),
        repair=LocalRepair(),
        answerer=LocalAnswerer(parts.ledger, SentenceRanker(parts.search), short_answers),
        verifier=CodeVerifier(),
        judge=TrustingJudge(),
        summarizer=parts.summarizer_with(None),
    )


def _chat_agents(parts: "Parts", chat: Chat, effort: Effort) -> Agents:
    """At `fast` only the answerer costs a call. At `auto` it also chooses the moves, and is its own judge."""
    ledger, graph, similarity = parts.ledger, parts.graph_source, parts.similarity
    if effort == "fast":
        return replace(
            _offline_agents(parts, None),
            decomposer=WholeQuestion(),
            cypher_generator=ChatCypherGenerator(chat, graph),
            answerer=ChatAnswerer(chat, tries=1),
        )

    def schema() -> Schema | None:
        return ledger.schemas.current() if ledger.extractions.produced_facts() else None

    return Agents(
        decomposer=ChatDecomposer(chat, schema, graph.shape, similarity)
        if effort == "deep"
        else WholeQuestion(),
        explorer=ChatExplorer(chat, WalkingExplorer(graph, similarity)),
        planner=ChatPlanner(chat, graph),
        cypher_generator=ChatCypherGenerator(chat, graph),
        repair=ChatRepair(chat, graph),
        answerer=ChatAnswerer(chat),
        verifier=ChatVerifier(chat),
        judge=ChatJudge(chat) if effort == "deep" else TrustingJudge(),
        summarizer=parts.summarizer_with(chat),
    )
