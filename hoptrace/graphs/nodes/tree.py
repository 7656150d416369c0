"""The nodes of the index graph that grow the knowledge tree, and summarise it where that is asked for."""

from dataclasses import dataclass, replace
from itertools import groupby

from langgraph.config import get_stream_writer

from hoptrace.agents.construction.summarizer import GROUPS_PER_CALL, Summarizer
from hoptrace.domain.reports import Progress
from hoptrace.models.budget import Budget, BudgetSpent, metered
from hoptrace.state.index import IndexOutput, IndexState
from hoptrace.stores.write_lock import WriteLock
from hoptrace.tools.communities.summary_input import SummaryInputs
from hoptrace.tools.communities.updater import CommunityUpdater


@dataclass(frozen=True)
class TreeGrowing:
    community_updater: CommunityUpdater
    inputs: SummaryInputs
    summarizer: Summarizer | None  # None leaves each summary until a question needs it
    budget: Budget
    lock: WriteLock

    def grow(self, state: IndexState) -> None:
        get_stream_writer()(Progress("communities", 0, 1))
        with self.lock.held():
            self.community_updater.update()
        get_stream_writer()(Progress("communities", 1, 1))

    def summarise(self, state: IndexState) -> IndexOutput:
        """The deepest first, so that each parent is written from its children."""
        report, done = state["report"], 0
        if self.summarizer is None:
            return {"report": report}
        communities = sorted(self.inputs.ledger.communities.all(), key=lambda community: -community.depth)
        with self.lock.held(), metered(self.budget.less(report.usage)) as meter:
            try:
                for _, group in groupby(communities, key=lambda community: community.depth):
                    level = list(group)
                    for at in range(0, len(level), GROUPS_PER_CALL):
                        done += len(self.summarizer.summarise(level[at : at + GROUPS_PER_CALL], self.inputs))
                        get_stream_writer()(Progress("summarise", done, len(communities)))
            except BudgetSpent:
                report = replace(report, stopped_at_limit=True)
        return {"report": replace(report, usage=report.usage + meter.usage)}
