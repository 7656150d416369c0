"""Fits the confidence of answers with no chat model: `fit_confidence.py WORK_DIR N SET... [--write]`.

Each SET is a folder that `hoptrace eval` reads, of which N questions are asked. WORK_DIR keeps the workspaces
and what was seen. The tables are cross-validated: no question is scored by weights that were fitted on it.
"""

import json
import pickle
import sys
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from hoptrace.evaluation import metrics
from hoptrace.evaluation.native import read_dataset
from hoptrace.evaluation.subject import EvaluatedWorkspace
from hoptrace.offline.answerer import LocalAnswerer
from hoptrace.offline.confidence import WEIGHTS_FILE, Confidence, Logistic, fitted, highest, is_unread

QUOTE = ("reranker", "rank", "words", "length", "unread", "unread_words")
FOUND = ("reranker", "unread", "unread_words")
SHORT = ("sureness", "missed_words", "answer_length", "steps")
PRECISION = 0.89  # by matching words, which fails some right answers, such as a full date for a year
REFUSED = 0.02  # in any one set, the share of questions with evidence quoted that may get an abstention
FOLDS = 5


def observed(folder, work, count):
    """For each question: its quotes, and the short answers that were weighed, each with its label."""
    kept = work / f"{folder.name}.answers"
    if kept.exists():
        return pickle.loads(kept.read_bytes())
    dataset, cases, rank = read_dataset(folder).sample(count, seed=0), [], LocalAnswerer._quotes

    def ranked(self, finding):
        quotes = rank(self, finding)
        if not finding.draft:  # the whole question is ranked last
            cases[-1]["quotes"] = [(q.signals, q.span, holds_evidence(q.span, example)) for q in quotes]
        return quotes

    def weighed(self, draft):
        if draft.short and not draft.notes and not cases[-1]["short"]:
            cases[-1]["short"] = (draft.signals, draft.short, is_right(draft.short, example))
        return False

    with (
        EvaluatedWorkspace(work / folder.name) as kb,
        patch.object(LocalAnswerer, "_quotes", ranked),
        patch.object(LocalAnswerer, "is_sure", weighed),
    ):
        kb.index(dataset.documents)
        for example in dataset.examples:
            cases.append({"example": example, "quotes": [], "short": None})
            kb.ask(example.question, history=example.history)
    kept.write_bytes(pickle.dumps(cases))
    return cases


def is_right(short, example):
    return bool(example.answers) and metrics.is_right(short, example.answers)


def holds_evidence(span, example):
    if not example.evidence:
        return span.document_id in example.supporting
    return any(
        min(span.end, own.end) - max(span.start, own.start)
        >= min(span.end - span.start, own.end - own.start) / 2
        for item in example.evidence
        for own in item.spans
        if own.document_id == span.document_id
    )


def logistic(names, rows):
    table = np.array([[signals[name] for name in names] for signals, *_ in rows])
    labels, mean, spread = (
        np.array([row[-1] for row in rows], float),
        table.mean(axis=0),
        table.std(axis=0) + 1e-9,
    )
    scaled = np.column_stack([(table - mean) / spread, np.ones(len(rows))])

    def loss(weights):
        odds = scaled @ weights
        slope = scaled.T @ (1 / (1 + np.exp(-odds)) - labels)
        return (np.logaddexp(0, odds) - labels * odds).sum() + weights @ weights, slope + 2 * weights

    *found, bias = minimize(loss, np.zeros(scaled.shape[1]), jac=True).x
    weights = found / spread
    return Logistic(round(bias - weights @ mean, 3), dict(zip(names, weights.round(3).tolist(), strict=True)))


def labels_quotes(case):
    """A supporting document does not say which sentence holds the evidence, so such labels serve only where
    the reranker cannot read, and there are no others."""
    return case["example"].evidence or any(is_unread(signals) for signals, *_ in case["quotes"])


def signals_of(case):
    return highest([signals for signals, *_ in case["quotes"]])


def is_held(case, quote):
    return any(row[-1] for row in sorted(case["quotes"], key=lambda row: -quote.odds(row[0]))[:3])


def fit(cases):
    quote = logistic(QUOTE, [row for case in cases if labels_quotes(case) for row in case["quotes"]])
    return (
        quote,
        logistic(FOUND, [(signals_of(case), is_held(case, quote)) for case in cases if case["quotes"]]),
        logistic(SHORT, [case["short"] for case in cases if case["short"]]),
    )


def cross_validate(cases):
    for fold in range(FOLDS):
        quote, found, short = fit([case for at, case in enumerate(cases) if at % FOLDS != fold])
        for case in cases[fold::FOLDS]:
            case["is_held"] = is_held(case, quote)
            case["found"] = found.chance(signals_of(case)) if case["quotes"] else 0.0
            case["sure"] = short.chance(case["short"][0]) if case["short"] else 0.0


def given(cases, least):
    return [case["short"][-1] for case in cases if case["sure"] >= least]


def floor(sets, unread):
    held = [
        [case["found"] for case in own if case["is_held"] and is_unread(signals_of(case)) == unread]
        for own in sets.values()
    ]
    return round(float(min(np.quantile(chances, REFUSED) for chances in held if chances)), 3)


def main(work, count, folders, write):
    sets = {folder.name: observed(folder, work, count) for folder in folders}
    cases = [case for own in sets.values() for case in own]
    cross_validate(cases)
    levels = np.arange(0.5, 0.99, 0.01).round(2)
    least = next((level for level in levels if np.mean(given(cases, level) or [1]) >= PRECISION), levels[-1])
    confidence = Confidence(*fit(cases), floor(sets, False), floor(sets, True), float(least))
    print(confidence, "\nShort answers, right of given, from each confidence; and abstentions")
    shown = sorted({0.5, 0.6, 0.7, 0.8, 0.9, float(least)})
    print(f"{'':14}{'n':>5}" + "".join(f"{level:>10}" for level in shown))
    for name, own in (sets | {"all": cases}).items():
        cells = "".join(f"{f'{sum(given(own, level))}/{len(given(own, level))}':>10}" for level in shown)
        abstentions = sum(not (case["quotes"] and confidence.has_found(signals_of(case))) for case in own)
        print(f"{name:14}{len(own):5}{cells}{abstentions:6}")
    in_use = fitted()
    shorts = [case["short"] for case in cases if case["short"]]
    marked = [right for signals, _, right in shorts if in_use.short.chance(signals) >= in_use.least_for_short]
    print(f"With the weights in use, which is not cross-validated: {sum(marked)}/{len(marked)}")
    if write:
        WEIGHTS_FILE.write_text(json.dumps(asdict(confidence), indent=2) + "\n")


if __name__ == "__main__":
    work, count, *folders = (argument for argument in sys.argv[1:] if argument != "--write")
    main(Path(work), int(count), list(map(Path, folders)), "--write" in sys.argv)
