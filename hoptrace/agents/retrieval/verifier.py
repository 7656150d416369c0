"""The verifier. Code checks ids and arithmetic; what a sentence means is for the model to check."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.agents.retrieval.briefing import Briefing
from hoptrace.domain.drafts import Claim, Draft
from hoptrace.domain.reports import Progress
from hoptrace.models.chat import Chat
from hoptrace.models.replies import PromptTooLong
from hoptrace.models.tokens import clipped
from hoptrace.prompts import verifier as prompts
from hoptrace.prompts.prompt import Prompt
from hoptrace.tools.arithmetic import Value, calculate
from hoptrace.tools.calculate import calculation_hop
from hoptrace.tools.evidence.citations import MARKS
from hoptrace.tools.evidence.claim_check import Support, fault
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.results import first_rows
from hoptrace.tools.evidence.view import View

CLAIMS_PER_CALL = 60
NOT_ALL = "Not all that it takes was found."


class Verifier(Protocol):
    def verify(self, briefing: Briefing, draft: Draft) -> Draft: ...

    def checked_missing(self, briefing: Briefing, missing: str) -> str:
        """What a model says is missing could hold any claim. This gives what the reader may be told."""


class CodeVerifier:
    """With no model to settle a doubt, the claim stays, and is marked unverified."""

    def verify(self, briefing: Briefing, draft: Draft) -> Draft:
        if draft.quoted:
            return draft
        evidence, faults = briefing.evidence, _faults(draft, briefing.evidence)
        support_of = cache(lambda keys: Support.of(briefing.dated_question, keys, evidence))
        everything, sound = tuple(evidence.cited_by(draft.claims)), _calculations(draft, faults)

        def is_doubted(claim: Claim) -> bool:
            support = support_of(tuple(evidence.cited_by([claim])) if claim.kind == "stated" else everything)
            doubts = [*support.lacks(claim.text, sound), *support.lacks_operands(claim.calculations, sound)]
            return claim.kind == "inferred" or bool(doubts)

        doubted = [at for at, claim in enumerate(draft.claims) if at not in faults and is_doubted(claim)]
        support = support_of(everything)
        is_sure = not any(
            [*support.lacks(draft.short or "", sound), *support.lacks_operands([*sound], sound)]
        )
        return _without(_unverified(draft, doubted, is_sure or briefing.mode == "open"), faults, briefing)

    def checked_missing(self, briefing: Briefing, missing: str) -> str:
        is_doubted = any(Support.of(briefing.question, [], briefing.evidence).lacks(missing, {}))
        return NOT_ALL if is_doubted else missing + MARKS["unverified"]


@dataclass(frozen=True)
class ChatVerifier:
    """The model checks every claim that code has not faulted, since code cannot see who did what to whom."""

    chat: Chat

    def verify(self, briefing: Briefing, draft: Draft) -> Draft:
        evidence, conclusion = briefing.evidence, _conclusion(draft)
        faults = _faults(draft, evidence)
        places = [at for at in range(len(draft.claims)) if at not in faults]
        if not places or (conclusion in faults and briefing.mode == "reject"):
            return _without(draft, faults, briefing)
        support = Support.of(briefing.dated_question, evidence.cited_by(draft.claims), evidence)
        sound, lines, ungrounded = _calculations(draft, faults), {}, set()
        gives_short = not draft.missing or briefing.mode == "open"
        for at in places:
            claim, short = draft.claims[at], draft.short if at == conclusion and gives_short else None
            doubts = [*support.lacks(f"{claim.text} {short or ''}", sound)]
            if absent := list(support.lacks_operands(claim.calculations, sound)):
                ungrounded.add(at)
            lines[at] = _to_check(claim, short, list(dict.fromkeys([*doubts, *absent])), evidence)
        # A figure counts as calculated only if code found its operands. A model's word makes it inferred.
        claims = (
            replace(c, kind="inferred") if at in ungrounded and c.kind == "calculated" else c
            for at, c in enumerate(draft.claims)
        )
        draft, gap = replace(draft, claims=tuple(claims)), len(draft.claims)
        if draft.is_missing_written and draft.missing:
            places, lines[gap] = [*places, gap], _gap_to_check(draft.missing)
        checks: dict[int, str | None] = {}
        for first in range(0, len(places), CLAIMS_PER_CALL):
            checks |= self._checked(briefing, draft, places[first : first + CLAIMS_PER_CALL], lines)
        if gap in checks:
            draft = replace(
                draft, missing=NOT_ALL if checks.pop(gap) else draft.missing, is_missing_written=False
            )
        faults |= {at: reason for at, reason in checks.items() if reason}
        too_long = [at for at in places if at not in checks]
        return _without(_unverified(draft, too_long, conclusion not in too_long), faults, briefing)

    def checked_missing(self, briefing: Briefing, missing: str) -> str:
        checks = dict(self._checked(briefing, Draft(), [0], {0: _gap_to_check(missing)}))
        return NOT_ALL if checks.get(0, "it is too long") else missing

    def _checked(
        self, briefing: Briefing, draft: Draft, places: Sequence[int], lines: Mapping[int, str]
    ) -> Iterator[tuple[int, str | None]]:
        """Each claim's fault, if any. It leaves out one whose evidence alone is more than the context."""
        claims = [draft.claims[at] for at in places if at < len(draft.claims)]
        # A conclusion or an inference may rest on what the other claims cite.
        rests_on_others = any(claim.kind != "stated" for claim in claims) or _conclusion(draft) in places

        def prompt(room: int) -> Prompt:
            view = View(briefing.evidence, room)
            if room:  # with none, it is only being measured
                if not all(_show_cited(claim, view) for claim in claims):
                    raise PromptTooLong
                _show_around(draft.claims if rests_on_others else claims, draft.shown, view)
            return prompts.prompt(briefing.dated_question, [lines[at] for at in places], str(view))

        try:
            checks = self.chat.ask_within(prompt, prompts.Checks).checks
        except PromptTooLong:
            for half in (places[: len(places) // 2], places[len(places) // 2 :]) if places[1:] else ():
                yield from self._checked(briefing, draft, half, lines)
            return
        for number, at in enumerate(places, start=1):
            own = [check for check in checks if check and check.claim == number]
            # Of two verdicts on one claim, the worse counts.
            failed = (": ".join(filter(None, (c.verdict, c.reason))) for c in own if c.verdict != "supported")
            yield at, next(failed, None) if own else "it was not checked"


def _conclusion(draft: Draft) -> int:
    return next((at for at, claim in enumerate(draft.claims) if claim.kind != "layout"), 0)


def _faults(draft: Draft, evidence: Evidence) -> dict[int, str]:
    is_cited = any(claim.spans or claim.results for claim in draft.claims)
    reasons = (fault(c, evidence) if is_cited else "it cites no evidence that exists" for c in draft.claims)
    return {at: reason for at, reason in enumerate(reasons) if reason}


def _calculations(draft: Draft, faults: Mapping[int, str]) -> dict[str, Value]:
    sound = (own for at, claim in enumerate(draft.claims) if at not in faults for own in claim.calculations)
    return {expression: calculate(expression) for expression in sound}


def _gap_to_check(missing: str) -> str:
    rule = "It is supported only if it says no more than what was not found, or asks what is meant."
    return f"{' '.join(missing.split())}\n  {rule}"


def _to_check(claim: Claim, short: str | None, doubts: Sequence[str], evidence: Evidence) -> str:
    ids = " ".join(evidence.ids_of(claim))
    lines = [
        " ".join(claim.text.split()),
        short and f"It includes that the answer to the question is: {clipped(' '.join(short.split()), 300)}",
        "It only lays the answer out: supported unless it says what the evidence does not."
        if claim.kind == "layout"
        else f"Code then lists the rows {ids}: supported if they are the ones that it speaks of."
        if claim.kind == "rows"
        else f"Cites: {ids or 'the other claims'}",
        *(f"Code: {calculation_hop(own).description}" for own in claim.calculations),
        doubts and f"Code did not find these spelt so: {clipped('; '.join(doubts), 100)}",
    ]
    return "\n  ".join(line for line in lines if isinstance(line, str) and line)


def _show_cited(claim: Claim, view: View) -> bool:
    """A table's row says all of itself. A sentence is shown in its passage."""
    sources = [(source, span) for span in claim.spans if (source := view.evidence.source_of(span))]
    is_shown = all(
        view.add_passage(source, [span] if span in source.shorter else None) for source, span in sources
    )
    return is_shown and all(view.add_result(cited.result, cited.rows) for cited in claim.results)


def _show_around(claims: Sequence[Claim], shown: Sequence[str], view: View) -> None:
    """As far as they fit: the rows, and what the answerer saw around each passage of prose."""
    evidence, seen = view.evidence, set(shown)
    keys = evidence.cited_by(claims)
    for cited in dict.fromkeys(cited for claim in claims for cited in claim.results):
        result = evidence.results[cited.result]
        view.add_result(cited.result, range(len(result.rows)) if cited.result in seen else first_rows(result))
        for at in (
            (cited.rows or range(len(result.row_spans)))
            if result.row_spans and not result.is_computed
            else ()
        ):
            for span in result.row_spans[at]:
                if source := evidence.source_of(span):
                    view.add_passage(source, [span])
    documents: dict[str, list[str]] = {}
    for source in sorted(evidence.load(seen - evidence.results.keys()), key=lambda s: s.passage.start):
        documents.setdefault(source.passage.document_id, []).append(source.passage.id)
    for source in evidence.load(key for key in keys if key not in evidence.results):
        own = documents.get(source.passage.document_id, [])
        at = own.index(source.passage.id) if source.passage.id in own else -2
        near = own if len(own) == source.document_size else own[max(0, at - 1) : at + 2]
        if not source.shorter or len(own) == source.document_size:
            all(
                map(
                    view.add_passage,
                    [source, *(other for other in evidence.load(near) if near is own or not other.shorter)],
                )
            )


def _unverified(draft: Draft, places: Sequence[int], keeps_short: bool) -> Draft:
    """A program reads the short answer alone, and would not see a mark."""
    claims = (replace(c, standing="unverified") if at in places else c for at, c in enumerate(draft.claims))
    return replace(draft, claims=tuple(claims), short=draft.short if keeps_short else None)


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


def verify(verifier: Verifier, briefing: Briefing, draft: Draft) -> Update:
    get_stream_writer()(Progress("verifier"))
    if draft.missing and not draft.is_partial and briefing.mode != "open":
        return {}  # none of it will be shown
    draft = verifier.verify(briefing, draft)
    return {"draft": draft, "fallen": [*briefing.fallen, *draft.fallen]}
