"""The explorer: learns the graph near a question's anchors, and says what it saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.domain.graph import Row
from hoptrace.domain.plans import Anchor, Interface, Reach
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.models.tokens import clipped
from hoptrace.prompts import explorer as prompts
from hoptrace.state.query import QueryState
from hoptrace.text.names import find_names
from hoptrace.text.words import UNSPACED_RUN
from hoptrace.tools.cypher.anchors import STRONG, find_anchors
from hoptrace.tools.cypher.compiler import Compiler
from hoptrace.tools.cypher.forms import describe_forms
from hoptrace.tools.cypher.interface import describe_shape, within_budget
from hoptrace.tools.cypher.routes import run_query
from hoptrace.tools.cypher.similarity import Similarity, content_words, spoken
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.cypher.values import describe_values
from hoptrace.tools.cypher.walk import Walk

DEPTH = 3


@dataclass(frozen=True)
class Hints:
    """What retrieval has already seen near the question."""

    anchors: Sequence[Anchor] = ()
    relations: frozenset[str] = frozenset()
    as_of: str | None = None


class Explorer(Protocol):
    def explore(self, question: str, hints: Hints) -> Interface: ...


@dataclass(frozen=True)
class WalkingExplorer:
    """Walks out from the anchors, which needs no model."""

    graph: GraphSource
    similarity: Similarity

    def explore(self, question: str, hints: Hints) -> Interface:
        if not self.graph.shape().labels:
            return Interface()
        reaches = []
        best = max((anchor.score for anchor in hints.anchors if anchor.key), default=0.0)
        for rank, anchor in enumerate(hints.anchors):
            if anchor.key is None:
                reaches.append(Reach(anchor))
            elif anchor.score > best - 2 or anchor.score >= STRONG:
                asked = content_words(question.replace(anchor.phrase, " "))
                depth = (
                    DEPTH if rank < 3 and anchor.score > best - 0.5 else 2 if anchor.score >= STRONG else 1
                )
                walk = Walk(self.graph, self.similarity, asked, hints.as_of, hints.relations)
                reaches.append(Reach(anchor, self._properties(anchor), tuple(walk.branches(anchor, depth))))
        shape = describe_shape(self.graph.shape(), content_words(question), self.similarity)
        forms = describe_forms(self.graph.shape(), self.graph.dialect)
        known = "\n\n".join(filter(None, (shape, forms, describe_values(question, self.graph))))
        return Interface(*within_budget(known, reaches))

    def _properties(self, anchor: Anchor) -> Row:
        query = Compiler(self.graph).properties_of(anchor)
        rows = run_query(self.graph, query).rows[:1] if query else []
        cells = (cell for row in rows for cell in row.items())
        return {
            name: value for name, value in cells if name != anchor.property and value not in (None, "", [])
        }


@dataclass(frozen=True)
class ChatExplorer:
    """Asks the model for other spellings, but only when the question has a name and nothing in it matches."""

    chat: Chat
    walker: WalkingExplorer

    def explore(self, question: str, hints: Hints) -> Interface:
        graph, similarity = self.walker.graph, self.walker.similarity
        shape = describe_shape(graph.shape(), content_words(question), similarity)
        if shape and _has_unknown_name(question, shape, hints.anchors):
            names = self.chat.ask_within(
                lambda room: prompts.prompt(question, clipped(shape, room)), prompts.Spellings
            ).names[:5]
            found = [
                anchor for name in names for anchor in find_anchors(f"of {name[:200]}", graph, similarity)[:1]
            ]
            hints = replace(hints, anchors=[*found, *hints.anchors])
        return self.walker.explore(question, hints)


def _has_unknown_name(question: str, shape: str, anchors: Sequence[Anchor]) -> bool:
    if any(anchor.score >= STRONG for anchor in anchors):
        return False
    known = set(content_words(" ".join([spoken(shape), *(anchor.phrase for anchor in anchors)])))
    names = (name.surface for name in find_names(question) if name.start or " " in name.surface)
    return bool(UNSPACED_RUN.search(question)) or any(set(content_words(name)) - known for name in names)


def explore(explorer: Explorer, state: QueryState) -> Update:
    seen = {row.get("relation") for result in state["results"] for hop in result.hops for row in hop.rows}
    hints = Hints(state["anchors"], frozenset(filter(None, seen)), state["as_of"])
    interface = explorer.explore(state["question"], hints)
    paths = sum(len(reach.branches) for reach in interface.reaches)
    get_stream_writer()(Progress("explorer", detail=f"{paths} paths near {len(interface.reaches)} anchors"))
    return {"interface": interface}
