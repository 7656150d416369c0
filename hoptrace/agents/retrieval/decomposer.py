"""The decomposer: reads the question, makes it stand alone, and chooses the first moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.agents.retrieval.moves import describe_tools, moves_in, with_moves
from hoptrace.domain.graph import Shape
from hoptrace.domain.moves import Move
from hoptrace.domain.reports import Progress
from hoptrace.domain.schema import Schema
from hoptrace.models.chat import Chat
from hoptrace.models.tokens import clipped
from hoptrace.prompts import decomposer as prompts
from hoptrace.prompts.prompt import Prompt, describe_turns
from hoptrace.tools.cypher.interface import describe_shape
from hoptrace.tools.cypher.similarity import Similarity, content_words
from hoptrace.tools.library import Library
from hoptrace.tools.query import QueryTool
from hoptrace.tools.ranked_search import SearchTool
from hoptrace.tools.survey import SurveyTool


@dataclass(frozen=True)
class Decomposition:
    question: str  # standing alone, with no pronoun that needs the thread
    moves: Sequence[Move]


class Decomposer(Protocol):
    def decompose(self, briefing: Briefing) -> Decomposition: ...


@dataclass(frozen=True)
class ChatDecomposer:
    chat: Chat
    schema: Callable[[], Schema | None]
    shape: Callable[[], Shape]
    similarity: Similarity

    def decompose(self, briefing: Briefing) -> Decomposition:
        question, library, tools = briefing.question, briefing.library, briefing.tools
        # Learned types and sample values come from every document, so a filter leaves them out.
        schema, shape = (None, Shape()) if library.filter else (self.schema(), self.shape())
        graph = describe_shape(shape, content_words(question), self.similarity)
        parts = [
            f"{library.describe()}\n{briefing.hints}".strip(),
            prompts.describe_schema(schema),
            graph,
            describe_turns(briefing.history),
        ]

        def prompt(room: int) -> Prompt:
            fitting = (clipped(part, room // sum(map(bool, parts)) - 8) for part in parts)
            return prompts.prompt(describe_tools(tools), question, *fitting)

        reply = self.chat.ask_within(prompt, with_moves(prompts.DecomposerReply, tools))
        whole = reply.question.strip() if briefing.history and reply.question.strip() else question
        moves = moves_in(reply, tools, may_refer=True)
        if not moves or library.wants_communities:
            return Decomposition(whole, [whole_question(whole, library)])
        # Its steps may lose a link that a search for all of it finds.
        also = [SearchTool.move(text=whole)] if moves[1:] and library.ledger.documents.any() else []
        return Decomposition(whole, [*moves, *also])


class WholeQuestion:
    """Makes no call."""

    def decompose(self, briefing: Briefing) -> Decomposition:
        question, library = briefing.question, briefing.library
        # A follow-up is searched with the turns before it. A query cannot be, so the answerer words that.
        is_unworded = briefing.history and briefing.passes_left and not library.ledger.documents.any()
        waits = is_unworded and not library.wants_communities
        return Decomposition(question, [] if waits else [whole_question(question, library)])


def whole_question(question: str, library: Library) -> Move:
    if library.wants_communities:
        return SurveyTool.move(text=question)
    return (SearchTool if library.ledger.documents.any() else QueryTool).move(text=question)


def decompose(decomposer: Decomposer, briefing: Briefing) -> Update:
    split = decomposer.decompose(briefing)
    get_stream_writer()(Progress("decomposer", detail=" | ".join(move.text for move in split.moves)))
    return {"question": split.question, "moves": list(split.moves)}
