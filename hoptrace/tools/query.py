"""The tool `query`: runs the subgraph that explores, plans, writes and repairs Cypher."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from hoptrace.domain.moves import LeftOut, Observation
from hoptrace.domain.plans import Route
from hoptrace.domain.questions import last_day_of
from hoptrace.state.query import QueryInput
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.lineage import traced
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.library import Library
from hoptrace.tools.tool import Tool

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph

CONTEXT_SHOWN = 3  # results
MOST_STEPS = 10_000  # its loops have caps of their own, and LangChain's default of 25 steps would come first


@dataclass(frozen=True)
class QueryTool(Tool):
    ledger: Ledger
    source: GraphSource
    graph: "CompiledStateGraph[Any, Any, Any, Any]"
    trusts_plans: bool  # so rows that were only context would distract from those that answer

    name = "query"
    description = (
        'a question for the graph of facts. route is "path" for how two things are connected.'
        " With on, a date, only facts that held then count."
    )

    class Arguments(BaseModel):
        text: str = ""
        route: Route = "triple"
        on: str = ""

    @property
    def subgraph(self) -> "CompiledStateGraph[Any, Any, Any, Any]":
        return self.graph

    def is_open(self, library: Library) -> bool:
        """A query could reach any document's facts, so a filter closes it."""
        return not library.filter and bool(self.source.shape().labels)

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        on = last_day_of(arguments.on) if arguments.on[:1].isdigit() else None
        day = min(filter(None, (on, library.as_of)), default=None)
        seen = self.ask(arguments.text or library.question, arguments.route, day)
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
        results = tuple(
            traced(own, self.source, self.ledger, with_ends=not as_of) if own.answer_type else own
            for own in found["results"]
        )
        if any(result.answer_type or route == "path" for result in results):
            return Observation(results=results)
        failure = LeftOut(
            "No query could answer it.", " ".join(found["failures"][-1:]), bool(found["failures"])
        )
        return Observation(results=results, left_out=(failure,))
