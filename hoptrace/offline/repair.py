"""Repair with no chat call."""

from collections.abc import Sequence

from hoptrace.agents.retrieval.cypher_generator import Task
from hoptrace.domain.answers import Attempt
from hoptrace.domain.plans import Query


class LocalRepair:
    """A compiled query follows edges that were just seen, so what it finds, or does not, is the answer."""

    def repair(self, task: Task, query: Query, attempts: Sequence[Attempt]) -> Query | None:
        return None
