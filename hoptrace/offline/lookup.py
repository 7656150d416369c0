"""The stand-ins' `search`. They never choose a second move, so it also queries any graph of facts."""

from dataclasses import dataclass, replace

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from hoptrace.domain.drafts import Draft
from hoptrace.domain.moves import Finding, Observation
from hoptrace.domain.plans import Route
from hoptrace.offline.grammar import term_to_define
from hoptrace.offline.intent import Intent
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.library import Library
from hoptrace.tools.query import QueryTool
from hoptrace.tools.ranked_search import SearchTool
from hoptrace.tools.search.search import Bounds
from hoptrace.tools.tool import Tool


@dataclass(frozen=True)
class Lookup(Tool):
    search: SearchTool
    query: QueryTool

    name, description = SearchTool.name, SearchTool.description

    class Arguments(SearchTool.Arguments):
        route: SkipJsonSchema[Route | None] = Field(None, alias="_route")  # None leaves the graph alone

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        found = self.search.find(arguments, replace(library, earlier=()))  # the question stands alone
        seen = self.search.observe(found, library)
        chain = [[step.passage_id, step.name] for best in found.chains[:1] for step in best.steps]
        seen = replace(seen, details={"focus": found.focus, "chain": chain})
        if (term := term_to_define(arguments.text)) and library.bounds(arguments.documents) == Bounds():
            defining = (passage.id for passage in library.search.lexicon.introducing(term))
            seen = replace(seen, ranked=tuple(dict.fromkeys([*defining, *seen.ranked])))
        if arguments.route and not library.filter and self.query.source.shape().labels:
            rows = self.query.ask(arguments.text, arguments.route, library.as_of, near=seen.ranked)
            return replace(seen, results=rows.results)
        return seen


@dataclass(frozen=True)
class Found:
    """A finding, as the stand-ins read it."""

    intent: Intent
    sources: list[Source]  # best first
    focus: str  # the question without the clauses that only name a document
    chain: list[tuple[Source, str | None]]  # the best one's passages, each with the name that led to it
    draft: Draft | None  # its own answer, where a later move needed it

    @classmethod
    def of(cls, finding: Finding, evidence: Evidence, draft: Draft | None) -> "Found":
        seen, text = finding.observation, finding.move.text
        steps = () if finding.move.needs else seen.details.get("chain", ())
        chain = [(source, name) for id, name in steps for source in evidence.load([id])]
        return cls(
            Intent.of(text), evidence.load(seen.ranked), seen.details.get("focus") or text, chain, draft
        )
