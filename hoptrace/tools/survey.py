"""The tool `survey`: goes down the knowledge tree, or up it, for a broad question."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from hoptrace.domain.communities import Community, Summary
from hoptrace.domain.moves import Observation, Result
from hoptrace.domain.plans import Query
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.communities import selection
from hoptrace.tools.communities.summary_input import SummaryInputs
from hoptrace.tools.communities.updater import CommunityUpdater
from hoptrace.tools.cypher.anchors import STRONG
from hoptrace.tools.cypher.routes import Routes, run_query
from hoptrace.tools.library import Library
from hoptrace.tools.ranked_search import SearchTool
from hoptrace.tools.tool import Tool

POINTS_SHOWN = 3
DOCUMENTS_NAMED = 6
DOCUMENTS_OPENED = 8
PASSAGES_PER_COMMUNITY = 2
MEMBERS_SEARCHED = 100

KEYWORDS_OF = """\
MATCH (k:Keyword)-[:KEYWORD_OF]->(c:Community) WHERE c.id IN $communities
RETURN c.id AS community, k.rank AS rank, k.name AS keyword ORDER BY community, rank"""
FACTS = """\
MATCH (a:Entity)-[r:FACT]->(b:Entity) WHERE r.id IN $facts
RETURN a.name AS source, r.relation AS relation, b.name AS target ORDER BY source, relation, target"""


@dataclass(frozen=True)
class SurveyTool(Tool):
    ledger: Ledger
    search: SearchTool
    routes: Routes
    community_updater: CommunityUpdater
    has_tree: Callable[[], bool]
    summarise: Callable[[Sequence[Community], SummaryInputs], list[Summary]]

    name = "survey"
    description = "the themes of a topic, or with no text, of the whole collection."

    class Arguments(BaseModel):
        text: str = ""

    def is_open(self, library: Library) -> bool:
        return bool(library.filter) or (library.scope != "local" and self.has_tree())

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        if library.filter:  # communities draw on every document
            return self._of_chosen(arguments.text, library)
        topic, as_of, seen = arguments.text, library.as_of or "", Observation()
        self.community_updater.ensure(as_of)
        if library.scope == "hybrid" and self.search.is_open(library):
            seen = self.search.observe(self.search.find(SearchTool.Arguments(text=topic), library), library)
        if is_overview := not topic or library.scope == "global":
            chosen = selection.top_level(self.ledger, as_of)
        else:
            chosen = selection.bottom_up(
                self.ledger, as_of, self._named(topic, library)
            ) or selection.top_down(self.ledger, as_of, topic, self.routes.similarity.vector(topic))
        if topic:
            ranked = [*seen.ranked, *self._best_passages(topic, chosen, library)]
        else:
            ranked = [*self._openings(library), *seen.ranked]
        written = self.summarise(chosen, SummaryInputs(self.ledger, library.search, as_of))
        summaries = [replace(summary, points=summary.points[:POINTS_SHOWN]) for summary in written]
        if is_overview and not as_of:
            summaries.insert(0, self._whole())
        results = tuple(self._hops([] if as_of else chosen, summaries))
        return replace(seen, ranked=tuple(dict.fromkeys(ranked)), summaries=tuple(summaries), results=results)

    def _of_chosen(self, topic: str, library: Library) -> Observation:
        found = (
            self.search.observe(self.search.find(SearchTool.Arguments(text=topic), library), library)
            if topic
            else Observation()
        )
        count, openings = len(library.listings), self._openings(library)
        shown = f", of which {len(openings)} are opened here" if len(openings) < count else ""
        whole = Summary(
            "The whole", (), f"The choice holds {count:,} document{'s' * (count > 1)}{shown}.", ()
        )
        return replace(found, ranked=tuple(dict.fromkeys([*found.ranked, *openings])), summaries=(whole,))

    def _openings(self, library: Library) -> list[str]:
        """The first passage of each of a few documents, which says what it is."""
        ids = [item.id for item in library.listings]
        spread = sorted(ids)[:: max(1, len(ids) // DOCUMENTS_OPENED)][:DOCUMENTS_OPENED]
        return self.ledger.passages.first_of(spread)

    def _whole(self) -> Summary:
        documents = self.ledger.counts()["documents"]
        listings = self.ledger.documents.listings() if documents <= DOCUMENTS_NAMED else []
        named = ", ".join(item.title or item.name for item in listings)
        extent = (
            f"{documents:,} document{'s' * (documents > 1)}{named and f' ({named})'}"
            if documents
            else "a graph"
        )
        return Summary(
            "The whole",
            (),
            f"The workspace holds {extent}.",
            (),
        )

    def _named(self, question: str, library: Library) -> list[str]:
        if self.ledger.memberships.basis() == "names":
            return library.search.lexicon.anchor_keys(question)
        return [a.key for a in self.routes.anchors(question) if a.key and a.score >= STRONG]

    def _best_passages(self, topic: str, communities: Sequence[Community], library: Library) -> Iterator[str]:
        for community in communities:
            members = self.ledger.communities.members(community.id, MEMBERS_SEARCHED)
            numbers = {
                place.passage for place in self.ledger.memberships.places(library.as_of or "", members)
            }
            yield from library.search.best_among(topic, sorted(numbers), PASSAGES_PER_COMMUNITY)

    def _hops(self, communities: Sequence[Community], summaries: Sequence[Summary]) -> Iterator[Result]:
        if communities:
            parameters = {"communities": sorted(community.id for community in communities)}
            hop = run_query(
                self.routes.source, Query(KEYWORDS_OF, parameters, "the communities that were read")
            )
            yield Result((replace(hop, move=self.name),), heading=hop.description, table=())
        for summary in summaries:
            if facts := [point.fact_id for point in summary.points if point.span is None]:
                yield Result(
                    (
                        run_query(
                            self.routes.source, Query(FACTS, {"facts": facts}, f"facts of {summary.name}")
                        ),
                    )
                )
