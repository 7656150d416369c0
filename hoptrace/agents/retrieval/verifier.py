"""The verifier. Code checks ids and arithmetic; what a sentence means is for the model's probe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import ByEffort, Update
from hoptrace.agents.retrieval.moves import briefing_of
from hoptrace.domain.answers import Claim, Draft
from hoptrace.domain.plans import Briefing
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.prompts import verifier as prompts
from hoptrace.state.ask import AskState
from hoptrace.tools.calculate import calculation_hop
from hoptrace.tools.evidence.claim_check import cited_text, fault, unfounded
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.gather import EvidenceCache


class Verifier(Protocol):
    def verify(self, briefing: Briefing, draft: Draft, evidence: Evidence) -> Draft: ...


class CodeVerifier:
    """With no probe to settle a doubt, the claim stays, and is marked unverified."""

    def verify(self, briefing: Briefing, draft: Draft, evidence: Evidence) -> Draft:
        if draft.quoted:
            return draft
        faults, support = _faults(draft), _support(briefing, draft, evidence)
        sound = _calculations(draft, faults)

        def is_doubted(claim: Claim) -> bool:
            own = (
                support
                if claim.kind != "stated"
                else f"{briefing.question.text} {cited_text(claim, evidence)}"
            )
            return claim.kind == "inferred" or any(unfounded(claim.text, own, sound))

        claims = [
            replace(claim, standing="unverified") if at not in faults and is_doubted(claim) else claim
            for at, claim in enumerate(draft.claims)
        ]
        # A program reads the short answer alone, and would not see a mark.
        is_sure = briefing.mode == "open" or not any(unfounded(draft.short or "", support, sound))
        return _without(
            replace(draft, claims=tuple(claims), short=draft.short if is_sure else None), faults, briefing
        )


@dataclass(frozen=True)
class ChatVerifier:
    """One call probes every claim that code has not faulted, since code cannot see who did what to whom."""

    chat: Chat

    def verify(self, briefing: Briefing, draft: Draft, evidence: Evidence) -> Draft:
        faults, support = _faults(draft), _support(briefing, draft, evidence)
        places = [at for at in range(len(draft.claims)) if at not in faults]
        if not places or (_conclusion(draft) in faults and briefing.mode == "reject"):
            return _without(draft, faults, briefing)
        sound, lines = _calculations(draft, faults), []
        for at in places:
            claim = draft.claims[at]
            short = draft.short if at == _conclusion(draft) else None
            doubts = unfounded(f"{claim.text} {short or ''}", support, sound)
            lines.append(_probe(claim, short, list(dict.fromkeys(doubts)), evidence))
        cited = _cited_part([draft.claims[at] for at in places], evidence)
        checks = self.chat.ask(prompts.prompt(briefing.question.text, lines, cited), prompts.Checks).checks
        verdicts = {check.claim: check for check in checks if check}
        for number, at in enumerate(places, start=1):
            if (check := verdicts.get(number)) is None:
                faults[at] = "it was not checked"
            elif check.verdict != "supported":
                faults[at] = ": ".join(filter(None, (check.verdict, check.reason)))
        return _without(draft, faults, briefing)


def _conclusion(draft: Draft) -> int:
    return next((at for at, claim in enumerate(draft.claims) if claim.kind != "layout"), 0)


def _faults(draft: Draft) -> dict[int, str]:
    is_cited = any(claim.spans or claim.results for claim in draft.claims)
    reasons = (fault(claim) if is_cited else "it cites no evidence that exists" for claim in draft.claims)
    return {at: reason for at, reason in enumerate(reasons) if reason}


def _calculations(draft: Draft, faults: Mapping[int, str]) -> list[str]:
    return [c.calculation for at, c in enumerate(draft.claims) if c.calculation and at not in faults]


def _support(briefing: Briefing, draft: Draft, evidence: Evidence) -> str:
    return "\n".join([briefing.question.text, *(cited_text(claim, evidence) for claim in draft.claims)])


def _probe(claim: Claim, short: str | None, doubts: Sequence[str], evidence: Evidence) -> str:
    ids = [*filter(None, map(evidence.id_of, claim.spans)), *(f"Q{at + 1}" for at in claim.results)]
    lines = [
        " ".join(claim.text.split()),
        short and f"It includes that the answer to the question is: {' '.join(short[:600].split())}",
        "It only lays the answer out: supported unless it says what the evidence does not."
        if claim.kind == "layout"
        else f"Cites: {' '.join(ids) or 'the other claims'}",
        claim.calculation and f"Code: {calculation_hop(claim.calculation).description}",
        doubts and f"Look closely at these, which code did not find spelt so: {'; '.join(doubts[:8])}",
    ]
    return "\n  ".join(line for line in lines if isinstance(line, str) and line)


def _cited_part(claims: Sequence[Claim], evidence: Evidence) -> str:
    """The passages that are cited, their neighbours, and all of a document that a claim says was read."""
    results = sorted({at for claim in claims for at in claim.results})
    hops = [evidence.results[at].hops[-1] for at in results]
    read = {row["document"] for hop in hops if hop.move == "read" for row in hop.rows}
    cited = {source.passage.id for c in claims for source in map(evidence.source_of, c.spans) if source}
    swept = (
        item
        for at in results
        if (sweep := evidence.sweep_of(evidence.results[at]))
        for item in sweep.documents
    )
    cited |= {source.passage.id for item in swept for source in map(evidence.source_of, item.spans) if source}
    documents = [evidence.sources[id].passage.document_id for id in evidence.shown]
    read |= {
        document
        for id, document in zip(evidence.shown, documents, strict=True)
        if id in cited and documents.count(document) == evidence.sizes.get(document)
    }
    wanted = {
        id
        for at, id in enumerate(evidence.shown)
        for near in range(max(0, at - 1), min(len(documents), at + 2))
        if documents[at] in read or (evidence.shown[near] in cited and documents[near] == documents[at])
    }
    return evidence.describe(wanted, results)


def _without(draft: Draft, faults: Mapping[int, str], briefing: Briefing) -> Draft:
    """The answer rests on its conclusion, and falls with it. In open mode a claim is marked instead."""
    if not faults:
        return draft
    fallen = tuple(f"{draft.claims[at].text} ({reason})" for at, reason in sorted(faults.items()))
    if briefing.mode == "open":
        claims = [
            Claim(c.text, standing="unsourced") if at in faults else c for at, c in enumerate(draft.claims)
        ]
        fallen = ()
    else:
        claims = [claim for at, claim in enumerate(draft.claims) if at not in faults]
    draft, reason = replace(draft, claims=tuple(claims), fallen=fallen), faults.get(_conclusion(draft))
    if reason is None:
        return draft
    missing = draft.missing or "An answer was drafted, but the sources do not bear it out."
    return replace(
        draft, short=draft.short if briefing.mode == "open" else None, missing=missing, is_partial=False
    )


def verify(verifiers: ByEffort[Verifier], cache: EvidenceCache, state: AskState) -> Update:
    get_stream_writer()(Progress("verifier"))
    draft = state["draft"]
    if draft.missing and not draft.is_partial and state["mode"] != "open":
        return {}  # none of it will be shown
    draft = verifiers.at(state).verify(briefing_of(state), draft, cache.evidence(state))
    return {"draft": draft, "fallen": [*state["fallen"], *draft.fallen]}
