"""The sufficiency judge: is the evidence enough, and if not, what should be asked next?"""

from dataclasses import dataclass
from typing import Protocol

from hoptrace.domain.answers import Draft, Verdict
from hoptrace.models.chat import Chat
from hoptrace.prompts import answerer as prompts
from hoptrace.tools.evidence.gather import Evidence


class Judge(Protocol):
    def assess(self, question: str, draft: Draft, evidence: Evidence) -> Verdict: ...


class LocalJudge:
    """Satisfied when the answerer found nothing missing, and no link of its reasoning fell."""

    def assess(self, question: str, draft: Draft, evidence: Evidence) -> Verdict:
        if draft.missing or not draft.claims:
            return Verdict(False, draft.missing or "Nothing that was found bears on it.", draft.follow_up)
        if draft.doubted:
            return Verdict(False, "A step of the answer is not supported by the evidence.", draft.follow_up)
        return Verdict(True)


@dataclass(frozen=True)
class ChatJudge:
    chat: Chat

    def assess(self, question: str, draft: Draft, evidence: Evidence) -> Verdict:
        if draft.missing and draft.follow_up:  # the answerer has already said what to ask
            return Verdict(False, draft.missing, draft.follow_up)
        claims = [claim.text for claim in draft.claims if claim.standing != "unverified"]
        asked = list(dict.fromkeys(finding.part.text for finding in evidence.findings))
        reply = self.chat.ask(prompts.judge(question, claims, draft.short, asked), prompts.Judgement)
        if reply.sufficient and claims and not draft.missing:
            return Verdict(True)
        return Verdict(
            False, reply.missing or draft.missing or "The evidence is not enough.", reply.follow_up
        )
