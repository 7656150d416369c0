"""The steps between the construction agents: choose the schema, plan batches, ask the user about types."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from langgraph.config import get_stream_writer
from langgraph.types import Overwrite, interrupt

from hoptrace.agents.construction.context import IndexContext
from hoptrace.agents.construction.extractor import Extractor
from hoptrace.domain.extraction import Batch, Wave
from hoptrace.domain.reports import Progress
from hoptrace.domain.usage import Usage
from hoptrace.models.budget import UNLIMITED
from hoptrace.state.index import IndexState, IndexUpdate
from hoptrace.tools.extraction.batches import in_batches, pending_excerpts

# A wave is the batches that run in parallel. It ends with its slowest call, so each worker gets several.
BATCHES_PER_WORKER = 4


@dataclass(frozen=True)
class ConstructionSteps:
    context: IndexContext
    extractor: Callable[[], Extractor]  # of this run
    apply_settings: Callable[[], None]
    concurrency: int
    batch_tokens: int

    def choose_schema(self, state: IndexState) -> dict[str, object]:
        """Also clears what an earlier run on the same thread left in the state."""
        with self.context.lock.held():
            self.apply_settings()
        signature = self.extractor().signature(self.context.seed())
        total = self.context.ledger.extractions.count_pending(signature) if signature else 0
        fresh = {"usage": Usage(), "charged": Usage(), "out_of_budget": False, "extracted": 0}
        return {name: Overwrite(value) for name, value in fresh.items()} | {
            "wave": Wave(total),
            "asked": False,
        }

    def plan_wave(self, state: IndexState) -> dict[str, object]:
        wave, seed = state["wave"], self.context.seed()
        signature = self.extractor().signature(seed)
        if not signature or not wave.total or (state["out_of_budget"] and len(wave.batches) == 1):
            return {"wave": replace(wave, batches=())}
        get_stream_writer()(Progress("extract", state["extracted"], wave.total))
        if state["out_of_budget"]:  # a share was too small: go back, and give one batch the whole budget
            start, size = wave.start, 1
        else:  # the first wave is short, so that a wrong key or name costs few calls
            start, size = wave.end, self.concurrency * (BATCHES_PER_WORKER if wave.batches else 1)
        pending = pending_excerpts(self.context.ledger.extractions, signature, start)
        if not (lots := list(islice(in_batches(pending, self.batch_tokens), size))):
            return {"wave": replace(wave, batches=())}

        left = self.context.budget.less(state["charged"])
        if left != UNLIMITED:
            worst = [self.extractor().worst_case(lot, seed) for lot in lots]
            while len(lots) > 1 and not all(map(left.share(len(lots)).covers, worst[: len(lots)])):
                lots.pop()
        share, last = left.share(len(lots)), lots[-1][-1].passage
        batches = tuple(Batch(tuple(e.passage.id for e in lot), share.tokens, share.cost) for lot in lots)
        end = last.document_id, last.start
        return {"wave": Wave(wave.total, batches, start, end), "out_of_budget": Overwrite(False)}

    def approve_types(self, state: IndexState) -> IndexUpdate:
        """Resume with True or False for all, the names to accept, or {name: True, False or None}."""
        awaiting = self.context.ledger.schemas.awaiting()
        answer = interrupt({"question": "Accept these types?", "types": awaiting})
        if not isinstance(answer, Mapping):
            accepted = [answer] if isinstance(answer, str) else answer
            answer = {
                p.name: accepted if isinstance(accepted, bool) else p.name in accepted for p in awaiting
            }
        with self.context.lock.held():
            self.context.ledger.schemas.record_user_decisions(
                {p.name: answer[p.name] for p in awaiting if answer.get(p.name) is not None}
            )
        return {"asked": True}
