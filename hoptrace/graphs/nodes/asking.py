"""The nodes of the ask graph."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, AnyMessage
from langgraph.config import get_stream_writer
from langgraph.types import Overwrite

from hoptrace.agents.retrieval.team import Teams
from hoptrace.domain.answers import Answer, Claim, Draft, Scope, Verdict
from hoptrace.domain.errors import UsageError
from hoptrace.domain.plans import Decomposition, SubQuestion, Turn
from hoptrace.domain.questions import check_question
from hoptrace.domain.reports import Progress
from hoptrace.domain.usage import Usage
from hoptrace.graphs.nodes.metering import Update, counted
from hoptrace.state.ask import AskState
from hoptrace.stores.ledger import Ledger
from hoptrace.text.breadth import breadth_of
from hoptrace.text.follow_ups import standing_alone
from hoptrace.text.phrasing import is_small_talk
from hoptrace.text.words import UNSPACED_RUN, words
from hoptrace.tools.evidence.citations import Prover
from hoptrace.tools.evidence.gather import Evidence, EvidenceCache

TURNS_REMEMBERED = 4
GREETING = "Hello. Ask a question about the indexed material, and I will answer it with my sources."
CANNOT_ANSWER = "I cannot answer that from these sources."
CANNOT_ANSWER_IN_CHINESE = "现有资料不足以回答这个问题。"


@dataclass(frozen=True)
class Asking:
    ledger: Ledger
    teams: Teams
    gatherer: EvidenceCache
    prover: Prover
    most_rounds: int
    uses_communities: bool
    check_ready: Callable[[], None]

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
        self.check_ready()
        return options | {
            "started": started,
            "removals": removals,
            "history": _turns(messages[:-1], removals),
            "question": question,
            "asking": None if is_small_talk(question) else question,
            "deep": options["effort"] == "deep",
            "round": 0,
            "findings": Overwrite([]),
            "usage": Overwrite(Usage()),
            "draft": Draft(),
            "verdict": Verdict(False),
        }

    @counted
    def decompose(self, state: AskState) -> Update:
        asking = state["asking"] or ""
        is_own = asking == state["question"]
        history = state["history"] if is_own else []
        breadth = self._breadth(asking, state["scope"] if is_own else "local")
        if breadth == "local":
            split = self.teams.at(state["deep"]).decomposer.decompose(asking, history)
        else:
            whole = standing_alone(asking, history)
            split = Decomposition(whole, (SubQuestion(1, whole, "community"),))
        barred = state["scope"] == "local" or not self._has_tree()
        parts = [replace(p, route="triple") if p.route == "community" and barred else p for p in split.parts]
        get_stream_writer()(Progress("decomposer", detail=" | ".join(part.text for part in parts)))
        return {
            "question": split.question if is_own else state["question"],
            "asking": split.question,
            "parts": parts,
            "breadth": breadth,
            "round": state["round"] + 1,
        }

    @counted
    def answer(self, state: AskState) -> Update:
        get_stream_writer()(Progress("answerer"))
        answerer = self.teams.at(state["deep"], state["effort"]).answerer
        return {
            "draft": answerer.answer(
                state["question"], self._evidence(state), state["history"], state["mode"] or "reject"
            )
        }

    @counted
    def verify(self, state: AskState) -> Update:
        get_stream_writer()(Progress("verifier"))
        verifier = self.teams.at(state["deep"]).verifier
        return {
            "draft": verifier.verify(
                state["question"], state["draft"], self._evidence(state), state["mode"] or "reject"
            )
        }

    @counted
    def judge(self, state: AskState) -> Update:
        verdict = self.teams.at(state["deep"]).judge.assess(
            state["question"], state["draft"], self._evidence(state)
        )
        get_stream_writer()(Progress("judge", detail=verdict.missing or "The evidence is enough."))
        if verdict.sufficient or state["effort"] == "fast" or state["round"] >= self.most_rounds:
            return {"verdict": verdict, "asking": None}
        if not state["deep"]:
            return {"verdict": verdict, "asking": state["question"], "deep": True}
        return {"verdict": verdict, "asking": verdict.follow_up if _is_worth_asking(verdict, state) else None}

    def respond(self, state: AskState) -> Update:
        routes: dict[str, None] = dict.fromkeys(
            finding.part.route for finding in state["findings"] if finding.part.number
        )
        if "community" in routes and state["breadth"] != "local":
            routes = {state["breadth"]: None}
        answer = replace(
            self._answer(state), usage=state["usage"], question=state["question"], route="+".join(routes)
        )
        self.ledger.runs.add_question(answer.route or "none", time.time() - state["started"], answer.usage)
        known = {"question": answer.question, "short": answer.short, "removals": state["removals"]}
        message = AIMessage(answer.text, response_metadata=known)
        # Options hold for one question, so they must not stay on the thread.
        return {
            "answer": answer,
            "messages": [message],
            "mode": None,
            "effort": None,
            "scope": None,
            "as_of": None,
        }

    def _breadth(self, question: str, scope: Scope | None) -> Scope:
        if scope in ("global", "hybrid") and not self._has_tree():
            raise UsageError(f"The scope {scope} needs communities, and this workspace has none.")
        return scope if scope and scope != "auto" else breadth_of(question) if self._has_tree() else "local"

    def _has_tree(self) -> bool:
        return self.uses_communities and self.ledger.communities.root() is not None

    def _answer(self, state: AskState) -> Answer:
        question, draft, verdict = state["question"], state["draft"], state["verdict"]
        if not state["round"]:
            return Answer(GREETING, abstained=True)
        if verdict.sufficient:
            return self.prover.prove(question, draft, self._evidence(state))
        if state["mode"] == "open" and draft.claims:
            caveat = Claim(f"The sources do not settle this. {verdict.missing}")
            answer = self.prover.prove(
                question, replace(draft, claims=(*draft.claims, caveat)), self._evidence(state)
            )
            return replace(answer, missing=verdict.missing)
        text = f"{CANNOT_ANSWER} {verdict.missing}"
        if UNSPACED_RUN.search(question):
            # A model explains in the question's language, and local agents cannot.
            text = CANNOT_ANSWER_IN_CHINESE + (verdict.missing or "" if state["usage"].calls else "")
        return Answer(text, abstained=True, missing=verdict.missing)

    def _evidence(self, state: AskState) -> Evidence:
        return self.gatherer.evidence(state["findings"])


def _turns(messages: Sequence[AnyMessage], removals: int) -> list[Turn]:
    """Less those from before a removal, which could bring the removed text back."""
    turns, asked = [], ""
    for message in messages:
        if message.type == "human":
            asked = message.text
        elif message.type == "ai" and asked and not is_small_talk(asked):
            known = message.response_metadata
            if known.get("removals", removals) == removals:
                turns.append(Turn(known.get("question") or asked, known.get("short") or message.text))
    return turns[-TURNS_REMEMBERED:]


def _is_worth_asking(verdict: Verdict, state: AskState) -> bool:
    """Not a question that was asked before, and not after a follow-up that found nothing new."""
    findings, now = state["findings"], state["round"]
    asked = [words(finding.part.text) for finding in findings] + [words(state["asking"] or "")]
    old, new = (
        {
            item
            for f in findings
            if (f.round == now) == is_new
            for item in (*f.passage_ids, *(repr(r.hops[-1].rows) for r in f.results))
        }
        for is_new in (False, True)
    )
    was_follow_up = state["asking"] != state["question"]
    return (
        bool(verdict.follow_up)
        and words(verdict.follow_up or "") not in asked
        and not (was_follow_up and new <= old)
    )
