"""Chooses what a pass is shown within one budget, and says what it is not shown."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from hoptrace.domain.moves import Finding
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.results import first_rows
from hoptrace.tools.evidence.view import View

# Tokens for the ranked passages of one move and of several. More seldom helps.
RANKED_OF_ONE, RANKED_OF_SEVERAL = 4300, 6500
ROWS_KEPT = 200  # of a query that was cited, so that the next answer can filter or sort them
NAMES_SHOWN = 4


def select(evidence: Evidence, kept: Sequence[str], round: int, room: int) -> View:
    """What was cited, each move of this pass, and earlier answers to queries get equal shares of the room.

    What one of them does not need goes to the others.
    """
    new = [finding for finding in evidence.findings if finding.round == round]
    parts: list[Callable[[View], None]] = [
        partial(_show_kept, kept),
        *(partial(_show_finding, finding) for finding in new),
        partial(_show_ranked, new),
        partial(_show_earlier_rows, round),
    ]

    def need(part: Callable[[View], None]) -> int:
        part(trial := View(evidence, room))
        return room - trial.left

    view = View(evidence, room)
    for others, part in zip(range(len(parts), 0, -1), sorted(parts, key=need), strict=True):
        _within(view, view.left // others, part)
    return view


def not_shown(finding: Finding, view: View, round: int) -> Iterator[str]:
    """In a line for the model, with how to get it."""
    evidence, seen = view.evidence, finding.observation
    ids, keys = evidence.ids.by_key, [result.key for result in seen.results]
    hidden = [ids[key] for key in keys if view.rows_shown(key) is None]
    if finding.round < round:
        sources = evidence.sources_of(finding)
        names = list(dict.fromkeys(" ".join(s.name.split())[:80] for s in sources if not view.has_some(s)))
        more = f" and {len(names) - NAMES_SHOWN} more" if names[NAMES_SHOWN:] else ""
        if hidden or names:
            unused = "; ".join([*hidden, *names[:NAMES_SHOWN]])
            yield f"Not shown again, unless you repeat it: {unused}{more}."
        return
    if unread := [source for source in evidence.load(seen.passages) if not view.has(source)]:
        yield f"{len(unread)} passages did not fit: read on from {ids[unread[0].passage.id]}."
    if lines := sum(not view.has_line(span) for span in seen.lines):
        yield f"{lines} lines did not fit."
    if lower := sum(not view.has(source) for source in evidence.load(seen.ranked)):
        yield f"{lower} lower-ranked passages are not shown."
    if hidden:
        yield f"{', '.join(hidden)} did not fit: repeat the move alone."


def is_cut(finding: Finding, view: View) -> bool:
    """Whether some of what it was asked for did not fit."""
    seen = finding.observation
    has_results = all(
        view.rows_shown(result.key) is not None for result in seen.results if result.answer_type
    )
    return not (
        has_results
        and all(map(view.has_line, seen.lines))
        and all(map(view.has, view.evidence.load(seen.passages)))
    )


def _within(view: View, share: int, part: Callable[[View], None]) -> None:
    held, view.left = view.left - share, share
    part(view)
    view.left += held


def _show_kept(kept: Sequence[str], view: View) -> None:
    results = view.evidence.results
    carried = {own.key for f in view.evidence.findings if not f.round for own in f.observation.results}
    for source in view.evidence.load(key for key in kept if key not in results):
        view.add_passage(source)
    for key in filter(results.__contains__, kept):
        result = results[key]
        is_long = not result.heading or (result.first_rows is not None and key in carried)
        view.add_result(key, range(len(result.rows))[:ROWS_KEPT] if is_long else first_rows(result))


def _show_finding(finding: Finding, view: View) -> None:
    evidence, seen = view.evidence, finding.observation
    is_repeat = any(
        0 < other.round < finding.round and other.move == finding.move for other in evidence.findings
    )
    for summary in seen.summaries:
        view.add_topic(summary)
    for result in seen.results:  # every head first, since it says how many rows there are
        view.add_result(result.key, ())
    for result in seen.results:
        view.add_result(result.key, range(len(result.rows)) if is_repeat else first_rows(result))
    for source, spans in evidence.pointed_at(seen):
        view.add_passage(source, spans)
    all(map(view.add_passage, evidence.load(seen.passages)))


def _show_ranked(findings: Sequence[Finding], view: View) -> None:
    most = RANKED_OF_SEVERAL if findings[1:] else RANKED_OF_ONE

    def best_first(view: View) -> None:
        all(map(view.add_passage, view.evidence.ranked(findings)))

    _within(view, min(view.left, most), best_first)


def _show_earlier_rows(round: int, view: View) -> None:
    """They were dear to get, and an answer often needs those of several passes together."""
    for finding in reversed(view.evidence.findings):
        for result in finding.observation.results:
            if finding.round < round and result.answer_type:
                view.add_result(result.key, first_rows(result))
