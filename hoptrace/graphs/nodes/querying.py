"""The nodes that explore, plan, write, run and repair Cypher."""

from dataclasses import dataclass, replace

from langgraph.config import get_stream_writer

from hoptrace.agents.retrieval.cypher_generator import Task
from hoptrace.agents.retrieval.explorer import Hints
from hoptrace.agents.retrieval.team import Team, Teams
from hoptrace.domain.answers import Attempt, Hop, Result
from hoptrace.domain.errors import QueryError
from hoptrace.domain.plans import Query
from hoptrace.domain.reports import Progress
from hoptrace.graphs.nodes.metering import Update, counted
from hoptrace.state.ask import RetrievalState
from hoptrace.tools.cypher.routes import run_query
from hoptrace.tools.cypher.source import GraphSource

MOST_PLANNINGS = 2
_NEXT_HOP: Update = {"query": None, "attempts": [], "last_try": None}


@dataclass(frozen=True)
class Querying:
    graph: GraphSource
    teams: Teams
    most_repairs: int

    @counted
    def explore(self, state: RetrievalState) -> Update:
        seen = {row.get("relation") for result in state["results"] for hop in result.hops for row in hop.rows}
        hints = Hints(state["anchors"], frozenset(filter(None, seen)), state["on_date"])
        interface = self._team(state).explorer.explore(state["part"].text, hints)
        paths = sum(len(reach.branches) for reach in interface.reaches)
        get_stream_writer()(
            Progress("explorer", detail=f"{paths} paths near {len(interface.reaches)} anchors")
        )
        return {"interface": interface}

    @counted
    def plan(self, state: RetrievalState) -> Update:
        plans = self._team(state).planner.plan(state["part"].text, state["interface"], state["failures"])
        described = (" ".join([*(link.name for link in plan.links), *plan.goals]) for plan in plans)
        get_stream_writer()(Progress("planner", detail=" | ".join(described)))
        return _NEXT_HOP | {"plans": plans, "plannings": state["plannings"] + 1, "failures": [], "hops": []}

    @counted
    def write(self, state: RetrievalState) -> Update:
        query = self._team(state).cypher_generator.write(_task(state))
        get_stream_writer()(Progress("cypher_generator", detail=query.description))
        return {"query": query}

    def run(self, state: RetrievalState) -> Update:
        query, hop = state["query"], None
        assert query is not None
        try:
            hop = run_query(self.graph, query)
        except QueryError as error:
            problem = str(error)[:500]
        else:
            is_last = len(state["hops"]) + 1 == state["plans"][0].hop_count()
            # A later hop repeats this one's pattern, so only the last one's cap can cut the answer.
            if hop.rows and not (hop.capped and is_last):
                return _accepted(state, query, hop, state["attempts"])
            problem = "It found more rows than the cap." if hop.capped else "It found no rows."
        get_stream_writer()(Progress("run_query", detail=problem))
        return {"attempts": [*state["attempts"], Attempt(query.cypher, problem)], "last_try": hop}

    @counted
    def repair(self, state: RetrievalState) -> Update:
        query, attempts, hop = state["query"], state["attempts"], state["last_try"]
        assert query is not None
        has_tries = len(attempts) <= self.most_repairs
        if has_tries and (repaired := self._team(state).repair.repair(_task(state), query, attempts)):
            get_stream_writer()(Progress("repair", detail=attempts[-1].problem))
            return {"query": repaired}
        if hop and (hop.rows or has_tries):  # cut short, or truly empty
            return _accepted(state, query, hop, attempts[:-1])
        failure = f"{query.description}: {attempts[-1].problem} The query was: {query.cypher}"
        return _NEXT_HOP | {
            "plans": state["plans"][1:],
            "hops": [],
            "failures": [*state["failures"], failure],
        }

    def _team(self, state: RetrievalState) -> Team:
        return self.teams.at(state["is_thorough"])


def _task(state: RetrievalState) -> Task:
    return Task(state["part"].text, state["interface"], state["plans"][0], state["hops"], state["on_date"])


def _accepted(state: RetrievalState, query: Query, hop: Hop, repairs: list[Attempt]) -> Update:
    plan, hops = state["plans"][0], [*state["hops"], replace(hop, repairs=repairs)]
    if len(hops) < plan.hop_count() and hop.rows:
        return _NEXT_HOP | {"hops": hops}
    result = Result(tuple(hops), plan.answer_type, query.answer_column)
    return _NEXT_HOP | {"plans": state["plans"][1:], "hops": [], "results": [result, *state["results"]]}
