"""The subgraph that makes one move."""

from collections.abc import Callable
from functools import partial

from langgraph.graph import END, START, StateGraph

from hoptrace.agents.node import agent_node
from hoptrace.agents.retrieval.answerer import answer_move
from hoptrace.agents.retrieval.cypher_generator import write_query
from hoptrace.agents.retrieval.explorer import explore
from hoptrace.agents.retrieval.planner import MOST_PLANNINGS, plan
from hoptrace.agents.retrieval.repair import repair_query
from hoptrace.agents.retrieval.surveyor import Surveyor
from hoptrace.agents.retrieval.sweeper import sweep
from hoptrace.agents.retrieval.team import Team
from hoptrace.graphs.retrieve_steps import RetrieveSteps
from hoptrace.state.ask import Gathered, RetrievalState, RetrievalTask
from hoptrace.state.context import AskContext
from hoptrace.tools.cypher.subplan_run import run_hop

ROUTES = {
    "entity": "entity_match",
    "triple": "triple_match",
    "path": "path_search",
}
MOVES = ["search", "read", "sweep", "calculate", "survey"]
ENDS = ["sub_answerer", "report"]


def build_retrieve_graph(
    team: Callable[[], Team], steps: RetrieveSteps, surveyor: Surveyor, most_repairs: int
) -> StateGraph[RetrievalState, AskContext, RetrievalTask, Gathered]:
    def after_search(state: RetrievalState) -> str:
        move = state["move"]
        if move.route == "community":
            return "survey"
        is_open = move.number and not (state["filter"] or move.documents) and steps.has_facts()
        return ROUTES[move.route] if is_open else finish(state)

    def after_start(state: RetrievalState) -> str:
        move = state["move"]
        if move.kind != "query":
            return "search" if move.kind == "lookup" else move.kind
        return finish(state) if state["filter"] else ROUTES.get(move.route, "triple_match")

    graph = StateGraph(RetrievalState, AskContext, input_schema=RetrievalTask, output_schema=Gathered)
    graph.add_node("start", steps.start)
    graph.add_node("search", steps.chain_search)
    graph.add_node("read", steps.read)
    graph.add_node(
        "sweep", agent_node(sweep, lambda: team().sweeper, steps.ledger, steps.search, steps.graph)
    )
    graph.add_node("calculate", steps.calculate)
    graph.add_node("entity_match", steps.entity_match)
    graph.add_node("triple_match", steps.triple_match)
    graph.add_node("path_search", steps.path_search)
    graph.add_node("survey", agent_node(surveyor.survey, lambda: team().summarizer))
    graph.add_node("explorer", agent_node(explore, lambda: team().explorer, steps.tables))
    graph.add_node("planner", agent_node(plan, lambda: team().planner))
    graph.add_node("cypher_generator", agent_node(write_query, lambda: team().cypher_generator))
    graph.add_node("run_query", partial(run_hop, steps.graph))
    graph.add_node("repair", agent_node(repair_query, lambda: team().repair, most_repairs))
    graph.add_node("sub_answerer", agent_node(answer_move, lambda: team().answerer, steps.ledger))
    graph.add_node("report", steps.report)

    graph.add_edge(START, "start")
    graph.add_conditional_edges("start", after_start, [*MOVES, *ROUTES.values(), *ENDS])
    graph.add_conditional_edges("search", after_search, ["survey", *ROUTES.values(), *ENDS])
    for move in MOVES[1:]:
        graph.add_conditional_edges(move, finish, ENDS)
    graph.add_conditional_edges("entity_match", after_match, ["explorer", *ENDS])
    graph.add_conditional_edges("triple_match", after_match, ["explorer", *ENDS])
    graph.add_conditional_edges("path_search", after_path_search, ["explorer", *ENDS])
    graph.add_conditional_edges("explorer", after_explorer, ["planner", *ENDS])
    graph.add_conditional_edges("planner", after_planner, ["cypher_generator", *ENDS])
    graph.add_edge("cypher_generator", "run_query")
    graph.add_conditional_edges("run_query", after_query, ["repair", "cypher_generator", *ENDS])
    graph.add_conditional_edges("repair", after_repair, ["run_query", "cypher_generator", "planner", *ENDS])
    graph.add_edge("sub_answerer", "report")
    graph.add_edge("report", END)
    return graph


def finish(state: RetrievalState) -> str:
    return "sub_answerer" if state["is_needed"] else "report"


def after_match(state: RetrievalState) -> str:
    return finish(state) if state["move"].kind == "search" else "explorer"


def after_path_search(state: RetrievalState) -> str:
    return finish(state) if state["results"] else after_match(state)


def after_explorer(state: RetrievalState) -> str:
    return "planner" if state["interface"].text else finish(state)


def after_planner(state: RetrievalState) -> str:
    return "cypher_generator" if state["plans"] else finish(state)


def after_query(state: RetrievalState) -> str:
    return "repair" if state["query"] else after_planner(state)


def after_repair(state: RetrievalState) -> str:
    if state["query"]:
        return "run_query"
    answered = any(result.answer_type for result in state["results"])
    if not state["plans"] and state["failures"] and not answered and state["plannings"] < MOST_PLANNINGS:
        return "planner"
    return after_planner(state)
