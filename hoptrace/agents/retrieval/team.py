"""The retrieval agents that work together on a question."""

from dataclasses import dataclass

from hoptrace.agents.construction.summarizer import Summarizer
from hoptrace.agents.node import ByEffort
from hoptrace.agents.retrieval.answerer import Answerer
from hoptrace.agents.retrieval.cypher_generator import CypherGenerator
from hoptrace.agents.retrieval.decomposer import Decomposer
from hoptrace.agents.retrieval.explorer import Explorer
from hoptrace.agents.retrieval.judge import Judge
from hoptrace.agents.retrieval.planner import Planner
from hoptrace.agents.retrieval.repair import Repair
from hoptrace.agents.retrieval.sweeper import Sweeper
from hoptrace.agents.retrieval.verifier import Verifier


@dataclass(frozen=True)
class Team:
    decomposer: ByEffort[Decomposer]
    explorer: ByEffort[Explorer]
    planner: ByEffort[Planner]
    cypher_generator: ByEffort[CypherGenerator]
    repair: ByEffort[Repair]
    answerer: ByEffort[Answerer]
    verifier: ByEffort[Verifier]
    judge: ByEffort[Judge]
    summarizer: ByEffort[Summarizer]
    sweeper: Sweeper | None
