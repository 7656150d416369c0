"""The ask graph: a question in, an answer with its proof out."""

from collections.abc import Callable
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from hoptrace.agents.node import agent_node
from hoptrace.agents.retrieval.answerer import answer
from hoptrace.agents.retrieval.decomposer import decompose
from hoptrace.agents.retrieval.judge import judge
from hoptrace.agents.retrieval.moves import found_something_new, ready_tasks
from hoptrace.agents.retrieval.team import Team
from hoptrace.agents.retrieval.verifier import verify
from hoptrace.graphs.ask_steps import AskSteps
from hoptrace.state.ask import AskInput, AskOutput, AskState
from hoptrace.state.context import AskContext

MOST_REWRITES = 1


def build_ask_graph(
    team: Callable[[], Team],
    steps: AskSteps,
    retrieve: StateGraph[Any, Any, Any, Any],
    has_tree: Callable[[], bool],
    most_passes: int,
) -> StateGraph[AskState, AskContext, AskInput, AskOutput]:
    graph = StateGraph(AskState, AskContext, input_schema=AskInput, output_schema=AskOutput)
    graph.add_node("begin", steps.begin)
    graph.add_node("decomposer", agent_node(decompose, lambda: team().decomposer, has_tree))
    graph.add_node("retrieve", retrieve.compile(name="retrieve"))
    graph.add_node("gather", lambda state: None)  # waits for all of one wave
    graph.add_node("answerer", agent_node(answer, lambda: team().answerer, steps.cache, most_passes))
    graph.add_node("verifier", agent_node(verify, lambda: team().verifier, steps.cache))
    graph.add_node("judge", agent_node(judge, lambda: team().judge, steps.cache, most_passes))
    graph.add_node("escalate", steps.escalate)
    graph.add_node("rewrite", steps.rewrite)
    graph.add_node("respond", steps.respond)

    graph.add_edge(START, "begin")
    graph.add_edge("begin", "decomposer")
    graph.add_conditional_edges("decomposer", send_moves, ["retrieve", "respond"])
    graph.add_edge("retrieve", "gather")
    graph.add_conditional_edges("gather", after_wave, ["retrieve", "answerer", "verifier"])
    graph.add_conditional_edges("answerer", after_answerer)
    graph.add_conditional_edges("verifier", after_verifier)
    graph.add_edge("rewrite", "answerer")
    graph.add_conditional_edges("judge", after_judge)
    graph.add_conditional_edges("escalate", send_moves, ["retrieve", "respond"])
    graph.add_edge("respond", END)
    return graph


def send_moves(state: AskState) -> list[Send] | str:
    return [Send("retrieve", task) for task in ready_tasks(state)] or "respond"


def after_wave(state: AskState) -> list[Send] | str:
    waiting = [Send("retrieve", task) for task in ready_tasks(state)]
    return waiting or ("answerer" if found_something_new(state) else "verifier")


def after_answerer(state: AskState) -> Literal["escalate", "verifier", "respond"]:
    return "respond" if state["draft"].is_greeting else "escalate" if state["draft"].moves else "verifier"


def after_verifier(state: AskState) -> Literal["rewrite", "judge"]:
    may_rewrite = state["effort"] != "fast" and state["rewrites"] < MOST_REWRITES
    return "rewrite" if state["draft"].fallen and may_rewrite else "judge"


def after_judge(state: AskState) -> Literal["escalate", "respond"]:
    return "escalate" if state["verdict"].moves else "respond"
