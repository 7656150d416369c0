"""The steps that find passages and facts for one sub-question, with no agent."""

from dataclasses import dataclass

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.domain.plans import Anchor
from hoptrace.domain.reports import Progress
from hoptrace.state.ask import RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.cypher.anchors import find_anchors
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.cypher.similarity import Similarity
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.gather import finding_of
from hoptrace.tools.search.search import Bounds, Search

PASSAGES = 10
PASSAGES_THAT_BOUND = 3


@dataclass(frozen=True)
class RetrieveSteps:
    ledger: Ledger
    search: Search
    graph: GraphSource
    similarity: Similarity

    def chain_search(self, state: RetrievalState) -> Update:
        found: Update = {"passage_ids": [], "chain": None}
        if self.ledger.documents.any() and state["scope"] != "global":
            found |= self.passages(state)
        return found | {"summaries": [], "results": [], "draft": None, "plannings": 0, "failures": []}

    def passages(self, state: RetrievalState) -> Update:
        part = state["part"]
        found = self.search.chains(part.text, PASSAGES, Bounds(state["as_of"], state["filter"]))
        chain = found.chains[0] if found.chains else None
        ids = [*(p.id for p in found.passages), *(step.passage_id for step in (chain.steps if chain else ()))]
        if part.intent.term and not (state["as_of"] or state["filter"]):
            ids[:0] = [passage.id for passage in self.search.lexicon.introducing(part.intent.term)]
        get_stream_writer()(Progress("chain_search", detail=part.text))
        return {"passage_ids": list(dict.fromkeys(ids)), "chain": chain}

    def has_facts(self) -> bool:
        return bool(self.graph.shape().labels)

    def anchors(self, question: str) -> list[Anchor]:
        return find_anchors(question, self.graph, self.similarity)

    def entity_match(self, state: RetrievalState) -> Update:
        routes, anchors = self._anchored("entity_match", state)
        return {"anchors": anchors, "results": routes.entity_match(state["part"].text, anchors)}

    def triple_match(self, state: RetrievalState) -> Update:
        routes, anchors = self._anchored("triple_match", state)
        seeds = routes.stated_in(state["passage_ids"][:PASSAGES_THAT_BOUND])
        return {"anchors": anchors, "results": routes.triple_match(state["part"].text, anchors, seeds)}

    def path_search(self, state: RetrievalState) -> Update:
        routes, anchors = self._anchored("path_search", state)
        return {"anchors": anchors, "results": routes.path_search(state["part"].text, anchors)}

    def report(self, state: RetrievalState) -> Update:
        return {"findings": [finding_of(state)]}

    def _anchored(self, step: str, state: RetrievalState) -> tuple[Routes, list[Anchor]]:
        anchors = self.anchors(state["part"].text)
        get_stream_writer()(Progress(step, detail=", ".join(anchor.value for anchor in anchors[:3])))
        return Routes(self.graph, self.similarity, state["as_of"]), anchors
