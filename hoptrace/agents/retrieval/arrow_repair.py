"""Turns a reversed arrow round with no call. Neo4j reports no error for one: it just finds nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hoptrace.agents.retrieval.cypher_generator import Task
from hoptrace.agents.retrieval.repair import Repair
from hoptrace.domain.answers import Attempt
from hoptrace.domain.plans import Query
from hoptrace.tools.cypher.source import GraphSource


@dataclass(frozen=True)
class ArrowsFirst:
    graph: GraphSource
    otherwise: Repair

    def repair(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        from langchain_neo4j.chains.graph_qa.cypher_utils import CypherQueryCorrector, Schema

        known = [Schema(s.source, s.type, s.target) for s in self.graph.shape().signatures]
        turned = CypherQueryCorrector(known)(query.cypher)  # empty if neither direction exists
        if turned and turned not in (query.cypher, *(attempt.cypher for attempt in attempts)):
            return replace(query, cypher=turned)
        return self.otherwise.repair(task, query, attempts)
