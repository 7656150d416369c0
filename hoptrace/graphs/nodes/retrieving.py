"""The nodes that find passages and facts for one sub-question, and hand them back."""

from collections.abc import Set
from dataclasses import dataclass, replace

from langgraph.config import get_stream_writer

from hoptrace.agents.retrieval.team import Teams
from hoptrace.domain.answers import Finding
from hoptrace.domain.reports import Progress
from hoptrace.graphs.nodes.metering import Update, counted
from hoptrace.state.ask import RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.text.phrasing import term_to_define
from hoptrace.tools.cypher.anchors import find_anchors
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.cypher.similarity import Similarity
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.gather import gather
from hoptrace.tools.search.search import Search

PASSAGES = 10
PASSAGES_THAT_BOUND = 3
MOST_BOUND_VALUES = 5


@dataclass(frozen=True)
class Retrieving:
    ledger: Ledger
    search: Search
    graph: GraphSource
    similarity: Similarity
    teams: Teams
    without: Set[str]

    def chain_search(self, state: RetrievalState) -> Update:
        update: Update = {
            "passage_ids": [],
            "chain": None,
            "compared": [],
            "topic": "",
            "summaries": [],
            "results": [],
        }
        if self.ledger.documents.any() and "routes" not in self.without and state["in_scope"] != "global":
            question = state["part"].text
            found = self.search.chains(question, PASSAGES, state["on_date"])
            chain = found.chains[0] if found.chains else None
            ids = [
                *(p.id for p in found.passages),
                *(step.passage_id for step in (chain.steps if chain else ())),
            ]
            if not state["on_date"] and (term := term_to_define(question)):
                ids[:0] = [passage.id for passage in self.search.lexicon.introducing(term)]
            if meant := self.search.documents_meant(
                question, state["on_date"], state["part"].route == "community"
            ):
                update |= {"compared": meant.documents, "topic": meant.topic}
                ids = [*self.search.side_by_side(meant), *ids[:2]]
            update |= {"passage_ids": list(dict.fromkeys(ids)), "chain": chain}
            get_stream_writer()(Progress("chain_search", detail=question))
        return update | {"plannings": 0, "failures": []}

    def has_facts(self) -> bool:
        return bool(self.graph.shape().labels)

    def entity_match(self, state: RetrievalState) -> Update:
        routes, update = self._anchored("entity_match", state)
        return update | {"results": routes.entity_match(state["part"].text, update["anchors"])}

    def triple_match(self, state: RetrievalState) -> Update:
        routes, update = self._anchored("triple_match", state)
        seeds = routes.stated_in(state["passage_ids"][:PASSAGES_THAT_BOUND])
        return update | {"results": routes.triple_match(state["part"].text, update["anchors"], seeds)}

    def path_search(self, state: RetrievalState) -> Update:
        routes, update = self._anchored("path_search", state)
        return update | {"results": routes.path_search(state["part"].text, update["anchors"])}

    @counted
    def report(self, state: RetrievalState) -> Update:
        finding = Finding(
            state["part"],
            tuple(state["passage_ids"]),
            state["chain"],
            tuple(state["results"]),
            round=state["in_round"],
            summaries=tuple(state["summaries"]),
            compared=tuple(state["compared"]),
            as_of=state["on_date"],
            topic=state["topic"],
        )
        if state["is_needed"]:
            team, evidence = self.teams.at(state["is_thorough"]), gather(self.ledger, [finding])
            draft = team.answerer.answer(finding.part.text, evidence, [], "reject")
            short = draft.short and "; ".join(draft.short.split("; ")[:MOST_BOUND_VALUES])
            finding = replace(finding, draft=replace(draft, short=short))
        return {"findings": [finding]}

    def _anchored(self, step: str, state: RetrievalState) -> tuple[Routes, Update]:
        anchors = (
            [] if "routes" in self.without else find_anchors(state["part"].text, self.graph, self.similarity)
        )
        get_stream_writer()(Progress(step, detail=", ".join(anchor.value for anchor in anchors[:3])))
        return Routes(self.graph, self.similarity, state["on_date"]), {"anchors": anchors}
