"""Ablations: a workspace's parts with some substituted, to measure what each adds."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from hoptrace.agents.construction.schema_expander import SchemaExpander
from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.agents.retrieval.decomposer import ChatDecomposer, Decomposition
from hoptrace.agents.retrieval.explorer import Hints
from hoptrace.agents.retrieval.judge import TrustingJudge
from hoptrace.agents.retrieval.team import Agents
from hoptrace.agents.retrieval.verifier import CodeVerifier
from hoptrace.domain.graph import Shape
from hoptrace.domain.plans import Anchor, Interface, Subplan
from hoptrace.domain.schema import Schema
from hoptrace.evaluation.variants import Part
from hoptrace.models.chat import Chat
from hoptrace.settings import Settings
from hoptrace.tools.cypher.interface import describe_shape, within_budget
from hoptrace.tools.cypher.routes import Routes
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.query import QueryTool
from hoptrace.tools.ranked_search import SearchTool
from hoptrace.wiring import Parts, Supplied
from hoptrace.wiring.ask import AskParts


class AblatedParts(Parts):
    def __init__(self, workspace: Path, settings: Settings, supplied: Supplied, without: Set[Part]) -> None:
        super().__init__(workspace, settings, supplied)
        self._without = without

    def requested_seed(self) -> Schema | None:
        return Schema("no schema", ()) if "schema" in self._without else super().requested_seed()

    def schema_expander(self, chat: Chat) -> SchemaExpander:
        """With no schema the vocabulary is open, and keeps its synonyms."""
        return self.offline_schema_expander if "schema" in self._without else super().schema_expander(chat)

    def ask_parts(self) -> AskParts:
        whole, without = super().ask_parts(), self._without
        return AskParts(
            lambda chat, effort: self._ablated(whole.agents(chat, effort)),
            SearchTool(NoAnchors(self.graph_source, self.similarity))
            if "routes" in without
            else whole.search,
            (lambda: False) if "communities" in without else whole.has_tree,
        )

    def _ablated(self, agents: Agents) -> Agents:
        if "schema" in self._without and isinstance(agents.decomposer, ChatDecomposer):
            agents = replace(agents, decomposer=replace(agents.decomposer, schema=lambda: None, shape=Shape))
        if "decomposer" in self._without:
            agents = replace(agents, decomposer=OneQuery())
        if "explorer" in self._without:
            agents = replace(agents, explorer=ShapeOnlyExplorer(self.graph_source))
        if "planner" in self._without:
            agents = replace(agents, planner=OneShotPlanner())
        if "verifier" in self._without:
            agents = replace(agents, verifier=CodeVerifier(), judge=TrustingJudge())
        return agents


class OneQuery:
    def decompose(self, briefing: Briefing) -> Decomposition:
        return Decomposition(briefing.question, [QueryTool.move(text=briefing.question)])


@dataclass(frozen=True)
class ShapeOnlyExplorer:
    graph: GraphSource

    def explore(self, question: str, hints: Hints) -> Interface:
        return Interface(*within_budget(describe_shape(self.graph.shape()), []))


class OneShotPlanner:
    """The whole question is one query."""

    def plan(
        self, question: str, interface: Interface, failures: Sequence[str], as_of: str | None
    ) -> list[Subplan]:
        return [] if failures else [Subplan(None, goals=(question,), answer_type="list")]


class NoAnchors(Routes):
    def anchors(self, question: str) -> list[Anchor]:
        return []
