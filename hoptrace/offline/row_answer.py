"""An answer that is read straight from query rows."""

from collections.abc import Mapping, Sequence

from hoptrace.domain.drafts import CitedRows, Claim, Draft
from hoptrace.domain.moves import Finding, Result


def draft_from_rows(steps: Sequence[Finding], answers: Mapping[int, Draft]) -> Draft:
    """From the last step's subplan, after those that it needed; else from a path between two anchors."""
    *earlier, last = steps
    is_one_chain = {step.number for step in earlier} <= {
        number for step in steps for number in step.move.needs
    }
    for result in last.observation.results if is_one_chain else ():
        cited = (CitedRows(result.key),)
        if result.answer_type is None and "path" in map(last.move.arguments.get, ("route", "_route")):
            return Draft((Claim(_path_in_words(result), results=cited),))
        if short := _short(result):
            before = [
                Claim(c.text, c.spans)
                for number in last.move.needs
                for c in answers[number].claims
                if c.spans
            ]
            return Draft((*before, Claim(f"{result.hops[-1].description}: {short}", results=cited)), short)
    return Draft(missing="No path in the graph matches the question.")


def _short(result: Result) -> str | None:
    if result.answer_type == "yes or no":
        return "yes" if result.hops[-1].rows else "no"
    return "; ".join(result.values()) if result.answer_type else None


def _path_in_words(result: Result) -> str:
    return "; ".join(f"{hop.description} {row['target']}" for hop in result.hops for row in hop.rows[:1])
