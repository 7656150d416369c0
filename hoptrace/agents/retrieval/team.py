"""The retrieval agents that work together on a question, and their tools."""

from collections.abc import Mapping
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
from hoptrace.models.chat import Chat
from hoptrace.tools.tool import Tool


@dataclass(frozen=True, kw_only=True)
class Agents:
    decomposer: Decomposer
    explorer: Explorer
    planner: Planner
    cypher_generator: CypherGenerator
    repair: Repair
    answerer: Answerer
    verifier: Verifier
    judge: Judge
    summarizer: Summarizer
    sweeper: Chat | None = None  # reads many documents, for a review or a summary


@dataclass(frozen=True)
class Team:
    """For one model and one effort."""

    agents: Agents
    tools: Mapping[str, Tool]
    passes: int
    rewrites: int  # of a draft whose claims failed verification
