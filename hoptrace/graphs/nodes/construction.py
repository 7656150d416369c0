"""The nodes of the index graph that build the typed graph."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from langgraph.config import get_stream_writer
from langgraph.types import Overwrite, Send, interrupt

from hoptrace.agents.construction.builders import Builders
from hoptrace.domain.documents import Failure
from hoptrace.domain.extraction import Batch, Wave
from hoptrace.domain.reports import Progress
from hoptrace.domain.schema import Schema
from hoptrace.domain.usage import Usage
from hoptrace.models.budget import UNLIMITED, Budget, BudgetSpent, Meter, metered
from hoptrace.state.index import IndexState, IndexUpdate
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.write_lock import WriteLock
from hoptrace.tools.extraction.batches import in_batches, pending_excerpts

# A wave ends with its slowest call, so each worker gets several.
BATCHES_PER_WORKER = 4


@dataclass
class Construction:
    ledger: Ledger
    lock: WriteLock
    builders: Builders
    apply_settings: Callable[[], None]
    budget: Budget
    concurrency: int
    batch_tokens: int

    def __post_init__(self) -> None:
        self._workers = threading.Semaphore(self.concurrency)

    def choose_schema(self, state: IndexState) -> dict[str, object]:
        """Also clears what an earlier run on the same thread left in the state."""
        with self.lock.held():
            self.apply_settings()
        signature = self.builders.extractor.signature(self._seed())
        total = self.ledger.extractions.count_pending(signature) if signature else 0
        fresh = {"usage": Usage(), "charged": Usage(), "out_of_budget": False, "extracted": 0}
        return {name: Overwrite(value) for name, value in fresh.items()} | {
            "wave": Wave(total),
            "asked": False,
        }

    def plan_wave(self, state: IndexState) -> dict[str, object]:
        wave, seed = state["wave"], self._seed()
        signature = self.builders.extractor.signature(seed)
        if not signature or not wave.total or (state["out_of_budget"] and len(wave.batches) == 1):
            return {"wave": replace(wave, batches=())}
        get_stream_writer()(Progress("extract", state["extracted"], wave.total))
        if state["out_of_budget"]:  # a share was too small: go back, and give one batch the whole budget
            start, size = wave.start, 1
        else:  # the first wave is short, so that a wrong key or name costs few calls
            start, size = wave.end, self.concurrency * (BATCHES_PER_WORKER if wave.batches else 1)
        pending = pending_excerpts(self.ledger.extractions, signature, start)
        if not (lots := list(islice(in_batches(pending, self.batch_tokens), size))):
            return {"wave": replace(wave, batches=())}

        left = self.budget.less(state["charged"])
        if left != UNLIMITED:
            worst = [self.builders.extractor.worst_case(lot, seed) for lot in lots]
            while len(lots) > 1 and not all(map(left.share(len(lots)).covers, worst[: len(lots)])):
                lots.pop()
        share, last = left.share(len(lots)), lots[-1][-1].passage
        batches = tuple(Batch(tuple(e.passage.id for e in lot), share.tokens, share.cost) for lot in lots)
        end = last.document_id, last.start
        return {"wave": Wave(wave.total, batches, start, end), "out_of_budget": Overwrite(False)}

    def extract(self, batch: Batch) -> IndexUpdate:
        seed, extractor = self._seed(), self.builders.extractor
        signature = extractor.signature(seed) or ""
        stored, out_of_budget = 0, False
        with self._workers, self.lock.held(), metered(Budget(batch.tokens, batch.cost)) as meter:
            try:
                for extraction in extractor.extract(self.ledger.extractions.excerpts(batch.passages), seed):
                    self.ledger.extractions.store(extraction, signature)
                    stored += extraction.failure is None
            except BudgetSpent:
                out_of_budget = True
        return {**_accounts(meter, out_of_budget), "extracted": stored}

    def expand_schema(self, state: IndexState) -> IndexUpdate:
        return self._within_budget(state, lambda: self.builders.schema_expander.expand(self.ledger.schemas))

    def approve_types(self, state: IndexState) -> IndexUpdate:
        """Resume with True or False for all, the names to accept, or {name: True, False or None}."""
        awaiting = self.ledger.schemas.awaiting()
        answer = interrupt({"question": "Accept these types?", "types": awaiting})
        if not isinstance(answer, Mapping):
            accepted = [answer] if isinstance(answer, str) else answer
            answer = {
                p.name: accepted if isinstance(accepted, bool) else p.name in accepted for p in awaiting
            }
        with self.lock.held():
            self.ledger.schemas.rule_on(
                {p.name: answer[p.name] for p in awaiting if answer.get(p.name) is not None}
            )
        return {"asked": True}

    def deduplicate(self, state: IndexState) -> IndexUpdate:
        update = self._within_budget(
            state, lambda: self.builders.deduplicator.deduplicate(get_stream_writer())
        )
        report = replace(
            update["report"], usage=state["usage"] + update["usage"], extracted=state["extracted"]
        )
        if signature := self.builders.extractor.signature(self._seed()):
            extractions = self.ledger.extractions
            stopped = state["out_of_budget"] or update["out_of_budget"]
            failures = extractions.failures()
            report = replace(
                report,
                entities=self.ledger.entities.count(),
                facts=self.ledger.facts.count(),
                dropped=extractions.dropped(),
                pending=extractions.count_pending(signature),
                stopped_at_limit=stopped,
                waiting_types=tuple(proposal.name for proposal in self.ledger.schemas.awaiting()),
                failures=(*report.failures, *failures, *([] if stopped or failures else self._if_empty())),
            )
        return {**update, "report": report}

    def after_plan(self, state: IndexState) -> list[Send] | Literal["schema_expander"]:
        return [Send("extractor", batch) for batch in state["wave"].batches] or "schema_expander"

    def after_expansion(self, state: IndexState) -> Literal["approve_types", "deduplicator"]:
        return "approve_types" if not state["asked"] and self.ledger.schemas.awaiting() else "deduplicator"

    def _within_budget(self, state: IndexState, work: Callable[[], list[Failure]]) -> IndexUpdate:
        failures, out_of_budget = [], False
        with self.lock.held(), metered(self.budget.less(state["charged"])) as meter:
            try:
                failures = work()
            except BudgetSpent:
                out_of_budget = True
        report = replace(
            state["report"], failures=tuple(dict.fromkeys((*state["report"].failures, *failures)))
        )
        return {**_accounts(meter, out_of_budget), "report": report}

    def _if_empty(self) -> list[Failure]:
        if self.ledger.extractions.gave_a_fact() or not self.ledger.documents.any():
            return []
        if self.ledger.extractions.count_statements():
            cause = "all that were found wait for a type or are filtered out. See `hoptrace schema`."
        else:
            cause = "the model gave none that the text bears out. Try another model or schema."
        return [Failure("the typed graph", f"it has no facts: {cause}")]

    def _seed(self) -> Schema:
        seed = self.ledger.schemas.seed()
        assert seed is not None  # `apply_settings` adopts one
        return seed


def _accounts(meter: Meter, out_of_budget: bool) -> IndexUpdate:
    return {"usage": meter.usage, "charged": meter.charged, "out_of_budget": out_of_budget}
