"""Fits the weights of search: `fit_search.py WORK_DIR SET... [--write]`.

Each SET is a folder that `hoptrace eval` reads. All are fitted together, each with the same weight. The
table gives the evidence found in the first five passages and in 6,000 characters, the documents found in
those, and all three again with that set left out of the fit. WORK_DIR keeps the workspaces and the
reranker's scores.
"""

import json
import pickle
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from hoptrace import Workspace
from hoptrace.evaluation.metrics import CHARACTERS
from hoptrace.evaluation.native import read_dataset
from hoptrace.tools.search.ranking import DIRECT, GATE, HOP, WEIGHTS_FILE, Ranking, Signals, fitted_ranking
from hoptrace.tools.search.search import NO_RERANKING, Bounds

PLACES = 4  # the loss forgives about this many passages ahead of the evidence
SHRINKAGE = 1e-4


@dataclass
class Case:
    signals: Signals
    covered: np.ndarray  # for each candidate, the share of each piece of evidence that it holds
    documents: np.ndarray  # and whether it is in each supporting document
    sizes: np.ndarray


def cases_of(folder, work):
    dataset, kept = read_dataset(folder), work / f"{folder.name}.reranked"
    read = pickle.loads(kept.read_bytes()) if kept.exists() else {}
    with Workspace(work / folder.name) as kb:
        kb.index(dataset.documents)
        search, score = kb._parts.search, kb._parts.search.reranker.scores

        def remembered(question, texts):
            new = [text for text in texts if (question, text) not in read]
            read.update(zip(((question, text) for text in new), score(question, new), strict=True))
            return [read[question, text] for text in texts]

        search.reranker.scores = remembered
        for example in (example for example in dataset.examples if example.supporting):
            signals, _, rest = search.signals(example.question, 5, Bounds(), example.earlier)
            if fitted_ranking().hop_share(signals) < NO_RERANKING:
                search.rerank(signals, rest, rest == example.question)
            passages = kb._parts.ledger.passages.get(signals.ids)
            documents = np.array(
                [[p.document_id == id for id in example.supporting] for p in passages], float
            )
            covered = coverage(example.evidence, passages) if example.evidence else documents
            yield Case(signals, covered, documents, np.array([len(p.text) for p in passages]))
    kept.write_bytes(pickle.dumps(read))


def coverage(evidence, passages):
    def share(passage, span):
        overlap = min(passage.end, span.end) - max(passage.start, span.start)
        return max(0, overlap) / (span.end - span.start) * (span.document_id == passage.document_id)

    def held(passage, item):
        is_on_page = (passage.document_id, passage.page) in item.pages
        return max([is_on_page, *(share(passage, span) for span in item.spans)])

    return np.array([[held(passage, item) for item in evidence] for passage in passages], float)


def tensors(cases):
    """Padded to one length, with a row of `wanted` for each piece of evidence that a candidate holds."""
    width = max(len(case.sizes) for case in cases)

    def padded(values):
        return np.pad(values, (0, width - len(values)))

    direct, hop = (
        np.array([[padded(case.signals.of_passages[name]) for name in names] for case in cases])
        for names in (DIRECT, HOP)
    )
    gate = np.array([[case.signals.of_question[name] for name in GATE] for case in cases])
    rows = [
        (
            at,
            padded(column >= 0.3),
            padded(case.covered.max(axis=1) < 0.3),
            1 / case.covered.shape[1] / len(cases),
        )
        for at, case in enumerate(cases)
        for column in case.covered.T
        if column.max() >= 0.3
    ]
    return direct, hop, gate, *map(np.array, zip(*rows, strict=True))


def split(weights):
    return np.split(weights, [len(DIRECT), len(DIRECT) + len(HOP)])


def loss(weights, sets):
    """A smooth form of the evidence's rank, flattened twice so that hopeless questions do not steer it."""
    total, gradient = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
    for direct, hop, gate, case, wanted, others, worth in sets:
        of_direct, of_hop, of_gate = split(weights)
        share, plain, chained = 1 / (1 + np.exp(-gate @ of_gate))[:, None], of_direct @ direct, of_hop @ hop
        scores = (1 - share) * plain + share * chained
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))[case]
        right, wrong = ((odds * side).sum(axis=1, keepdims=True) + 1e-30 for side in (wanted, others))
        ahead = wrong / right / PLACES
        total += worth @ np.log1p(np.log1p(ahead))[:, 0]
        slope = worth[:, None] * ahead / (1 + ahead) / (1 + np.log1p(ahead))
        by_score = np.zeros_like(scores)
        np.add.at(by_score, case, slope * odds * (others / wrong - wanted / right))
        gradient = gradient + np.concatenate(
            [
                np.einsum("qc,qsc->s", by_score * (1 - share), direct),
                np.einsum("qc,qsc->s", by_score * share, hop),
                (by_score * (chained - plain) * share * (1 - share)).sum(axis=1) @ gate,
            ]
        )
    return total, gradient


def fit(sets):
    start = np.concatenate([np.ones(len(DIRECT)), [5], np.zeros(len(HOP) + len(GATE) - 1)])
    # More of a signal of relevance must never count against a passage.
    bounds = [(None if name == "size" else 0, None) for name in (*DIRECT, *HOP)] + [(None, None)] * len(GATE)
    found = minimize(loss, start, args=(sets,), jac=True, method="L-BFGS-B", bounds=bounds).x.round(2)
    return Ranking(
        *(
            dict(zip(names, map(float, part), strict=True))
            for names, part in zip((DIRECT, HOP, GATE), split(found), strict=True)
        )
    )


def found(ranking, cases):
    """Recall@5, and the evidence and the documents in the budget."""
    scores = []
    for case in cases:
        order = np.argsort(-ranking.scores(case.signals), kind="stable")
        fitting = (np.cumsum(case.sizes[order]) <= CHARACTERS).sum()
        shown = case.covered[order[:5]], case.covered[order[:fitting]], case.documents[order[:fitting]]
        scores.append([(table.sum(axis=0) >= 0.5).mean() for table in shown])
    return 100 * np.mean(scores, axis=0)


def main(work, folders, write):
    work.mkdir(parents=True, exist_ok=True)
    cases = {folder.name: list(cases_of(folder, work)) for folder in folders}
    sets = {name: tensors(own) for name, own in cases.items()}
    ranking = fit(list(sets.values()))
    print(ranking, f"\n{'':16}{'first 5':>9}{'budget':>9}{'files':>9}   and with the set left out")
    for name, own in cases.items():
        without = fit([held for other, held in sets.items() if other != name])
        print(
            f"{name:16}" + "".join(f"{score:9.1f}" for score in (*found(ranking, own), *found(without, own)))
        )
    if write:
        WEIGHTS_FILE.write_text(json.dumps(asdict(ranking), indent=2) + "\n")


if __name__ == "__main__":
    given = [Path(argument) for argument in sys.argv[1:] if argument != "--write"]
    main(given[0], given[1:], "--write" in sys.argv)
