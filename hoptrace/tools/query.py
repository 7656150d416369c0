"""The tool `query`: runs the subgraph that explores, plans, writes and repairs Cypher."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from hoptrace.domain.moves import LeftOut, Observation
from hoptrace.domain.plans import Route
from hoptrace.state.query import QueryInput
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.library import Library
from hoptrace.tools.tool import Tool

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph

CONTEXT_SHOWN = 3  # results
MOST_STEPS = 10_000  # its loops have caps of their own, and LangChain's default of 25 steps would come first


@dataclass(frozen=True)
class QueryTool(Tool):
    source: GraphSource
    graph: "CompiledStateGraph[Any, Any, Any, Any]"
    trusts_plans: bool  # so rows that were only context would distract from those that answer

    name = "query"
    description = 'a question for the graph of facts. route is "path" for how two things are connected.'

    class Arguments(BaseModel):
        text: str = ""
        route: Route = "triple"

    @property
    def subgraph(self) -> "CompiledStateGraph[Any, Any, Any, Any]":
        return self.graph

    def is_open(self, library: Library) -> bool:
        """A query could reach any document's facts, so a filter closes it."""
        return not library.filter and bool(self.source.shape().labels)

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        seen = self.ask(arguments.text or library.question, arguments.route, library.as_of)
        if self.trusts_plans and (answers := [result for result in seen.results if result.answer_type]):
            # After no rows, the anchors' own properties may show what was meant.
            near = (
                [] if any(answer.rows for answer in answers) else seen.results[len(answers) :][:CONTEXT_SHOWN]
            )
            return replace(seen, results=(*reversed(answers), *near))
        return seen

    def ask(self, question: str, route: Route, as_of: str | None, near: Sequence[str] = ()) -> Observation:
        given = QueryInput(question=question, route=route, as_of=as_of, near=list(near))
        found = self.graph.invoke(given, {"recursion_limit": MOST_STEPS})
        results = tuple(found["results"])
        if any(result.answer_type or route == "path" for result in results):
            return Observation(results=results)
        failure = LeftOut(
            "No query could answer it.", " ".join(found["failures"][-1:]), bool(found["failures"])
        )
        return Observation(results=results, left_out=(failure,))
