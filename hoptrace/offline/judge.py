"""The judge with no chat call."""

from hoptrace.domain.answers import Draft, Verdict
from hoptrace.tools.evidence.gather import Evidence


class LocalJudge:
    """Satisfied when the answerer found nothing missing, and no link of its reasoning fell."""

    def assess(self, question: str, draft: Draft, evidence: Evidence) -> Verdict:
        if draft.missing or not draft.claims:
            return Verdict(False, draft.missing or "Nothing that was found bears on it.", draft.follow_up)
        if draft.doubted:
            return Verdict(False, "A step of the answer is not supported by the evidence.", draft.follow_up)
        return Verdict(True)
