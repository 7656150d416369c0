"""What the nodes of the index graph share: the ledger, its write lock and the run's budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from hoptrace.domain.documents import Failure
from hoptrace.domain.schema import Schema
from hoptrace.models.budget import Budget, BudgetSpent, Meter, metered
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.write_lock import WriteLock

if TYPE_CHECKING:
    from hoptrace.state.index import IndexState, IndexUpdate


@dataclass(frozen=True)
class IndexContext:
    ledger: Ledger
    lock: WriteLock
    budget: Budget

    def seed(self) -> Schema:
        seed = self.ledger.schemas.seed()
        assert seed is not None  # the node `choose_schema` stores one
        return seed

    def within_budget(self, state: "IndexState", work: Callable[[], list[Failure]]) -> "IndexUpdate":
        """Runs `work` on what is left of the budget, and adds its failures to the report."""
        failures, out_of_budget = [], False
        with self.lock.held(), metered(self.budget.less(state["charged"])) as meter:
            try:
                failures = work()
            except BudgetSpent:
                out_of_budget = True
        report = replace(
            state["report"], failures=tuple(dict.fromkeys((*state["report"].failures, *failures)))
        )
        return {**usage_update(meter, out_of_budget), "report": report}


def usage_update(meter: Meter, out_of_budget: bool) -> "IndexUpdate":
    return {"usage": meter.usage, "charged": meter.charged, "out_of_budget": out_of_budget}
