"""Repair: changes a failed query's predicates and bindings, and keeps its shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from hoptrace.agents.retrieval.cypher_generator import Task, query_from
from hoptrace.domain.answers import Attempt
from hoptrace.domain.plans import Query
from hoptrace.models.chat import Chat
from hoptrace.prompts import cypher_generator as prompts
from hoptrace.tools.cypher.source import GraphSource


class Repair(Protocol):
    def repair(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        """None says that the query stands as it is."""


class LocalRepair:
    """A compiled query follows edges that were just seen, so what it finds, or does not, is the answer."""

    def repair(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        return None


@dataclass(frozen=True)
class ChatRepair:
    chat: Chat
    graph: GraphSource

    def repair(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        prompt = prompts.repair(
            task.dated_question, task.interface.text, query, attempts, self.graph.dialect.notes
        )
        reply = self.chat.ask(prompt, prompts.Cypher)
        repaired = query_from(reply, query.description)
        unchanged = (repaired.cypher, repaired.parameters) == (query.cypher, query.parameters)
        return repaired if reply.cypher and not unchanged else None
