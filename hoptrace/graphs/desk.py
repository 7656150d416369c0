"""Turns the ask graph's state, which holds only ids, into what agents and tools work with."""

from collections.abc import Callable
from dataclasses import dataclass

from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.agents.retrieval.team import Team
from hoptrace.domain.answers import Effort
from hoptrace.state.ask import AskState
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.library import Library
from hoptrace.tools.search.search import Search


@dataclass(frozen=True)
class Desk:
    ledger: Ledger
    search: Search
    team_at: Callable[[Effort], Team]  # with this run's model

    def team(self, state: AskState) -> Team:
        return self.team_at(state["effort"] or "auto")

    def passes_left(self, state: AskState) -> int:
        return self.team(state).passes - state["round"]

    def library(self, state: AskState) -> Library:
        scope = "local" if state["filter"] else state["scope"] or "auto"
        earlier = [f"{turn.question} {turn.answer[:80]}" for turn in state["history"]]
        return Library(
            self.ledger,
            self.search,
            state["filter"],
            state["as_of"],
            scope,
            state["question"],
            earlier,
            state["ids"],
        )

    def evidence(self, state: AskState) -> Evidence:
        return Evidence(self.ledger, state["findings"], state["ids"], state["as_of"])

    def briefing(self, state: AskState) -> Briefing:
        team, library, last = self.team(state), self.library(state), state["last_answer"]
        return Briefing(
            state["question"],
            library,
            self.evidence(state),
            state["mode"] or "reject",
            [tool for tool in team.tools.values() if tool.is_open(library)],
            state["round"],
            self.passes_left(state),
            state["history"],
            last.claims if last else (),
            state["kept"],
            state["standing"],
            state["fallen"],
            state.get("instructions") or "",
            {step.number: step.draft for step in state["step_answers"]},
        )
