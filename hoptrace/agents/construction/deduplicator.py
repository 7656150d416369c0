"""The deduplicator: rules settle the clear cases, and a model the doubtful ones."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from hoptrace.agents.construction.context import IndexContext
from hoptrace.agents.construction.extractor import Extractor
from hoptrace.agents.construction.report import with_typed_graph
from hoptrace.domain.columns import Column
from hoptrace.domain.documents import Failure
from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.domain.resolution import Doubt
from hoptrace.models.batches import Batched
from hoptrace.models.chat import BadReply, Chat
from hoptrace.prompts import deduplicator as prompts
from hoptrace.prompts.values import ValuesReply
from hoptrace.prompts.values import prompt as values_prompt
from hoptrace.tools.resolution.resolver import Resolver

if TYPE_CHECKING:
    from langgraph.types import StreamWriter

    from hoptrace.state.index import IndexState, IndexUpdate

PAIRS_PER_CALL = 50
STEP = "deduplicate"


class Deduplicator(Protocol):
    def deduplicate(self, on_progress: OnProgress) -> list[Failure]:
        """Brings entities and facts up to date, even if a model call fails."""


@dataclass(frozen=True)
class ChatDeduplicator:
    resolver: Resolver
    chat: Chat
    concurrency: int = 4

    def deduplicate(self, on_progress: OnProgress) -> list[Failure]:
        senses = self.resolver.ledger.senses
        on_progress(Progress(STEP))
        self.resolver.find_pairs()
        failures: list[Failure] = []
        done, total, last = 0, senses.count_undecided_pairs(), None
        try:
            with ThreadPoolExecutor(self.concurrency) as pool:
                while doubts := senses.doubts(last, PAIRS_PER_CALL * self.concurrency):
                    batches = [
                        doubts[at : at + PAIRS_PER_CALL] for at in range(0, len(doubts), PAIRS_PER_CALL)
                    ]
                    for call in [pool.submit(copy_context().run, self._judge, batch) for batch in batches]:
                        failures += call.result()
                    done, last = done + len(doubts), doubts[-1].pair
                    on_progress(Progress(STEP, done, total))
        finally:
            self.resolver.settle()
        return failures

    def same_values(self, column: Column, values: Sequence[str]) -> list[list[str]]:
        """Groups of a column's values that mean the same, each with its best spelling first."""
        groups = self.chat.ask(values_prompt(column, values), ValuesReply).groups
        return [[values[number - 1] for number in group if 0 < number <= len(values)] for group in groups]

    def _judge(self, doubts: Sequence[Doubt]) -> list[Failure]:
        judge = Batched(
            self.chat, prompts.prompt, prompts.DuplicatesReply, prompts.Sameness, prompts.verdicts
        )
        failures = []
        for doubt, verdict in judge.ask(doubts):
            if isinstance(verdict, BadReply):
                failures.append(Failure(f"the pair {doubt.first.name} and {doubt.second.name}", str(verdict)))
            else:
                self.resolver.ledger.senses.judge(doubt.pair, verdict.same)
        return failures


def deduplicate(
    deduplicator: Deduplicator,
    extractor: Extractor,
    context: IndexContext,
    state: "IndexState",
    writer: "StreamWriter",
) -> "IndexUpdate":
    """The node. It completes the typed graph, so it also counts that for the report."""
    update = context.within_budget(state, lambda: deduplicator.deduplicate(writer))
    report = replace(update["report"], usage=state["usage"] + update["usage"], extracted=state["extracted"])
    if signature := extractor.signature(context.seed()):
        stopped = state["out_of_budget"] or update["out_of_budget"]
        report = with_typed_graph(report, context.ledger, signature, stopped)
    return {**update, "report": report}
