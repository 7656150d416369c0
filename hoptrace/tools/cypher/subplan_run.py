"""Runs a subplan's next query, and moves the state on to its next hop or its result."""

from dataclasses import replace
from typing import Any

from langgraph.config import get_stream_writer

from hoptrace.domain.answers import Attempt, Hop
from hoptrace.domain.errors import QueryError
from hoptrace.domain.moves import Result
from hoptrace.domain.plans import Query
from hoptrace.domain.reports import Progress
from hoptrace.state.query import QueryState
from hoptrace.tools.cypher.as_of import as_of_day
from hoptrace.tools.cypher.routes import run_query
from hoptrace.tools.cypher.source import GraphSource

NO_ROWS, TOO_MANY_ROWS = "It found no rows.", "It found more rows than the cap."
NEXT_HOP: dict[str, Any] = {"query": None, "attempts": [], "last_try": None}


def run_hop(graph: GraphSource, state: QueryState) -> dict[str, Any]:
    query, hop = state["query"], None
    assert query is not None
    try:
        day = state["as_of"] if query.is_written else None
        cypher = as_of_day(query.cypher, day, graph.shape(), graph.dialect) if day else query.cypher
        hop = run_query(graph, replace(query, cypher=cypher))
    except QueryError as error:
        problem = str(error)[:500]
    else:
        is_last = len(state["hops"]) + 1 == state["plans"][0].hop_count()
        # A later hop repeats this one's pattern, so only the last one's cap can cut the answer.
        if hop.rows and not (hop.capped and is_last):
            return accept_hop(state, query, hop, state["attempts"])
        problem = TOO_MANY_ROWS if hop.capped else NO_ROWS
    get_stream_writer()(Progress("run_query", detail=problem))
    return {"attempts": [*state["attempts"], Attempt(query.cypher, problem)], "last_try": hop}


def accept_hop(state: QueryState, query: Query, hop: Hop, repairs: list[Attempt]) -> dict[str, Any]:
    plan, hops = state["plans"][0], [*state["hops"], replace(hop, repairs=repairs)]
    if len(hops) < plan.hop_count() and hop.rows:
        return NEXT_HOP | {"hops": hops}
    result = Result(tuple(hops), plan.answer_type, query.answer_column)
    return NEXT_HOP | {"plans": state["plans"][1:], "hops": [], "results": [result, *state["results"]]}
