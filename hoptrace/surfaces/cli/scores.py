"""The tables that `eval` prints."""

from collections.abc import Mapping, Sequence

from hoptrace.domain.usage import Usage
from hoptrace.evaluation.examiner import OURS, RAG
from hoptrace.evaluation.summary import Summary
from hoptrace.surfaces.cli.output import count, partial_note, print_table, say, warn

RETRIEVAL = {
    "evidence_found": "evidence found",
    "recall_at_2": "recall@2",
    "recall_at_5": "recall@5",
    "whole_chain": "whole chain",
    "search_ms": "search ms",
}
ANSWERS = {
    "exact_match": "exact match",
    "hits_at_1": "hits@1",
    "f1": "F1",
    "judged": "judged",
    "answer_quoted": "answer quoted",
}
OUTCOMES = {
    "right": "right",
    "wrong": "wrong",
    "abstained": "abstained",
    "unanswerable_declined": "unanswerable declined",
    "short_given": "short given",
    "short_precision": "short precision",
}
BY_TYPE = ("evidence_found", "recall_at_5", "exact_match", "hits_at_1", "f1", "judged", "wrong", "abstained")
COSTS = {
    "valid_citations": "valid citations",
    "calls": "calls",
    "tokens": "tokens",
    "cost": "US$",
    "ask_ms": "ask ms",
}
FORMATS = {"cost": ".5f", "questions": ",", "tokens": ",.0f", "ask_ms": ",.0f"}


def describe_forecast(usage: Usage) -> str:
    note = partial_note(usage.cost, usage.unpriced_calls)
    cost = "Give --price IN,OUT for the cost." if usage.cost is None else f"About ${usage.cost:,.2f}{note}."
    return (
        f"This should take {count(usage.calls, 'chat call')}, with about {usage.input_tokens:,} tokens in "
        f"and {usage.output_tokens:,} out. {cost if usage.calls else 'It costs nothing.'}"
    )


def print_summaries(summaries: Sequence[Summary]) -> None:
    first = summaries[0]
    say(
        f"{first.dataset}: {count(first.questions, 'question')}, {count(first.documents, 'document')}", "bold"
    )
    searches = {name: measures for name, measures in first.systems.items() if name != RAG}
    _print("retrieval", searches, RETRIEVAL, {OURS: first.intervals})
    variants = {summary.variant if summaries[1:] else OURS: summary for summary in summaries}
    scores = {name: summary.systems[OURS] for name, summary in variants.items()}
    if RAG in first.systems:
        scores[RAG] = first.systems[RAG]
    intervals = {name: summary.intervals for name, summary in variants.items()}
    _print("answers", scores, ANSWERS, intervals)
    _print("outcomes", scores, OUTCOMES, intervals)
    _print("per question", scores, COSTS, {})
    if len(first.by_type) > 1:
        names = RETRIEVAL | ANSWERS | OUTCOMES
        _print("type", first.by_type, {"questions": "questions"} | {m: names[m] for m in BY_TYPE}, {})
    say("\nShares are in percent, with 95% bootstrap intervals in brackets. Times are medians.", "dim")
    for name, measures in scores.items():
        if failed := measures.get("failed"):
            warn(f"{name}: the model gave no usable reply to {failed}% of questions, which count as wrong.")
    if any(measures.get("cache_hits") for measures in scores.values()):
        say("Some replies came from the cache, and are not counted in calls or tokens.", "dim")


def _print(
    heading: str,
    rows: Mapping[str, Mapping[str, float]],
    columns: Mapping[str, str],
    intervals: Mapping[str, Mapping[str, tuple[float, float]]],
) -> None:
    def cell(name: str, measure: str) -> str:
        if (value := rows[name].get(measure)) is None:
            return ""
        interval = intervals.get(name, {}).get(measure)
        text = format(value, FORMATS.get(measure, ",.1f"))
        return f"{text} ({interval[0]:.0f}-{interval[1]:.0f})" if interval else text

    if shown := [measure for measure in columns if any(measure in scores for scores in rows.values())]:
        say()
        print_table(
            [heading, *(columns[m] for m in shown)],
            ([name, *(cell(name, m) for m in shown)] for name in rows),
        )
