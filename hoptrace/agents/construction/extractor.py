"""The extractor: typed entities, facts and attributes from passages, and the cells of a review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Semaphore
from typing import TYPE_CHECKING, Protocol

from hoptrace.agents.construction.context import IndexContext, usage_update
from hoptrace.domain.columns import Column, Window
from hoptrace.domain.extraction import Batch, Excerpt, Extraction
from hoptrace.domain.hashing import content_id
from hoptrace.domain.key_text import key_text
from hoptrace.domain.schema import Schema
from hoptrace.domain.usage import Usage, total_usage
from hoptrace.models.batches import Batched
from hoptrace.models.budget import Budget, BudgetSpent, metered
from hoptrace.models.chat import BadReply, Chat
from hoptrace.models.tokens import estimate_tokens
from hoptrace.prompts import cells
from hoptrace.prompts import extractor as prompts
from hoptrace.prompts.cells import Entries
from hoptrace.prompts.extractor import ExtractionReply, Findings
from hoptrace.tools.extraction.checks import check_findings
from hoptrace.tools.extraction.consensus import agreed
from hoptrace.tools.reviews.plan import CELL_TOKENS

if TYPE_CHECKING:
    from hoptrace.state.index import IndexUpdate

# For estimates only: how much is written for each token of passage text. It varies with model and text.
OUTPUT_PER_INPUT = 2.0


class Extractor(Protocol):
    def signature(self, seed: Schema) -> str | None:
        """Identifies the model and prompt: when it changes, passages are extracted again.

        None if this extractor extracts nothing.
        """

    def extract(self, excerpts: Sequence[Excerpt], seed: Schema) -> Iterator[Extraction]:
        """One for each excerpt, as soon as it is known."""

    def estimate(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage: ...

    def worst_case(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage: ...


class CellExtractor(Protocol):
    def fill(
        self, windows: Sequence[Window], columns: Sequence[Column]
    ) -> Iterator[tuple[Window, Entries | BadReply]]:
        """One for each window, as soon as it is known."""

    def estimate_cells(self, windows: Sequence[Window], columns: Sequence[Column]) -> Usage: ...


@dataclass(frozen=True)
class ChatExtractor:
    """Its prompt shows the seed, never the learned types, so a reply depends on its passage alone."""

    chat: Chat
    examples: bool = True
    consensus: bool = False
    approach: str = prompts.APPROACHES[0]

    def signature(self, seed: Schema) -> str | None:
        shown = key_text(seed.types), key_text(seed.examples)
        return content_id(self.chat.name, self.examples, self.consensus, *shown)

    def extract(self, excerpts: Sequence[Excerpt], seed: Schema) -> Iterator[Extraction]:
        readers = self._readers(seed)
        readings: dict[str, list[Extraction]] = {excerpt.passage.id: [] for excerpt in excerpts}
        for reader in readers:
            for excerpt, findings in reader.ask([e for e in excerpts if e.passage.id in readings]):
                id = excerpt.passage.id
                if isinstance(findings, BadReply):
                    del readings[id]
                    yield Extraction(id, failure=str(findings))
                    continue
                readings[id].append(check_findings(findings, excerpt, seed))
                if len(readings[id]) == len(readers):
                    yield agreed(readings[id]) if self.consensus else readings[id][0]

    def estimate(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        calls = []
        for reader in self._readers(seed):
            if missing := [excerpt for excerpt in excerpts if reader.recall(excerpt) is None]:
                prompt = reader.prompt(missing)
                output = round(OUTPUT_PER_INPUT * estimate_tokens(prompt.material))
                calls.append(self.chat.estimate(prompt, ExtractionReply, output))
            calls.append(Usage(cache_hits=len(excerpts) - len(missing)))
        return total_usage(calls)

    def worst_case(self, excerpts: Sequence[Excerpt], seed: Schema) -> Usage:
        prompts = (reader.prompt(excerpts) for reader in self._readers(seed))
        return total_usage(self.chat.worst_case(prompt, ExtractionReply) for prompt in prompts)

    def fill(
        self, windows: Sequence[Window], columns: Sequence[Column]
    ) -> Iterator[tuple[Window, Entries | BadReply]]:
        return self._cell_reader(columns).ask(windows)

    def estimate_cells(self, windows: Sequence[Window], columns: Sequence[Column]) -> Usage:
        reader = self._cell_reader(columns)
        missing = [window for window in windows if reader.recall(window) is None]
        output = CELL_TOKENS * len(columns) * len(missing)
        call = self.chat.estimate(reader.prompt(missing), cells.CellsReply, output) if missing else Usage()
        return call + Usage(cache_hits=len(windows) - len(missing))

    def worst_case_of_cells(self, windows: Sequence[Window], columns: Sequence[Column]) -> Usage:
        return self.chat.worst_case(cells.prompt(columns, windows), cells.CellsReply)

    def _cell_reader(self, columns: Sequence[Column]) -> Batched[Window, cells.CellsReply, Entries]:
        prompt, parts = partial(cells.prompt, columns), partial(cells.parts, columns)
        return Batched(self.chat, prompt, cells.CellsReply, Entries, parts)

    def _readers(self, seed: Schema) -> list[Batched[Excerpt, ExtractionReply, Findings]]:
        return [
            Batched(
                self.chat,
                partial(prompts.prompt, prompts.instructions(seed, self.examples, approach)),
                ExtractionReply,
                Findings,
                prompts.findings,
            )
            for approach in (prompts.APPROACHES if self.consensus else [self.approach])
        ]


def extract_batch(
    extractor: Extractor, context: IndexContext, slots: Semaphore, batch: Batch
) -> "IndexUpdate":
    """The node. `slots` limits how many batches run at once."""
    seed, extractions = context.seed(), context.ledger.extractions
    signature = extractor.signature(seed) or ""
    stored, out_of_budget = 0, False
    with slots, context.lock.held(), metered(Budget(batch.tokens, batch.cost)) as meter:
        try:
            for extraction in extractor.extract(extractions.excerpts(batch.passages), seed):
                extractions.store(extraction, signature)
                stored += extraction.failure is None
        except BudgetSpent:
            out_of_budget = True
    return {**usage_update(meter, out_of_budget), "extracted": stored}
