"""An answer that is read straight from query rows."""

from hoptrace.domain.answers import Claim, Draft, Result
from hoptrace.tools.evidence.evidence import Evidence


def draft_from_rows(evidence: Evidence) -> Draft:
    """From the last sub-question's subplan, after those that it needed; else from a path between
    two anchors."""
    findings = [finding for finding in evidence.findings if finding.round == evidence.findings[-1].round]
    last = max(findings, key=lambda finding: finding.move.number)
    earlier = [f.draft for f in findings if f.move.number in last.move.needs and f.draft]
    unused = (
        {f.move.number for f in findings}
        - {n for f in findings for n in f.move.needs}
        - {last.move.number, 0}
    )
    for result in () if unused else sorted(last.results, key=lambda result: result.answer_type is not None):
        at = next(
            at for at, other in enumerate(evidence.results) if repr(other.hops[-1]) == repr(result.hops[-1])
        )
        if result.answer_type is None and last.move.route == "path":
            return Draft((Claim(_path_in_words(result), results=(at,)),))
        if short := _short(result):
            before = [
                Claim(claim.text, claim.spans) for draft in earlier for claim in draft.claims if claim.spans
            ]
            return Draft((*before, Claim(f"{result.hops[-1].description}: {short}", results=(at,))), short)
    return Draft(missing="No path in the graph matches the question.")


def _short(result: Result) -> str | None:
    if result.answer_type == "yes or no":
        return "yes" if result.hops[-1].rows else "no"
    return "; ".join(result.values()) if result.answer_type else None


def _path_in_words(result: Result) -> str:
    return "; ".join(f"{hop.description} {row['target']}" for hop in result.hops for row in hop.rows[:1])
