"""The steps of the review subgraph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Semaphore

from langgraph.config import get_stream_writer
from langgraph.types import Send

from hoptrace.agents.construction.cell_reader import CellReader
from hoptrace.agents.construction.team import ReviewTeam
from hoptrace.agents.node import Update
from hoptrace.domain.columns import Column, Portion, Window
from hoptrace.domain.errors import UsageError
from hoptrace.domain.reports import Progress
from hoptrace.domain.usage import Usage, total_usage
from hoptrace.models.budget import BudgetSpent
from hoptrace.models.chat import BadReply
from hoptrace.prompts import cells as prompts
from hoptrace.state.review import ReviewState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.reviews.columns import as_stored, missing_cells, store_columns
from hoptrace.tools.reviews.plan import Planner, in_batches
from hoptrace.tools.reviews.reconcile import reconcile
from hoptrace.tools.search.search import Search
from hoptrace.tools.tabular.descriptions import nearest_columns

# Tokens for each new column, where documents are read in part.
PER_DOCUMENT, AT_LEAST = 500, 50_000
LONGEST_WINDOW = 16_000  # cautious tokens; in more, a model overlooks clauses
LEAST_WINDOW = 800
MOST_CELLS = 40  # in one reply, unless one document has more
COLUMNS_SHOWN = 30  # of those stored, to the schema expander
BATCHES_PER_WORKER = 8  # in a wave


@dataclass(frozen=True)
class ReviewSteps:
    ledger: Ledger
    search: Search
    team: Callable[[], ReviewTeam]  # made on first use: the graph is drawn with no model too
    concurrency: int
    slots: Semaphore = field(repr=False)  # for the calls that run at once

    def make_columns(self, state: ReviewState) -> Update:
        """Only a column with no type, or one that is to be read in part and has no words, costs a call."""
        stored, ids = self.ledger.columns.all(), state["documents"]
        columns = [as_stored(column, stored) for column in state["columns"]]
        unread = {c for own in missing_cells(self.ledger, columns, ids, False).values() for c in own}
        asked = [c for c in columns if not c.type or not (state["whole"] or c.words or c not in unread)]
        if asked := list(dict.fromkeys(asked)):
            get_stream_writer()(Progress("schema_expander"))
            known = nearest_columns(stored, " ".join(column.question for column in asked))[:COLUMNS_SHOWN]
            made = dict(
                zip(
                    asked,
                    self.team().schema_expander.columns_for(asked, known, self._about(ids)),
                    strict=True,
                )
            )
            columns = [made.get(column, column) for column in columns]
        columns, notes = store_columns(self.ledger, columns, [bool(own.name) for own in state["columns"]])
        return {"columns": columns, "notes": notes}

    def plan(self, state: ReviewState) -> Update:
        columns, most = state["columns"], state["tokens"]
        missing, planner = (
            missing_cells(self.ledger, columns, state["documents"], state["whole"]),
            self._planner(columns),
        )
        cells, new = sum(map(len, missing.values())), len({c for own in missing.values() for c in own})
        budget = max(PER_DOCUMENT * cells, AT_LEAST * new)
        budget = budget if most is None else min(budget, most)
        portions, rest = (
            (planner.whole(missing, most), {}) if state["whole"] else planner.first_look(missing, budget)
        )
        return {"missing": missing, "budget": budget, "rest": rest} | self._batches(portions, planner)

    def next_wave(self, state: ReviewState) -> Update:
        """The first is short, so that a wrong key or name costs few calls."""
        batches, start = state["batches"], state["wave"][1]
        size = 0 if state["out_of_budget"] else self.concurrency * (BATCHES_PER_WORKER if start else 1)
        if batches:
            get_stream_writer()(Progress("extractor", start, len(batches)))
        return {"wave": (start, min(start + size, len(batches)))}

    def after_wave(self, state: ReviewState) -> list[Send] | str:
        sends = [Send("extractor", {"batch": batch}) for batch in state["batches"][slice(*state["wave"])]]
        return sends or ("look_closer" if state["rest"] and not state["out_of_budget"] else "deduplicator")

    def extract(self, sent: dict[str, Sequence[Portion]]) -> Update:
        failures: list[tuple[str, str]] = []
        try:
            with self.slots:
                failures.extend(CellReader(self.ledger, self.team().extractor).read(sent["batch"]))
        except BudgetSpent:
            return {"failures": failures, "out_of_budget": True}
        return {"failures": failures}

    def look_closer(self, state: ReviewState) -> Update:
        planner, spent = (
            self._planner(state["columns"]),
            state["usage"].input_tokens + state["usage"].output_tokens,
        )
        portions = planner.closer_look(state["missing"], state["rest"], state["budget"] - spent)
        return {"rest": {}} | self._batches(portions, planner)

    def reconcile(self, state: ReviewState) -> Update:
        notes, out_of_budget = [], False
        for column in state["columns"]:
            try:
                reconcile(self.ledger, column, state["documents"], self.team().deduplicator.same_values)
            except (BadReply, BudgetSpent) as problem:
                notes.append(f"The values of {column.name} were not compared, so their spellings may differ.")
                out_of_budget |= isinstance(problem, BudgetSpent)
        return {"notes": notes, "out_of_budget": out_of_budget}

    def estimate(self, wanted: Sequence[Column], ids: list[str], whole: bool) -> tuple[int, Usage]:
        """How many documents would be read, and what that would cost. It calls and stores nothing."""
        columns = [as_stored(column, self.ledger.columns.all()) for column in wanted]
        planned = self.plan(ReviewState(columns=columns, documents=ids, whole=whole, tokens=None))  # type: ignore[typeddict-item]
        usage = total_usage(map(CellReader(self.ledger, self.team().extractor).estimate, planned["batches"]))
        if planned["rest"]:  # the closer look takes what the first left
            left = planned["budget"] - usage.input_tokens - usage.output_tokens
            usage += self.team().chat.priced(max(0, left), 0)
        return len(planned["missing"]), usage

    def _about(self, ids: Sequence[str]) -> str:
        """A few openings show what kind of documents they are, and in which language."""
        openings = self.ledger.passages.get(self.ledger.passages.first_of(ids[:: max(1, len(ids) // 3)][:3]))
        return "Some of the documents open: " + " | ".join(" ".join(p.text[:120].split()) for p in openings)

    def _planner(self, columns: Sequence[Column]) -> Planner:
        blank = [Window("", "", (), ())] * max(1, MOST_CELLS // len(columns))
        room = self.team().chat.room(prompts.prompt(columns, blank), prompts.CellsReply) - 100
        if room < LEAST_WINDOW:
            raise UsageError(
                "These columns leave no room for text in the model's context. Ask fewer at a time.",
                "HOPTRACE_CONTEXT_TOKENS says how long that is.",
            )
        return Planner(self.ledger, self.search, min(room, LONGEST_WINDOW))

    def _batches(self, portions: Sequence[Portion], planner: Planner) -> Update:
        return {"batches": list(in_batches(portions, planner.room, MOST_CELLS)), "wave": (0, 0)}
