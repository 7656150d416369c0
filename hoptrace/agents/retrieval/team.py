"""The retrieval agents that work together on a question."""

from dataclasses import dataclass

from hoptrace.agents.construction.summarizer import Summarizer
from hoptrace.agents.retrieval.answerer import Answerer
from hoptrace.agents.retrieval.cypher_generator import CypherGenerator
from hoptrace.agents.retrieval.decomposer import Decomposer
from hoptrace.agents.retrieval.explorer import Explorer
from hoptrace.agents.retrieval.judge import Judge
from hoptrace.agents.retrieval.planner import Planner
from hoptrace.agents.retrieval.repair import Repair
from hoptrace.agents.retrieval.verifier import Verifier
from hoptrace.domain.answers import Effort


@dataclass(frozen=True)
class Team:
    decomposer: Decomposer
    explorer: Explorer
    planner: Planner
    cypher_generator: CypherGenerator
    repair: Repair
    answerer: Answerer
    verifier: Verifier
    judge: Judge
    summarizer: Summarizer


@dataclass(frozen=True)
class Teams:
    """`--effort auto` starts with `quick`, and turns to `thorough` when that falls short."""

    single_call: Team  # `quick`, with extractive summaries and no second try for a usable reply
    quick: Team
    thorough: Team

    def at(self, deep: bool, effort: Effort | None = None) -> Team:
        return self.thorough if deep else self.single_call if effort == "fast" else self.quick
