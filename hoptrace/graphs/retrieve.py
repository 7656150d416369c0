"""The subgraph that retrieves for one sub-question."""

from typing import Literal

from langgraph.graph import END, START, StateGraph

from hoptrace.graphs.nodes.querying import MOST_PLANNINGS, Querying
from hoptrace.graphs.nodes.retrieving import Retrieving
from hoptrace.graphs.nodes.surveying import Surveying
from hoptrace.state.ask import Gathered, RetrievalState, RetrievalTask

ROUTES = {
    "entity": "entity_match",
    "triple": "triple_match",
    "path": "path_search",
    "community": "community_filter",
}


def build_retrieve_graph(
    retrieving: Retrieving, querying: Querying, surveying: Surveying
) -> StateGraph[RetrievalState, None, RetrievalTask, Gathered]:
    def route(state: RetrievalState) -> str:
        if state["part"].route == "community":
            return ROUTES["community"]
        return ROUTES[state["part"].route] if state["part"].number and retrieving.has_facts() else "report"

    graph = StateGraph(RetrievalState, input_schema=RetrievalTask, output_schema=Gathered)
    graph.add_node("chain_search", retrieving.chain_search)
    graph.add_node("entity_match", retrieving.entity_match)
    graph.add_node("triple_match", retrieving.triple_match)
    graph.add_node("path_search", retrieving.path_search)
    graph.add_node("community_filter", surveying.community_filter)
    graph.add_node("explorer", querying.explore)
    graph.add_node("planner", querying.plan)
    graph.add_node("cypher_generator", querying.write)
    graph.add_node("run_query", querying.run)
    graph.add_node("repair", querying.repair)
    graph.add_node("report", retrieving.report)

    graph.add_edge(START, "chain_search")
    graph.add_conditional_edges("chain_search", route, [*ROUTES.values(), "report"])
    graph.add_edge("entity_match", "explorer")
    graph.add_edge("triple_match", "explorer")
    graph.add_conditional_edges("path_search", after_path_search)
    graph.add_edge("community_filter", "report")
    graph.add_edge("explorer", "planner")
    graph.add_conditional_edges("planner", after_planner)
    graph.add_edge("cypher_generator", "run_query")
    graph.add_conditional_edges("run_query", after_query)
    graph.add_conditional_edges("repair", after_repair)
    graph.add_edge("report", END)
    return graph


def after_path_search(state: RetrievalState) -> Literal["explorer", "report"]:
    return "report" if state["results"] else "explorer"


def after_planner(state: RetrievalState) -> Literal["cypher_generator", "report"]:
    return "cypher_generator" if state["plans"] else "report"


def after_query(state: RetrievalState) -> Literal["repair", "cypher_generator", "report"]:
    return "repair" if state["query"] else after_planner(state)


def after_repair(state: RetrievalState) -> Literal["run_query", "cypher_generator", "planner", "report"]:
    if state["query"]:
        return "run_query"
    answered = any(result.answer_type for result in state["results"])
    if not state["plans"] and state["failures"] and not answered and state["plannings"] < MOST_PLANNINGS:
        return "planner"
    return after_planner(state)
