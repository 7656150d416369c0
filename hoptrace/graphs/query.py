"""The subgraph of the tool `query`: one question in, the rows of its subplans out."""

from dataclasses import replace
from functools import partial

from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval.cypher_generator import write_query
from hoptrace.agents.retrieval.explorer import explore
from hoptrace.agents.retrieval.planner import MOST_PLANNINGS, plan
from hoptrace.agents.retrieval.repair import repair_query
from hoptrace.agents.retrieval.team import Agents
from hoptrace.domain.reports import Progress
from hoptrace.state.query import QueryInput, QueryState
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.cypher.subplan_run import run_hop


def build_query_graph(
    agents: Agents, routes: Routes, most_repairs: int
) -> StateGraph[QueryState, None, QueryInput, QueryState]:
    graph = StateGraph(QueryState, input_schema=QueryInput)
    graph.add_node("anchor", partial(anchor, routes))
    graph.add_node("explorer", partial(explore, agents.explorer))
    graph.add_node("planner", partial(plan, agents.planner))
    graph.add_node("cypher_generator", partial(write_query, agents.cypher_generator))
    graph.add_node("run_query", partial(run_hop, routes.source))
    graph.add_node("repair", partial(repair_query, agents.repair, most_repairs))

    graph.add_edge(START, "anchor")
    graph.add_conditional_edges("anchor", after_anchor, ["explorer", END])
    graph.add_conditional_edges("explorer", after_explorer, ["planner", END])
    graph.add_conditional_edges("planner", after_planner, ["cypher_generator", END])
    graph.add_edge("cypher_generator", "run_query")
    graph.add_conditional_edges("run_query", after_query, ["repair", "cypher_generator", END])
    graph.add_conditional_edges("repair", after_repair, ["run_query", "cypher_generator", "planner", END])
    return graph


def anchor(routes: Routes, state: QueryState) -> Update:
    routes, question = replace(routes, as_of=state["as_of"]), state["question"]
    anchors = routes.anchors(question)
    get_stream_writer()(Progress("anchor", detail=", ".join(anchor.value for anchor in anchors[:3])))
    results = routes.enter(state["route"], question, anchors, state["near"])
    return {"anchors": anchors, "results": results, "failures": [], "plannings": 0}


def after_anchor(state: QueryState) -> str:
    return END if state["route"] == "path" and state["results"] else "explorer"


def after_explorer(state: QueryState) -> str:
    return "planner" if state["interface"].text else END


def after_planner(state: QueryState) -> str:
    return "cypher_generator" if state["plans"] else END


def after_query(state: QueryState) -> str:
    return "repair" if state["query"] else after_planner(state)


def after_repair(state: QueryState) -> str:
    if state["query"]:
        return "run_query"
    answered = any(result.answer_type for result in state["results"])
    if not state["plans"] and state["failures"] and not answered and state["plannings"] < MOST_PLANNINGS:
        return "planner"
    return after_planner(state)
