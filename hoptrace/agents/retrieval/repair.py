"""Repair: changes a failed query's predicates and bindings, and keeps its shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval.cypher_generator import Task, query_from, task_of
from hoptrace.domain.answers import Attempt
from hoptrace.domain.plans import Query
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.models.tokens import clipped
from hoptrace.prompts import repair as prompts
from hoptrace.prompts.cypher_generator import Cypher
from hoptrace.state.query import QueryState
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.cypher.subplan_run import NEXT_HOP, NO_ROWS, TOO_MANY_ROWS, accept_hop
from hoptrace.tools.cypher.values import has_only_stored_values


class Repair(Protocol):
    def repair(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        """None says that the query stands as it is."""


@dataclass(frozen=True)
class ChatRepair:
    chat: Chat
    graph: GraphSource

    def repair(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        if self.graph.dialect.ignores_wrong_arrows and (turned := self._with_right_arrows(query, attempts)):
            return turned
        if self._stands(task, query, attempts):
            return None
        question, interface, dialect = task.dated_question, task.interface.text, self.graph.dialect.notes
        reply = self.chat.ask_within(
            lambda room: prompts.prompt(question, clipped(interface, room), query, attempts, dialect), Cypher
        )
        repaired = query_from(reply, query.description)
        unchanged = (repaired.cypher, repaired.parameters) == (query.cypher, query.parameters)
        return repaired if reply.cypher and not unchanged else None

    def _stands(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> bool:
        """Too few or too many rows earn one repair, and none where no value or arrow is in doubt."""
        problem = attempts[-1].problem
        if problem not in (NO_ROWS, TOO_MANY_ROWS):
            return False
        is_compiled = len(task.done) < len(task.plan.links) or not task.plan.goals
        if is_compiled or any(attempt.problem == problem for attempt in attempts[:-1]):
            return True
        within_a_label = (s.type for s in self.graph.shape().signatures if s.source == s.target)
        arrows = " ".join(re.findall(r"<-\[[^\]]*\]|\[[^\]]*\]->", query.cypher))
        may_be_reversed = any(name in arrows for name in within_a_label)
        return problem == NO_ROWS and not may_be_reversed and has_only_stored_values(query, self.graph)

    def _with_right_arrows(self, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        """Costs no call. Neo4j reports no error for a reversed arrow: it just finds nothing."""
        from langchain_neo4j.chains.graph_qa.cypher_utils import CypherQueryCorrector, Schema

        known = [Schema(s.source, s.type, s.target) for s in self.graph.shape().signatures]
        turned = CypherQueryCorrector(known)(query.cypher)  # empty if neither direction exists
        is_new = turned and turned not in (query.cypher, *(attempt.cypher for attempt in attempts))
        return replace(query, cypher=turned) if is_new else None


def repair_query(repair: Repair, most_repairs: int, state: QueryState) -> Update:
    query, attempts, hop = state["query"], state["attempts"], state["last_try"]
    assert query is not None
    has_tries = len(attempts) <= most_repairs
    if has_tries and (repaired := repair.repair(task_of(state), query, attempts)):
        get_stream_writer()(Progress("repair", detail=attempts[-1].problem))
        return {"query": repaired}
    if hop and (hop.rows or has_tries):  # cut short, or truly empty
        return accept_hop(state, query, hop, attempts[:-1])
    failure = f"{query.description}: {attempts[-1].problem} The query was: {query.cypher}"
    return NEXT_HOP | {"plans": state["plans"][1:], "hops": [], "failures": [*state["failures"], failure]}
