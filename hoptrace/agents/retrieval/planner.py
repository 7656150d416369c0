"""The planner: chooses subplans from the interface alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval.cypher_generator import dated, query_from
from hoptrace.domain.graph import Shape
from hoptrace.domain.plans import Anchor, AnswerType, Interface, Link, Subplan
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.models.tokens import clipped
from hoptrace.prompts import planner as prompts
from hoptrace.prompts.cypher_generator import Cypher
from hoptrace.state.query import QueryState
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.cypher.subplan_run import NEXT_HOP

MOST_SUBPLANS = 3
MOST_HOPS = 5
MOST_PLANNINGS = 2


class Planner(Protocol):
    def plan(
        self, question: str, interface: Interface, failures: Sequence[str], as_of: str | None
    ) -> list[Subplan]: ...


@dataclass(frozen=True)
class ChatPlanner:
    chat: Chat
    graph: GraphSource

    def plan(
        self, question: str, interface: Interface, failures: Sequence[str], as_of: str | None
    ) -> list[Subplan]:
        question, dialect = dated(question, as_of), self.graph.dialect.notes
        reply = self.chat.ask_within(
            lambda room: prompts.prompt(question, clipped(interface.text, room), failures, dialect),
            prompts.Plan,
        )
        return [
            _subplan(question, planned, reply.answer_type, interface, self.graph.shape())
            for planned in reply.subplans[:MOST_SUBPLANS]
        ]


def _subplan(
    question: str, planned: prompts.PlannedPath, kind: AnswerType, interface: Interface, shape: Shape
) -> Subplan:
    """The part of a path that was explored is compiled. The rest is left to the generator, in words."""
    if planned.cypher and planned.cypher.strip():
        query = query_from(Cypher(cypher=planned.cypher, parameters=planned.parameters), question)
        return Subplan(None, goals=(question,), answer_type=kind, query=query)
    number = planned.anchor or 0
    reach = interface.reaches[number - 1] if 0 < number <= len(interface.reaches) else None
    anchor: Anchor | None = reach.anchor if reach and reach.anchor.key else None
    path = [name.replace(" ", "").lower() for name in planned.path[:MOST_HOPS]]
    links: tuple[Link, ...] = ()
    for branch in reach.branches if reach else ():
        followed = [_as_named(link, name, shape) for link, name in zip(branch.links, path, strict=False)]
        if len(followed) == len(branch.links) > len(links) and all(followed):
            links = tuple(filter(None, followed))
    goals = tuple(goal for goal in planned.goals if goal.strip())
    if unexplored := planned.path[len(links) : MOST_HOPS]:
        goals = (" ".join([f"Follow {', then '.join(unexplored)}.", *goals[:1]]), *goals[1:])
    if goals and planned.property:
        goals = (*goals[:-1], f"{goals[-1]} Return {planned.property}.")
    if anchor is None and not goals:
        goals = (question,)
    return Subplan(anchor, links, goals[: max(1, MOST_HOPS - len(links))], kind, property=planned.property)


def _as_named(link: Link, name: str, shape: Shape) -> Link | None:
    """A name with no arrow goes either way, which only a relation within one label can."""
    own, signature = link.name.replace(" ", "").lower(), shape.signatures[link.signature]
    if name == own:
        return link
    if name == own.replace("<", "").replace(">", ""):
        return replace(link, either_way=signature.source == signature.target)
    return None


def plan(planner: Planner, state: QueryState) -> Update:
    plans = planner.plan(state["question"], state["interface"], state["failures"], state["as_of"])
    described = (" ".join([*(link.name for link in plan.links), *plan.goals]) for plan in plans)
    get_stream_writer()(Progress("planner", detail=" | ".join(described)))
    return NEXT_HOP | {"plans": plans, "plannings": state["plannings"] + 1, "failures": [], "hops": []}
