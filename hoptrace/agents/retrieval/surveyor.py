"""The surveyor: goes down the knowledge tree, or up it, for a broad question."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from langgraph.config import get_stream_writer

from hoptrace.agents.construction.summarizer import Summarizer
from hoptrace.agents.node import ByEffort, Update
from hoptrace.domain.answers import Result
from hoptrace.domain.communities import Community, Summary
from hoptrace.domain.plans import Query
from hoptrace.domain.reports import Progress
from hoptrace.state.ask import RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.communities import selection
from hoptrace.tools.communities.summary_input import SummaryInputs
from hoptrace.tools.communities.updater import CommunityUpdater
from hoptrace.tools.cypher.anchors import STRONG, find_anchors
from hoptrace.tools.cypher.routes import run_query
from hoptrace.tools.cypher.similarity import Similarity
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.search.search import Search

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
class Surveyor:
    ledger: Ledger
    search: Search
    graph: GraphSource
    similarity: Similarity
    community_updater: CommunityUpdater
    has_tree: Callable[[], bool]

    def survey(self, summarizers: ByEffort[Summarizer], state: RetrievalState) -> Update:
        move, as_of = state["move"], state["as_of"] or ""
        if state["scope"] == "local" or not self.has_tree():
            return {"note": "the communities are not open to this question"}
        self.community_updater.ensure(as_of)
        passage_ids = list(state["passage_ids"])
        if is_overview := move.intent.is_overview or state["scope"] == "global":
            chosen = selection.top_level(self.ledger, as_of)
        else:
            chosen = selection.bottom_up(self.ledger, as_of, self._named(move.text)) or selection.top_down(
                self.ledger, as_of, move.text, self.similarity.vector(move.text)
            )
        if not move.intent.is_overview:
            passage_ids = list(dict.fromkeys([*passage_ids, *self._best_passages(move.text, chosen, as_of)]))
        elif not as_of:
            passage_ids = list(dict.fromkeys([*self._openings(), *passage_ids]))
        get_stream_writer()(Progress("survey", detail=" | ".join(community.name for community in chosen)))
        written = summarizers.at(state).summarise(chosen, SummaryInputs(self.ledger, self.search, as_of))
        summaries = [replace(summary, points=summary.points[:POINTS_SHOWN]) for summary in written]
        if is_overview and not as_of:
            summaries.insert(0, self._whole())
        results = list(self._hops([] if as_of else chosen, summaries))
        return {"passage_ids": passage_ids, "summaries": summaries, "results": results}

    def _openings(self) -> list[str]:
        """The first passage of each of a few documents, which says what it is."""
        ids = list(self.ledger.documents.names())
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

    def _named(self, question: str) -> list[str]:
        if self.ledger.memberships.basis() == "names":
            return self.search.lexicon.anchor_keys(question)
        return [
            a.key for a in find_anchors(question, self.graph, self.similarity) if a.key and a.score >= STRONG
        ]

    def _best_passages(self, topic: str, communities: Sequence[Community], as_of: str) -> Iterator[str]:
        for community in communities:
            members = self.ledger.communities.members(community.id, MEMBERS_SEARCHED)
            numbers = {place.passage for place in self.ledger.memberships.places(as_of, members)}
            yield from self.search.best_among(topic, sorted(numbers), PASSAGES_PER_COMMUNITY)

    def _hops(self, communities: Sequence[Community], summaries: Sequence[Summary]) -> Iterator[Result]:
        if communities:
            parameters = {"communities": sorted(community.id for community in communities)}
            yield Result(
                (
                    replace(
                        run_query(
                            self.graph, Query(KEYWORDS_OF, parameters, "the communities that were read")
                        ),
                        move="survey",
                    ),
                )
            )
        for summary in summaries:
            if facts := [point.fact_id for point in summary.points if point.span is None]:
                yield Result(
                    (run_query(self.graph, Query(FACTS, {"facts": facts}, f"facts of {summary.name}")),)
                )
