"""The tool `search`: the passages, and any triples, most like a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from hoptrace.domain.chains import Chain
from hoptrace.domain.documents import Span
from hoptrace.domain.moves import LeftOut, Observation
from hoptrace.ingest.stated_dates import days_in
from hoptrace.models.tokens import cautious_tokens
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.library import SHORT_DOCUMENT, Library
from hoptrace.tools.search.search import Found
from hoptrace.tools.tool import Tool

PASSAGES = 10
SHOWN_WHOLE = 3  # passages; the likeliest document is shown whole if it has no more
# Tokens for what was found in long documents: before any agent has chosen, and when one asks.
FIRST_LOOK, ASKED_FOR = 550, 1100
LINES_OF_A_PASSAGE = 2
PLACE_TOKENS = 35  # for the headings above them


@dataclass(frozen=True)
class SearchTool(Tool):
    routes: Routes

    name = "search"
    description = 'the best passages for a question or key words. Use names, not "it".'

    class Arguments(BaseModel):
        text: str = ""
        documents: list[str] = []
        by: Literal["words", "meaning", "both"] = "both"

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        text = arguments.text or library.question
        whole = self.observe(self.find(arguments, library), library)
        seen, found = whole if library.is_repeat else _shortened(whole, text, library), whole.ranked
        if library.filter or arguments.documents or not self.routes.source.shape().labels:
            return seen
        # The facts of the one day that it names. Passages of any date may tell of that day.
        days = days_in(text)
        day = min(filter(None, (library.as_of, *(days if len(days) == 1 else ()))), default=None)
        routes = replace(self.routes, as_of=day)
        return replace(seen, results=tuple(routes.enter("triple", text, routes.anchors(text), found)))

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
        for document in (document for document, size in sizes.items() if size <= SHOWN_WHOLE):
            ids += [passage.id for passage in library.passages(document)]
        # What led to a passage is what did so in the best chain that holds it.
        steps = {step.passage_id: step for chain in reversed(found.chains) for step in chain.steps}
        ranked = tuple(dict.fromkeys(ids))
        return Observation(ranked, steps=tuple(steps[id] for id in ranked if id in steps))


def _shortened(seen: Observation, text: str, library: Library) -> Observation:
    """Of long documents: the best lines of the best passages, and as many of those whole as fit."""
    sources = Evidence(library.ledger, as_of=library.as_of).load(seen.ranked)
    long = [source for source in sources if source.document_size > SHORT_DOCUMENT]
    if not long:
        return seen
    coverage, room = library.search.lexicon.coverage(text), FIRST_LOOK if library.is_first_look else ASKED_FOR
    left = room
    chosen: dict[Source, list[Span]] = {}

    def tokens(source: Source, spans: Sequence[Span]) -> int:
        return sum(cautious_tokens(source.shown(span)) + 4 for span in spans)

    for source in long:
        shares = {span: coverage(source.text_of(span)) for span in source.sentences}
        best = sorted(shares, key=lambda span: -shares[span])[:LINES_OF_A_PASSAGE]
        best = [span for span in best if 2 * shares[span] >= shares[best[0]]]
        if chosen and left - tokens(source, best) - PLACE_TOKENS < room // 3:
            break
        chosen[source], left = best, left - tokens(source, best) - PLACE_TOKENS
    for source, best in chosen.items():
        if (more := tokens(source, source.sentences) - tokens(source, best)) <= left:
            chosen[source], left = list(source.sentences), left - more
    how = "Repeat it for more."
    return replace(
        seen,
        ranked=tuple(source.passage.id for source in sources if source not in long),
        lines=tuple(span for spans in chosen.values() for span in spans),
        left_out=(LeftOut("Only the best lines are shown.", how, is_limit=False),),
    )
