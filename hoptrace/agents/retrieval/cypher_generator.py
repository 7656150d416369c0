"""The Cypher generator: one read-only, parameterised query for each hop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.domain.answers import Hop
from hoptrace.domain.moves import Result
from hoptrace.domain.plans import Interface, Query, Subplan
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.models.tokens import clipped
from hoptrace.prompts import cypher_generator as prompts
from hoptrace.prompts.prompt import Prompt
from hoptrace.state.query import QueryState
from hoptrace.stores.cypher_guard.check import extract_query
from hoptrace.tools.cypher.compiler import Compiler
from hoptrace.tools.cypher.literals import with_parameters
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.results import describe_result


@dataclass(frozen=True)
class Task:
    """The hop after `done`, of one subplan."""

    question: str
    interface: Interface
    plan: Subplan
    done: Sequence[Hop]
    as_of: str | None = None

    @property
    def dated_question(self) -> str:
        return dated(self.question, self.as_of)


def dated(question: str, as_of: str | None) -> str:
    return question + (
        f" (As of {as_of}. Code keeps the query to that day's facts: add no condition for it.)"
        if as_of
        else ""
    )


class CypherGenerator(Protocol):
    def write(self, task: Task) -> Query: ...


@dataclass(frozen=True)
class CompilingGenerator:
    """Compiles a plain hop, which needs no model."""

    graph: GraphSource

    def write(self, task: Task) -> Query:
        return Compiler(self.graph, task.as_of).hop(task.plan, len(task.done))


@dataclass(frozen=True)
class ChatCypherGenerator:
    """Only a goal in words costs a call. A plain hop is compiled, and the planner's own query is kept."""

    chat: Chat
    graph: GraphSource

    def write(self, task: Task) -> Query:
        if task.plan.query:
            return task.plan.query
        goal = len(task.done) - len(task.plan.links)
        if not 0 <= goal < len(task.plan.goals):
            return CompilingGenerator(self.graph).write(task)
        earlier = describe_result(Result((task.done[-1],), task.plan.answer_type)) if task.done else ""
        step = task.plan.goals[goal]

        def prompt(room: int) -> Prompt:
            before = clipped(earlier, room // 3)
            interface = clipped(task.interface.text, room - room // 3 if before else room)
            return prompts.prompt(task.dated_question, interface, step, before, self.graph.dialect.notes)

        return query_from(self.chat.ask_within(prompt, prompts.Cypher), step)


def query_from(reply: prompts.Cypher, description: str) -> Query:
    given = {parameter.name.lstrip("$"): parameter.value for parameter in reply.parameters}
    return Query(*with_parameters(extract_query(reply.cypher or ""), given), description, is_written=True)


def task_of(state: QueryState) -> Task:
    return Task(state["question"], state["interface"], state["plans"][0], state["hops"], state["as_of"])


def write_query(generator: CypherGenerator, state: QueryState) -> Update:
    query = generator.write(task_of(state))
    get_stream_writer()(Progress("cypher_generator", detail=query.description))
    return {"query": query}
