"""The steps of the ask graph that are no agent's: begin, escalate and respond."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.types import Overwrite

from hoptrace.agents.node import Update
from hoptrace.domain.answers import Answer, Claim, Draft, Verdict
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter, make_filter
from hoptrace.domain.plans import Intent, SubQuestion, Turn
from hoptrace.domain.questions import check_question
from hoptrace.domain.usage import Usage
from hoptrace.state.ask import AskState
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import UNSPACED_RUN
from hoptrace.tools.evidence.citations import Prover
from hoptrace.tools.evidence.gather import EvidenceCache

TURNS_REMEMBERED = 4
GREETING = "Hello. Ask a question about the indexed material, and I will answer it with my sources."
CANNOT_ANSWER = "I cannot answer that from these sources."
CANNOT_ANSWER_IN_CHINESE = "现有资料不足以回答这个问题。"


@dataclass(frozen=True)
class AskSteps:
    ledger: Ledger
    cache: EvidenceCache
    prover: Prover
    check_ready: Callable[[Filter | None], None]

    def begin(self, state: AskState) -> Update:
        """Forgets the last question's evidence. Only the messages carry over."""
        messages = state.get("messages") or []
        if not messages or messages[-1].type != "human":
            raise UsageError('The ask graph takes {"messages": [("user", QUESTION)]}.')
        question = messages[-1].text.strip()
        options = check_question(
            question, state.get("mode"), state.get("effort"), state.get("as_of"), state.get("scope")
        )
        started, removals = time.time(), self.ledger.removals()
        self.check_ready(filter := make_filter(state.get("documents"), state.get("where")))
        return options | {
            "started": started,
            "removals": removals,
            "history": _turns(messages[:-1], removals, filter),
            "filter": filter,
            "question": question,
            "intent": Intent(),
            "asking": question,
            "deep": options["effort"] == "deep",
            "round": 0,
            "findings": Overwrite([]),
            "usage": Overwrite(Usage()),
            "draft": Draft(),
            "verdict": Verdict(False),
        }

    def escalate(self, state: AskState) -> Update:
        """The first pass fell short, so the question goes to the deep agents."""
        return {"asking": state["question"], "deep": True}

    def respond(self, state: AskState) -> Update:
        routes = dict.fromkeys(_route(f.part, state) for f in state["findings"] if f.part.number)
        answer = replace(
            self._answer(state), usage=state["usage"], question=state["question"], route="+".join(routes)
        )
        self.ledger.runs.add_question(answer.route or "none", time.time() - state["started"], answer.usage)
        known = {
            "question": answer.question,
            "short": answer.short,
            "removals": state["removals"],
            "filter": str(state["filter"] or ""),
        }
        message = AIMessage(answer.text, response_metadata=known)
        # Options hold for one question, so they must not stay on the thread.
        return {"answer": answer, "messages": [message]} | dict.fromkeys(
            ("mode", "effort", "scope", "as_of", "documents", "where")
        )

    def _answer(self, state: AskState) -> Answer:
        question, draft, verdict = state["question"], state["draft"], state["verdict"]
        if not state["parts"] or draft.is_greeting:
            return Answer(GREETING, abstained=True)
        evidence = self.cache.evidence(state["findings"])
        if verdict.sufficient:
            return self.prover.prove(question, draft, evidence)
        if state["mode"] == "open" and draft.claims:
            caveat = Claim(f"The sources do not settle this. {verdict.missing}")
            answer = self.prover.prove(question, replace(draft, claims=(*draft.claims, caveat)), evidence)
            return replace(answer, missing=verdict.missing)
        text = f"{CANNOT_ANSWER} {verdict.missing}"
        if UNSPACED_RUN.search(question):
            # A model explains in the question's language, and the stand-ins cannot.
            text = CANNOT_ANSWER_IN_CHINESE + (verdict.missing or "" if state["usage"].calls else "")
        return Answer(text, abstained=True, missing=verdict.missing)


def _route(part: SubQuestion, state: AskState) -> str:
    if part.route != "community":
        return part.route
    if state["scope"] in ("global", "hybrid"):
        return state["scope"]
    return "global" if part.intent.is_overview else "community"


def _turns(messages: Sequence[AnyMessage], removals: int, filter: Filter | None) -> list[Turn]:
    """Leaves out turns from before a removal or outside the filter, which could bring that text back."""
    turns, asked = [], ""
    for message in messages:
        if message.type == "human":
            asked = message.text
        elif message.type == "ai" and asked and message.text != GREETING:
            known = message.response_metadata
            is_within = filter is None or "removals" not in known or known.get("filter") == str(filter)
            if known.get("removals", removals) == removals and is_within:
                turns.append(Turn(known.get("question") or asked, known.get("short") or message.text))
    return turns[-TURNS_REMEMBERED:]
