"""The review subgraph: columns and documents in, stored cells out."""

from langgraph.graph import END, START, StateGraph

from hoptrace.agents.node import counted
from hoptrace.graphs.review_steps import ReviewSteps
from hoptrace.state.review import ReviewInput, ReviewState


def build_review_graph(steps: ReviewSteps) -> StateGraph[ReviewState, None, ReviewInput, ReviewState]:
    graph = StateGraph(ReviewState, input_schema=ReviewInput)
    graph.add_node("schema_expander", counted(steps.make_columns))
    graph.add_node("plan", steps.plan)
    graph.add_node("next_wave", steps.next_wave)
    graph.add_node("extractor", counted(steps.extract))
    graph.add_node("look_closer", steps.look_closer)
    graph.add_node("deduplicator", counted(steps.reconcile))

    graph.add_edge(START, "schema_expander")
    graph.add_edge("schema_expander", "plan")
    graph.add_edge("plan", "next_wave")
    graph.add_conditional_edges("next_wave", steps.after_wave, ["extractor", "look_closer", "deduplicator"])
    graph.add_edge("extractor", "next_wave")
    graph.add_edge("look_closer", "next_wave")
    graph.add_edge("deduplicator", END)
    return graph
