"""Ablations: a workspace's parts with some substituted, to measure what each adds."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from hoptrace.agents.construction.schema_expander import SchemaExpander
from hoptrace.agents.node import Update, always
from hoptrace.agents.retrieval.decomposer import ChatDecomposer, WholeQuestion
from hoptrace.agents.retrieval.explorer import Hints
from hoptrace.domain.graph import Shape
from hoptrace.domain.plans import Anchor, Interface, Move, Subplan
from hoptrace.domain.schema import Schema
from hoptrace.evaluation.variants import Part
from hoptrace.graphs.retrieve_steps import RetrieveSteps
from hoptrace.models.chat import Chat
from hoptrace.settings import Settings
from hoptrace.state.ask import RetrievalState
from hoptrace.tools.cypher.interface import describe_shape, within_budget
from hoptrace.tools.cypher.source import GraphSource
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
        team, steps = whole.team, whole.steps
        if "schema" in without and isinstance(decomposer := team.decomposer.deep, ChatDecomposer):
            team = replace(
                team,
                decomposer=replace(
                    team.decomposer, deep=replace(decomposer, schema=lambda: None, shape=Shape)
                ),
            )
        if "decomposer" in without:
            team = replace(team, decomposer=always(WholeQuestion(lambda: False, "lookup")))
        if "explorer" in without:
            team = replace(team, explorer=always(ShapeOnlyExplorer(self.graph_source)))
        if "planner" in without:
            team = replace(team, planner=always(OneShotPlanner()))
        if "verifier" in without:
            team = replace(team, verifier=always(team.verifier.fast), judge=always(team.judge.fast))
        if "routes" in without:
            steps = NoRoutes(steps.ledger, steps.search, steps.graph, steps.similarity)
        return AskParts(team, steps, (lambda: False) if "communities" in without else whole.has_tree)


@dataclass(frozen=True)
class ShapeOnlyExplorer:
    graph: GraphSource

    def explore(self, question: str, hints: Hints) -> Interface:
        return Interface(*within_budget(describe_shape(self.graph.shape()), []))


class OneShotPlanner:
    """The whole question is one query."""

    def plan(self, move: Move, interface: Interface, failures: Sequence[str]) -> list[Subplan]:
        return [] if failures else [Subplan(None, goals=(move.text,), answer_type="list")]


class NoRoutes(RetrieveSteps):
    def chain_search(self, state: RetrievalState) -> Update:
        return {}

    def anchors(self, question: str) -> list[Anchor]:
        return []
