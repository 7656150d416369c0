"""The steps of the ask graph that are no agent's: begin, escalate, rewrite and respond."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from langgraph.types import Overwrite

from hoptrace.agents.node import Update
from hoptrace.domain.answers import Answer, Draft, Verdict
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter, make_filter
from hoptrace.domain.plans import Intent, Move
from hoptrace.domain.questions import check_question, joined_instructions
from hoptrace.domain.usage import Usage
from hoptrace.graphs.turns import GREETING, earlier_turns, reply_message
from hoptrace.state.ask import AskState
from hoptrace.state.context import AskContext, run_context
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import UNSPACED_RUN
from hoptrace.tools.evidence.citations import Prover
from hoptrace.tools.evidence.gather import EvidenceCache

LEFT_OUT = "A statement that the sources did not bear out was left out."
CANNOT_ANSWER = "An answer was not found in these sources."
CANNOT_ANSWER_IN_CHINESE = "在现有资料中未找到答案。"
_KANA = re.compile("[\u3040-\u30ff]")


@dataclass(frozen=True)
class AskSteps:
    ledger: Ledger
    cache: EvidenceCache
    prover: Prover
    check_ready: Callable[[Filter | None], None]
    instructions: str | None  # where a question and its context have none

    def begin(self, state: AskState) -> Update:
        """Forgets the last question's evidence. Only the messages carry over."""
        messages = state.get("messages") or []
        if not messages or messages[-1].type != "human":
            raise UsageError('The ask graph takes {"messages": [("user", QUESTION)]}.')
        question = messages[-1].text.strip()
        context = run_context(AskContext)
        mode, effort = state.get("mode") or context.mode, state.get("effort") or context.effort
        options = check_question(question, mode, effort, state.get("as_of"), state.get("scope"))
        instructions = state.get("instructions") or context.instructions or self.instructions
        system = [message.text for message in messages if message.type == "system"]
        started, removals = time.time(), self.ledger.removals()
        self.check_ready(filter := make_filter(state.get("documents"), context.where, state.get("where")))
        return options | {
            "instructions": joined_instructions([instructions, *system]),
            "started": started,
            "removals": removals,
            "history": []
            if state.get("follows") is False
            else earlier_turns(messages[:-1], removals, filter),
            "filter": filter,
            "question": question,
            "intent": Intent(),
            "kept": [],
            "standing": [],
            "fallen": [],
            "rewrites": 0,
            "round": 0,
            "findings": Overwrite([]),
            "usage": Overwrite(Usage()),
            "draft": Draft(),
            "verdict": Verdict(False),
        }

    def escalate(self, state: AskState) -> Update:
        """Starts another pass, with the moves that the answerer or the judge asked for."""
        draft = state["draft"]
        moves = list(draft.moves or state["verdict"].moves)
        return self._remembered(state) | {
            "moves": moves,
            "round": state["round"] + 1,
            "draft": replace(draft, moves=()),
            "verdict": Verdict(False),
        }

    def rewrite(self, state: AskState) -> Update:
        """A claim fell, so the answerer hears why."""
        return self._remembered(state) | {"rewrites": state["rewrites"] + 1}

    def _remembered(self, state: AskState) -> Update:
        claims, evidence = state["draft"].claims, self.cache.evidence(state)
        cited = [source.passage.id for c in claims for source in map(evidence.source_of, c.spans) if source]
        return {
            "kept": list(dict.fromkeys([*state["kept"], *cited])),
            "standing": [c.text for c in claims if c.kind != "layout"],
        }

    def respond(self, state: AskState) -> Update:
        routes = dict.fromkeys(_route(f.move, state) for f in state["findings"] if f.move.number)
        answer = replace(
            self._answer(state), usage=state["usage"], question=state["question"], route="+".join(routes)
        )
        self.ledger.runs.add_question(answer.route or "none", time.time() - state["started"], answer.usage)
        message = reply_message(answer, state["removals"], str(state["filter"] or ""))
        # Options hold for one question, so they must not stay on the thread.
        return {"answer": answer, "messages": [message]} | dict.fromkeys(
            ("mode", "effort", "scope", "as_of", "documents", "where", "instructions", "follows")
        )

    def _answer(self, state: AskState) -> Answer:
        question, draft, verdict = state["question"], state["draft"], state["verdict"]
        if not state["moves"] or draft.is_greeting:
            return Answer(GREETING, abstained=True)
        evidence, notes = self.cache.evidence(state), [LEFT_OUT] if draft.fallen else []
        if verdict.sufficient:
            return self.prover.prove(draft, evidence, notes)
        if draft.claims and (state["mode"] == "open" or draft.is_partial or not draft.missing):
            notes.append(f"The sources do not settle this. {verdict.missing}")
            known = draft if state["mode"] == "open" else replace(draft, short=None)
            return replace(self.prover.prove(known, evidence, notes), missing=verdict.missing)
        text = f"{CANNOT_ANSWER} {verdict.missing}"
        if UNSPACED_RUN.search(question) and not _KANA.search(question):
            # A model explains in the question's language, and the stand-ins cannot.
            text = CANNOT_ANSWER_IN_CHINESE + (verdict.missing or "" if state["usage"].calls else "")
        coverage = next((f.sweep.coverage for f in reversed(state["findings"]) if f.sweep), None)
        closing = [*draft.notes, *([f"Documents: {coverage}"] if coverage else [])]
        return Answer(
            "\n\n".join([text, *closing]),
            notes=closing,
            abstained=True,
            missing=verdict.missing,
            related=self.prover.related(draft, evidence),
            coverage=coverage,
        )


def _route(move: Move, state: AskState) -> str:
    if move.kind in ("read", "sweep", "calculate"):
        return move.kind
    if move.route != "community":
        return move.route
    if state["scope"] in ("global", "hybrid"):
        return state["scope"]
    return "global" if move.intent.is_overview else "community"
