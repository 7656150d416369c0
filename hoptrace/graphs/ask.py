"""The ask graph: a question in, an answer with its proof out."""

from collections.abc import Iterable
from typing import Any

from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.graph import END, START, StateGraph

from hoptrace.agents.node import counted
from hoptrace.domain.errors import UsageError
from hoptrace.graphs.ask_steps import AskSteps
from hoptrace.graphs.moves import Dispatcher
from hoptrace.state.ask import AskInput, AskOutput, AskState
from hoptrace.state.context import AskContext
from hoptrace.tools.tool import Tool


def build_ask_graph(
    steps: AskSteps, tools: Iterable[Tool]
) -> StateGraph[AskState, AskContext, AskInput, AskOutput]:
    graph = StateGraph(AskState, AskContext, input_schema=AskInput, output_schema=AskOutput)
    moves = Dispatcher(steps.desk)
    graph.add_node("begin", steps.begin)
    graph.add_node("decomposer", counted(steps.decompose))
    graph.add_node("dispatch", moves.dispatch)
    graph.add_node("step_answerer", counted(moves.answer_step))
    graph.add_node("answerer", counted(steps.answer))
    graph.add_node("verifier", counted(steps.verify))
    graph.add_node("judge", counted(steps.judge))
    graph.add_node("escalate", steps.escalate)
    graph.add_node("rewrite", steps.rewrite)
    graph.add_node("respond", steps.respond)
    after_dispatch = ["step_answerer", "answerer", "verifier"]
    for tool in tools:
        if tool.name in graph.nodes:
            raise UsageError(f"The name {tool.name} is taken. Give your tool another.")
        graph.add_node(tool.name, ToolNode(counted(moves.make), tool))
        graph.add_edge(tool.name, "dispatch")
        after_dispatch.append(tool.name)

    graph.add_edge(START, "begin")
    graph.add_edge("begin", "decomposer")
    graph.add_edge("decomposer", "dispatch")
    graph.add_conditional_edges("dispatch", moves.after_dispatch, after_dispatch)
    graph.add_edge("step_answerer", "dispatch")
    graph.add_conditional_edges("answerer", steps.after_answerer)
    graph.add_conditional_edges("verifier", steps.after_verifier)
    graph.add_edge("rewrite", "answerer")
    graph.add_conditional_edges("judge", steps.after_judge)
    graph.add_edge("escalate", "dispatch")
    graph.add_edge("respond", END)
    return graph


class ToolNode(RunnableLambda[Any, Any]):
    """LangGraph finds the subgraph that a node runs among its `deps`."""

    def __init__(self, make: Any, tool: Tool) -> None:
        super().__init__(make, name=tool.name)
        self._subgraph = tool.subgraph

    @property
    def deps(self) -> list[Runnable[Any, Any]]:
        return [self._subgraph] if self._subgraph else []
