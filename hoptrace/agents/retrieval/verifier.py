"""The verifier: an unsupported claim is removed, or in open mode marked."""

from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import ByEffort, Update
from hoptrace.domain.answers import Claim, Draft, Mode
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.prompts import verifier as prompts
from hoptrace.state.ask import AskState
from hoptrace.tools.evidence.claim_check import all_cited_text, cited_text, unfounded
from hoptrace.tools.evidence.gather import Evidence, EvidenceCache

MOST_PROBED = 5


class Verifier(Protocol):
    def verify(self, question: str, draft: Draft, evidence: Evidence, mode: Mode) -> Draft: ...


class CodeVerifier:
    """Checks that each claim cites something, and that its names and numbers occur there."""

    def verify(self, question: str, draft: Draft, evidence: Evidence, mode: Mode) -> Draft:
        if draft.quoted:
            return draft
        topics = (f"{s.name} {s.text}" for finding in evidence.findings for s in finding.summaries)
        support, failed = " ".join([question, *topics]), {}
        for at, claim in enumerate(draft.claims):
            # A conclusion may rest on the claims before it.
            own = f"{support} {all_cited_text(claim, evidence)}"
            if not (claim.spans or claim.results):
                failed[at] = "it cites no evidence"
            elif lacking := next(unfounded(claim.text, own), None):
                failed[at] = f"its evidence does not mention {lacking}"
            else:
                support = own
        draft = _without(draft, failed, mode)
        if (
            draft.short
            and not draft.missing
            and (lacking := next(unfounded(f"of {draft.short}", support), None))
        ):
            short = draft.short if mode == "open" else None
            return replace(draft, short=short, missing=f"The evidence does not mention {lacking}.")
        return draft


@dataclass(frozen=True)
class ChatVerifier:
    """After the checks in code, one call probes the last claims against their source text."""

    chat: Chat

    def verify(self, question: str, draft: Draft, evidence: Evidence, mode: Mode) -> Draft:
        draft = CodeVerifier().verify(question, draft, evidence, mode)
        standing = [at for at, claim in enumerate(draft.claims) if claim.standing != "unverified"]
        places = standing[-MOST_PROBED:]
        if draft.missing or not places:
            return draft
        texts = [cited_text(draft.claims[at], evidence) for at in places]
        probes = [
            (
                draft.claims[at].text,
                text if texts.index(text) == n else f"(as for claim {texts.index(text) + 1})",
            )
            for n, (at, text) in enumerate(zip(places, texts, strict=True))
        ]
        checks = self.chat.ask(prompts.prompt(probes), prompts.Checks).checks
        verdicts = {check.claim: check.verdict for check in checks}
        failed = {
            at: f"the verifier found it {verdicts.get(number, 'unchecked')}"
            for number, at in enumerate(places, start=1)
            if verdicts.get(number) != "supported"
        }
        return _without(draft, failed, mode)


def _without(draft: Draft, failed: dict[int, str], mode: Mode) -> Draft:
    """The short answer rests on the last claim, and falls with it. If another falls, the judge decides."""
    if not failed:
        return draft
    if mode == "open":
        claims = [
            Claim(c.text, standing="unverified") if at in failed else c for at, c in enumerate(draft.claims)
        ]
    else:
        claims = [claim for at, claim in enumerate(draft.claims) if at not in failed]
    last = len(draft.claims) - 1
    if not draft.short and claims:  # an account stands without one of its parts
        return replace(draft, claims=tuple(claims))
    draft = replace(draft, claims=tuple(claims), doubted=True)
    if last not in failed:
        return draft
    missing = draft.missing or f"The conclusion could not be verified: {failed[last]}."
    return replace(draft, short=draft.short if mode == "open" else None, missing=missing)


def verify(verifiers: ByEffort[Verifier], cache: EvidenceCache, state: AskState) -> Update:
    get_stream_writer()(Progress("verifier"))
    evidence, mode = cache.evidence(state["findings"]), state["mode"] or "reject"
    return {"draft": verifiers.at(state).verify(state["question"], state["draft"], evidence, mode)}
