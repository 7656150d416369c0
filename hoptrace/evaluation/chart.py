"""Accuracy against cost, as one SVG file."""

import math
from collections.abc import Sequence
from html import escape

from hoptrace.evaluation.examiner import OURS
from hoptrace.evaluation.summary import Summary

WIDTH, HEIGHT, MARGIN, LABEL_ROOM, LINE = 800, 460, 56, 220, 16
RIGHT, BOTTOM = WIDTH - LABEL_ROOM, HEIGHT - MARGIN
STEPS = 4
COLOUR = "#2563eb"
# The first of these metrics that was measured is plotted.
ACCURACIES = {"judged": "judged accuracy", "hits_at_1": "hits@1", "f1": "F1", "recall_at_5": "recall@5"}
COSTS = {
    "tokens": "tokens a question",
    "ask_ms": "milliseconds a question",
    "search_ms": "milliseconds a search",
}


def accuracy_against_cost(summaries: Sequence[Summary]) -> str | None:
    """Cost is tokens where a model was called, and time where none was. None where nothing has a label."""
    ours = [summary.systems[OURS] for summary in summaries]
    accuracy = next((name for name in ACCURACIES if all(name in scores for scores in ours)), None)
    if accuracy is None:
        return None
    cost = next(name for name in COSTS if any(scores.get(name) for scores in ours))
    step = _round_step(max(scores[cost] for scores in ours) / STEPS)
    title = (
        f"{summaries[0].dataset}: {ACCURACIES[accuracy]}, with 95% intervals (n = {summaries[0].questions})"
    )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}"',
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{MARGIN}" y="30" font-size="16">{escape(title)}</text>',
        _text((MARGIN + RIGHT) / 2, HEIGHT - 12, COSTS[cost], "middle"),
    ]
    for share in (number / STEPS for number in range(STEPS + 1)):
        parts += [
            f'<path d="M{MARGIN} {_y(100 * share)}H{RIGHT}" stroke="#ddd"/>',
            _text(MARGIN - 8, _y(100 * share) + 4, f"{100 * share:.0f}", "end"),
            _text(_x(share), BOTTOM + 18, f"{share * STEPS * step:,g}", "middle"),
        ]
    # Variants often score alike, so labels go in a column, with a leader line to each point.
    ranked = sorted(summaries, key=lambda s: (-s.systems[OURS][accuracy], s.systems[OURS][cost]))
    label = float(MARGIN - LINE)
    for number, summary in enumerate(ranked):
        scores, (low, high) = summary.systems[OURS], summary.intervals[accuracy]
        x, y = _x(scores[cost] / (STEPS * step)), _y(scores[accuracy])
        label = min(max(y, label + LINE), BOTTOM - LINE * (len(ranked) - number - 1))
        parts += [
            f'<path d="M{x} {y}L{RIGHT + 20} {label}" stroke="#aaa" stroke-dasharray="2 3"/>',
            f'<path d="M{x} {_y(low)}V{_y(high)}" stroke="{COLOUR}" opacity="0.5"/>',
            f'<circle cx="{x}" cy="{y}" r="4" fill="{COLOUR}"/>',
            _text(RIGHT + 24, label + 4, f"{summary.variant}: {scores[accuracy]:.1f}", "start"),
        ]
    return "\n".join([*parts, "</svg>"])


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= least)


def _x(share: float) -> float:
    return round(MARGIN + (RIGHT - MARGIN) * share, 1)


def _y(percent: float) -> float:
    return round(BOTTOM - (BOTTOM - MARGIN) * percent / 100, 1)


def _text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
