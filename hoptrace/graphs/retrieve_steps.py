"""The steps that find passages and facts for one move, with no agent."""

from dataclasses import dataclass, replace

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.domain.answers import Result
from hoptrace.domain.plans import Anchor
from hoptrace.domain.reports import Progress
from hoptrace.state.ask import RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.calculate import CalculationError, calculation_hop
from hoptrace.tools.cypher.anchors import find_anchors
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.cypher.similarity import Similarity
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.cypher.tables import describe_tables
from hoptrace.tools.evidence.gather import finding_of
from hoptrace.tools.evidence.witness import documents_hop
from hoptrace.tools.read import Library, UnknownDocument, read
from hoptrace.tools.search.search import Bounds, Search

PASSAGES = 10
SHORT_DOCUMENT = 3  # passages; the likeliest document is shown whole if it has no more
PASSAGES_THAT_BOUND = 3


@dataclass(frozen=True)
class RetrieveSteps:
    ledger: Ledger
    search: Search
    graph: GraphSource
    similarity: Similarity

    def start(self, state: RetrievalState) -> Update:
        lists = {name: [] for name in ("passage_ids", "steps", "summaries", "results", "failures")}  # type: ignore[var-annotated]
        return {**lists, "chain": None, "draft": None, "sweep": None, "note": "", "focus": "", "plannings": 0}

    def chain_search(self, state: RetrievalState) -> Update:
        move = state["move"]
        if not self.ledger.documents.any() or state["scope"] == "global":
            return {}
        get_stream_writer()(Progress("search", detail=move.text))
        try:
            chosen = (
                tuple(item.id for item in self._library(state).named(move.documents))
                if move.documents
                else None
            )
        except UnknownDocument as problem:
            return {"note": str(problem)}
        bounds = Bounds(state["as_of"], state["filter"], chosen)
        if move.by != "both":
            return {
                "passage_ids": [
                    p.id for p in self.search.by_one_signal(move.text, PASSAGES, bounds, move.by == "words")
                ]
            }
        found = self.search.chains(move.text, PASSAGES, bounds, move.earlier)
        chain = found.chains[0] if found.chains else None
        ids = [*(p.id for p in found.passages), *(step.passage_id for step in (chain.steps if chain else ()))]
        for document, size in self.ledger.passages.counts_in(
            p.document_id for p in found.passages[:1]
        ).items():
            ids += [p.id for p in self._library(state).passages(document)] if size <= SHORT_DOCUMENT else []
        if move.intent.term and bounds == Bounds():
            ids[:0] = [passage.id for passage in self.search.lexicon.introducing(move.intent.term)]
        # What led to a passage is what did so in the best chain that holds it.
        steps = {step.passage_id: step for c in reversed(found.chains) for step in c.steps}
        ids = list(dict.fromkeys(ids))
        return {
            "passage_ids": ids,
            "chain": chain,
            "focus": found.focus,
            "steps": [steps[id] for id in ids if id in steps],
        }

    def read(self, state: RetrievalState) -> Update:
        get_stream_writer()(Progress("read", detail=", ".join(state["move"].documents)))
        try:
            passages, whole, note = read(self._library(state), state["move"])
        except UnknownDocument as problem:
            return {"note": str(problem)}
        hops = [documents_hop(self.graph, [item.id], f"read {item.name} whole", "read") for item in whole]
        return {
            "passage_ids": [p.id for p in passages],
            "results": [Result((hop,)) for hop in hops],
            "note": note,
        }

    def calculate(self, state: RetrievalState) -> Update:
        get_stream_writer()(Progress("calculate", detail=state["move"].text))
        try:
            return {"results": [Result((calculation_hop(state["move"].text),), answer_column="value")]}
        except CalculationError as problem:
            return {"note": str(problem)}

    def has_facts(self) -> bool:
        return bool(self.graph.shape().labels)

    def anchors(self, question: str) -> list[Anchor]:
        return find_anchors(question, self.graph, self.similarity)

    def tables(self, state: RetrievalState) -> str:
        return describe_tables(self._library(state), state["move"]) if state["move"].kind == "query" else ""

    def entity_match(self, state: RetrievalState) -> Update:
        routes, anchors = self._anchored("entity_match", state)
        return {"anchors": anchors, "results": routes.entity_match(state["move"].text, anchors)}

    def triple_match(self, state: RetrievalState) -> Update:
        routes, anchors = self._anchored("triple_match", state)
        seeds = routes.stated_in(state["passage_ids"][:PASSAGES_THAT_BOUND])
        return {"anchors": anchors, "results": routes.triple_match(state["move"].text, anchors, seeds)}

    def path_search(self, state: RetrievalState) -> Update:
        routes, anchors = self._anchored("path_search", state)
        return {"anchors": anchors, "results": routes.path_search(state["move"].text, anchors)}

    def report(self, state: RetrievalState) -> Update:
        finding = finding_of(state)
        if finding.move.kind == "query" and not any(result.answer_type for result in finding.results):
            why = "a filter leaves queries out" if state["filter"] else "no query could answer it"
            finding = replace(finding, note=" ".join([f"{why}.", *state["failures"][-1:]])[:600])
        return {"findings": [finding]}

    def _library(self, state: RetrievalState) -> Library:
        return Library(self.ledger, self.search, state["filter"], state["as_of"])

    def _anchored(self, step: str, state: RetrievalState) -> tuple[Routes, list[Anchor]]:
        anchors = self.anchors(state["move"].text)
        get_stream_writer()(Progress(step, detail=", ".join(anchor.value for anchor in anchors[:3])))
        return Routes(self.graph, self.similarity, state["as_of"]), anchors
