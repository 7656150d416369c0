"""The decomposer: reads the question, makes it stand alone, and chooses the first moves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import ByEffort, Update
from hoptrace.agents.retrieval.moves import DescribeWorkspace, briefing_of, moves_of
from hoptrace.domain.errors import UsageError
from hoptrace.domain.graph import Shape
from hoptrace.domain.plans import Briefing, Decomposition, Move, MoveKind
from hoptrace.domain.reports import Progress
from hoptrace.domain.schema import Schema
from hoptrace.models.chat import Chat
from hoptrace.prompts import decomposer as prompts
from hoptrace.state.ask import AskState
from hoptrace.tools.cypher.interface import describe_shape
from hoptrace.tools.cypher.similarity import Similarity, content_words


class Decomposer(Protocol):
    def decompose(self, briefing: Briefing) -> Decomposition: ...


@dataclass(frozen=True)
class ChatDecomposer:
    chat: Chat
    workspace: DescribeWorkspace
    schema: Callable[[], Schema | None]
    shape: Callable[[], Shape]
    similarity: Similarity

    def decompose(self, briefing: Briefing) -> Decomposition:
        question, history = briefing.question.text, briefing.history
        # Learned types and sample values come from every document, so a filter leaves them out.
        schema, shape = (None, Shape()) if briefing.filter else (self.schema(), self.shape())
        described = describe_shape(shape, content_words(question), self.similarity)
        prompt = prompts.prompt(question, history, self.workspace(briefing), schema, described)
        reply = self.chat.ask(prompt, prompts.Parts)
        whole = reply.question.strip() if history and reply.question.strip() else question
        return Decomposition(whole, moves_of(reply.moves, whole) or (Move(1, whole),))


@dataclass(frozen=True)
class WholeQuestion:
    """One move with the question as it is, and no call. A follow-up is searched with the turn before it.
    A query cannot be, so that goes to `for_follow_ups`."""

    has_text: Callable[[], bool]
    on_a_graph: MoveKind
    for_follow_ups: Decomposer | None = None

    def decompose(self, briefing: Briefing) -> Decomposition:
        question, kind = briefing.question.text, "search" if self.has_text() else self.on_a_graph
        if kind != "search" and briefing.history and self.for_follow_ups:
            return self.for_follow_ups.decompose(briefing)
        earlier = tuple(f"{turn.question} {turn.answer[:80]}" for turn in briefing.history)
        return Decomposition(question, (Move(1, question, kind=kind, earlier=earlier),))


def decompose(decomposers: ByEffort[Decomposer], has_tree: Callable[[], bool], state: AskState) -> Update:
    scope = "local" if state["filter"] else state["scope"]
    if (is_forced := scope in ("global", "hybrid")) and not has_tree():
        raise UsageError(f"The scope {scope} needs communities, and this workspace has none.")
    split = decomposers.at(state).decompose(briefing_of(state))
    moves = list(split.moves)
    if is_forced and moves:
        moves = [Move(1, split.question, "community", intent=split.intent)]
    elif scope == "local" or not has_tree():
        moves = [
            replace(m, route="triple") if (m.kind, m.route) == ("lookup", "community") else m for m in moves
        ]
    get_stream_writer()(Progress("decomposer", detail=" | ".join(move.text for move in moves)))
    if moves[1:]:  # its steps may lose a link that a search for all of it finds
        moves.append(Move(0, split.question, intent=split.intent, kind="search"))
    return {"question": split.question, "intent": split.intent, "moves": moves, "round": 1}
