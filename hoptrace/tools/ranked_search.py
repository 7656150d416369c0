"""The tool `search`: the passages, and any triples, most like a question."""

from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from hoptrace.domain.chains import Chain
from hoptrace.domain.moves import Observation
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.library import Library
from hoptrace.tools.search.search import Found
from hoptrace.tools.tool import Tool

PASSAGES = 10
SHORT_DOCUMENT = 3  # passages; the likeliest document is shown whole if it has no more


@dataclass(frozen=True)
class SearchTool(Tool):
    routes: Routes

    name = "search"
    description = (
        'text is a question or key words, naming what is already known and never "it" or "the director".'
        ' by is "words" for an exact name, code or phrase, or "meaning" for a paraphrase.'
    )

    class Arguments(BaseModel):
        text: str = ""
        documents: list[str] = []
        by: Literal["words", "meaning", "both"] = "both"

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        text = arguments.text or library.question
        seen = self.observe(self.find(arguments, library), library)
        if library.filter or arguments.documents or not self.routes.source.shape().labels:
            return seen
        routes = replace(self.routes, as_of=library.as_of)
        return replace(seen, results=tuple(routes.enter("triple", text, routes.anchors(text), seen.ranked)))

    def find(self, arguments: Arguments, library: Library) -> Found:
        text, bounds = arguments.text or library.question, library.bounds(arguments.documents)
        if arguments.by != "both":
            return Found([], library.search.by_one_signal(text, PASSAGES, bounds, arguments.by == "words"))
        return library.search.chains(
            text, PASSAGES, bounds, library.earlier if text == library.question else ()
        )

    def observe(self, found: Found, library: Library) -> Observation:
        best = found.chains[0] if found.chains else Chain((), 0.0)
        ids = [*(passage.id for passage in found.passages), *(step.passage_id for step in best.steps)]
        sizes = library.ledger.passages.counts_in(passage.document_id for passage in found.passages[:1])
        for document in (document for document, size in sizes.items() if size <= SHORT_DOCUMENT):
            ids += [passage.id for passage in library.passages(document)]
        # What led to a passage is what did so in the best chain that holds it.
        steps = {step.passage_id: step for chain in reversed(found.chains) for step in chain.steps}
        ranked = tuple(dict.fromkeys(ids))
        return Observation(ranked, steps=tuple(steps[id] for id in ranked if id in steps))
