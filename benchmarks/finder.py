"""Answers with no chat model, on questions that the confidence was not fitted on.

`finder.py WORK_DIR N SET...`, with the WORK_DIR of `fit_confidence.py`.
"""

import pickle
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from hoptrace.evaluation import metrics
from hoptrace.evaluation.native import read_dataset
from hoptrace.evaluation.subject import EvaluatedWorkspace

CHARACTERS = 1500


def evidence_shown(answer, example):
    shown = [
        SimpleNamespace(document_id=c.document_id, start=c.start, end=c.end, text=c.quote)
        for c in (*answer.citations, *answer.related)
    ]
    return metrics.evidence_found(shown, example.evidence, example.supporting, CHARACTERS)


def measure(folder, work, count):
    seen = {case["example"].question for case in pickle.loads((work / f"{folder.name}.answers").read_bytes())}
    dataset = read_dataset(folder)
    unseen = replace(dataset, examples=[e for e in dataset.examples if e.question not in seen])
    asked = []
    with EvaluatedWorkspace(work / folder.name) as kb:
        for example in unseen.sample(count, seed=1).examples:
            asked.append((kb.ask_after(example.question, example.history), example))
    shorts = [metrics.is_right(answer.short, e.answers) for answer, e in asked if answer.short]
    shown = fmean(evidence_shown(answer, e) for answer, e in asked if e.evidence or e.supporting)
    print(
        f"{folder.name}: {len(asked)} questions, {sum(shorts)} of {len(shorts)} short answers right,"
        f" {sum(answer.abstained for answer, _ in asked)} abstentions, evidence shown {shown:.1%}",
        flush=True,
    )


if __name__ == "__main__":
    for name in sys.argv[3:]:
        measure(Path(name), Path(sys.argv[1]), int(sys.argv[2]))
