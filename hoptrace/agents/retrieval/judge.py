"""The sufficiency judge: is the evidence enough, and if not, what should be asked next?"""

from dataclasses import dataclass
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import ByEffort, Update
from hoptrace.domain.answers import Draft, Verdict
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.prompts import judge as prompts
from hoptrace.state.ask import AskState
from hoptrace.text.words import words
from hoptrace.tools.evidence.gather import Evidence, EvidenceCache


class Judge(Protocol):
    def assess(self, question: str, draft: Draft, evidence: Evidence) -> Verdict: ...


@dataclass(frozen=True)
class ChatJudge:
    chat: Chat

    def assess(self, question: str, draft: Draft, evidence: Evidence) -> Verdict:
        if draft.missing and draft.follow_up:  # the answerer has already said what to ask
            return Verdict(False, draft.missing, draft.follow_up)
        claims = [claim.text for claim in draft.claims if claim.standing != "unverified"]
        asked = list(dict.fromkeys(finding.part.text for finding in evidence.findings))
        reply = self.chat.ask(prompts.prompt(question, claims, draft.short, asked), prompts.Judgement)
        if reply.sufficient and claims and not draft.missing:
            return Verdict(True)
        return Verdict(
            False, reply.missing or draft.missing or "The evidence is not enough.", reply.follow_up
        )


def judge(judges: ByEffort[Judge], cache: EvidenceCache, state: AskState) -> Update:
    verdict = judges.at(state).assess(state["question"], state["draft"], cache.evidence(state["findings"]))
    get_stream_writer()(Progress("judge", detail=verdict.missing or "The evidence is enough."))
    return {"verdict": verdict, "asking": verdict.follow_up if _is_worth_asking(verdict, state) else None}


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
