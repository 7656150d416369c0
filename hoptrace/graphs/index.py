"""The index graph: files in, a searchable workspace out."""

from collections.abc import Callable
from functools import partial
from threading import Semaphore

from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from hoptrace.agents.construction.context import IndexContext
from hoptrace.agents.construction.deduplicator import deduplicate
from hoptrace.agents.construction.extractor import extract_batch
from hoptrace.agents.construction.schema_expander import expand_schema
from hoptrace.agents.construction.summarizer import summarise_tree
from hoptrace.agents.construction.team import ConstructionTeam
from hoptrace.domain.extraction import Batch
from hoptrace.graphs.construction_steps import ConstructionSteps
from hoptrace.graphs.index_steps import IndexSteps
from hoptrace.graphs.writer import WriterBuilder
from hoptrace.state.channels import typed
from hoptrace.state.context import IndexRunContext
from hoptrace.state.index import IndexInput, IndexOutput, IndexState
from hoptrace.tools.communities.summary_input import SummaryInputs


def build_index_graph(
    team: Callable[[], ConstructionTeam],
    steps: IndexSteps,
    construction: ConstructionSteps,
    inputs: SummaryInputs,
) -> StateGraph[IndexState, IndexRunContext, IndexInput, IndexOutput]:
    context, slots = construction.context, Semaphore(construction.concurrency)
    graph = WriterBuilder(
        steps.lock, IndexState, IndexRunContext, input_schema=IndexInput, output_schema=IndexOutput
    )
    graph.add_node("read", steps.read)
    graph.add_node("split", steps.split)
    graph.add_node("link", steps.link)
    graph.add_node("embed", steps.embed)
    graph.add_node("choose_schema", construction.choose_schema)
    graph.add_node("plan_wave", construction.plan_wave)
    graph.add_node(
        "extractor",
        lambda state: extract_batch(team().extractor, context, slots, typed(Batch, state)),
        input_schema=Batch,
    )
    graph.add_node("schema_expander", lambda state: expand_schema(team().schema_expander, context, state))
    graph.add_node("approve_types", construction.approve_types)
    graph.add_node(
        "deduplicator",
        lambda state: deduplicate(team().deduplicator, team().extractor, context, state, get_stream_writer()),
    )
    graph.add_node("remove", steps.remove)
    graph.add_node("communities", steps.update_communities)
    graph.add_node(
        "summarizer",
        lambda state: summarise_tree(team().summarizer, inputs, context, state, get_stream_writer()),
    )
    graph.add_node("project", steps.project)

    graph.add_edge(START, "read")
    graph.add_edge("read", "split")
    graph.add_edge("split", "link")
    graph.add_edge("link", "embed")
    graph.add_edge("embed", "choose_schema")
    graph.add_edge("choose_schema", "plan_wave")
    graph.add_conditional_edges("plan_wave", after_plan, ["extractor", "schema_expander"])
    graph.add_edge("extractor", "plan_wave")
    graph.add_conditional_edges(
        "schema_expander", partial(after_expansion, context), ["approve_types", "deduplicator"]
    )
    graph.add_edge("approve_types", "schema_expander")
    graph.add_edge("deduplicator", "remove")
    graph.add_edge("remove", "communities")
    graph.add_edge("communities", "summarizer")
    graph.add_edge("summarizer", "project")
    graph.add_edge("project", END)
    return graph


def after_plan(state: IndexState) -> list[Send] | str:
    return [Send("extractor", batch) for batch in state["wave"].batches] or "schema_expander"


def after_expansion(context: IndexContext, state: IndexState) -> str:
    return "approve_types" if not state["asked"] and context.ledger.schemas.awaiting() else "deduplicator"
