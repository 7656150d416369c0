"""The ask graph: a question in, an answer with its proof out."""

from dataclasses import replace
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from hoptrace.agents.retrieval.decomposer import REFERENCE
from hoptrace.domain.plans import SubQuestion
from hoptrace.graphs.nodes.asking import Asking
from hoptrace.state.ask import AskInput, AskOutput, AskState, RetrievalTask


def build_ask_graph(
    asking: Asking, retrieve: StateGraph[Any, Any, Any, Any]
) -> StateGraph[AskState, None, AskInput, AskOutput]:
    graph = StateGraph(AskState, input_schema=AskInput, output_schema=AskOutput)
    graph.add_node("begin", asking.begin)
    graph.add_node("decomposer", asking.decompose)
    graph.add_node("retrieve", retrieve.compile(name="retrieve"))
    graph.add_node("gather", lambda state: None)  # waits for all of one wave
    graph.add_node("answerer", asking.answer)
    graph.add_node("verifier", asking.verify)
    graph.add_node("judge", asking.judge)
    graph.add_node("respond", asking.respond)

    graph.add_edge(START, "begin")
    graph.add_conditional_edges("begin", ask_or_respond)
    graph.add_conditional_edges("decomposer", next_wave, ["retrieve", "answerer"])
    graph.add_edge("retrieve", "gather")
    graph.add_conditional_edges("gather", next_wave, ["retrieve", "answerer"])
    graph.add_edge("answerer", "verifier")
    graph.add_edge("verifier", "judge")
    graph.add_conditional_edges("judge", ask_or_respond)
    graph.add_edge("respond", END)
    return graph


def ask_or_respond(state: AskState) -> Literal["decomposer", "respond"]:
    return "decomposer" if state["asking"] else "respond"


def next_wave(state: AskState) -> list[Send] | str:
    """Every sub-question whose needs are answered. Part 0 is the whole question, searched with the rest."""
    done = {
        finding.part.number: finding.draft for finding in state["findings"] if finding.round == state["round"]
    }
    known = {
        number: draft.short for number, draft in done.items() if draft and draft.short and not draft.missing
    }
    parts = [*state["parts"], *([SubQuestion(0, state["asking"] or "")] if state["parts"][1:] else [])]
    needed = {number for part in parts for number in part.needs}
    tasks = [
        RetrievalTask(
            part=replace(
                part, text=REFERENCE.sub(lambda found: known.get(int(found[1]), found[0]), part.text)
            )
            if part.needs
            else part,
            is_needed=part.number in needed,
            is_thorough=state["deep"],
            at_effort=state["effort"],
            in_scope=state["breadth"],
            in_round=state["round"],
            on_date=state["as_of"],
        )
        for part in parts
        if part.number not in done and known.keys() >= set(part.needs)
    ]
    return [Send("retrieve", task) for task in tasks] or "answerer"
