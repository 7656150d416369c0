"""Aggregates per-question scores into a summary table."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.evaluation.examiner import OURS, Scored
from hoptrace.evaluation.metrics import bootstrap_interval

# Measures that are shares, and are reported in percent.
SHARES = (
    "evidence_found",
    "documents_found",
    "recall_at_2",
    "recall_at_5",
    "whole_chain",
    "exact_match",
    "hits_at_1",
    "f1",
    "judged",
    "answer_quoted",
    "right",
    "wrong",
    "abstained",
    "unanswerable_declined",
    "short_given",
    "short_precision",
    "failed",
    "valid_citations",
)


@dataclass(frozen=True)
class Summary:
    dataset: str
    variant: str
    questions: int
    documents: int
    systems: dict[str, dict[str, float]]  # times are medians, and the rest are means
    intervals: dict[str, tuple[float, float]]  # 95%, of hoptrace's shares
    by_type: dict[str, dict[str, float]]


def summarise(dataset: str, variant: str, documents: int, results: Sequence[Scored]) -> Summary:
    systems = {name: _averages(results, name) for name in dict.fromkeys(n for r in results for n in r.scores)}
    intervals = {}
    for measure, values in _values(results, OURS).items():
        if measure in SHARES:
            low, high = bootstrap_interval(values)
            intervals[measure] = round(100 * low, 1), round(100 * high, 1)
    by_type = {
        kind: {"questions": len(group := [r for r in results if r.type == kind]), **_averages(group, OURS)}
        for kind in sorted({result.type for result in results} - {""})
    }
    return Summary(dataset, variant, len(results), documents, systems, intervals, by_type)


def _values(results: Sequence[Scored], system: str) -> dict[str, list[float]]:
    values = defaultdict(list)
    for result in results:
        for measure, value in result.scores.get(system, {}).items():
            values[measure].append(value)
    return values


def _averages(results: Sequence[Scored], system: str) -> dict[str, float]:
    def average(measure: str, values: list[float]) -> float:
        if measure.endswith("_ms"):
            return round(statistics.median(values), 1)
        mean = statistics.fmean(values)
        return round(100 * mean, 1) if measure in SHARES else round(mean, 6 if measure == "cost" else 2)

    return {measure: average(measure, values) for measure, values in _values(results, system).items()}
