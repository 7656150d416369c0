"""The judge: is the answer enough, and if not, which moves could complete it?"""

from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import ByEffort, Update
from hoptrace.agents.retrieval.answerer import NOTHING_FOUND
from hoptrace.agents.retrieval.moves import DescribeWorkspace, briefing_of, moves_of, untried
from hoptrace.domain.answers import Draft, Verdict
from hoptrace.domain.plans import Briefing
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.prompts import judge as prompts
from hoptrace.state.ask import AskState
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.gather import EvidenceCache


class Judge(Protocol):
    def assess(self, briefing: Briefing, draft: Draft, evidence: Evidence) -> Verdict: ...


class TrustingJudge:
    """Makes no call. It is satisfied when the answerer found nothing missing, and the conclusion stood."""

    def assess(self, briefing: Briefing, draft: Draft, evidence: Evidence) -> Verdict:
        if draft.missing or all(claim.kind == "layout" for claim in draft.claims):
            return Verdict(False, draft.missing or NOTHING_FOUND)
        return Verdict(True)


@dataclass(frozen=True)
class ChatJudge:
    chat: Chat
    workspace: DescribeWorkspace

    def assess(self, briefing: Briefing, draft: Draft, evidence: Evidence) -> Verdict:
        own = TrustingJudge().assess(briefing, draft, evidence)
        if not (own.sufficient or briefing.may_move):
            return own
        claims = [claim.text for claim in draft.claims if claim.standing != "unsourced"]
        reply = self.chat.ask(
            prompts.prompt(briefing, claims, draft.short, self.workspace(briefing)), prompts.Judgement
        )
        if reply.sufficient:
            return own
        missing = own.missing or reply.missing or "The evidence is not enough."
        return Verdict(False, missing, moves_of(reply.moves, briefing.question.text, evidence))


def judge(judges: ByEffort[Judge], cache: EvidenceCache, most_passes: int, state: AskState) -> Update:
    may_move = state["effort"] != "fast" and state["round"] < most_passes
    verdict = judges.at(state).assess(briefing_of(state, may_move), state["draft"], cache.evidence(state))
    get_stream_writer()(Progress("judge", detail=verdict.missing or "The evidence is enough."))
    return {
        "verdict": replace(
            verdict, moves=tuple(untried(verdict.moves, state["findings"])) if may_move else ()
        )
    }
