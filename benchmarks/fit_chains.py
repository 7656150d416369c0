"""Fits the weights of chain search: `fit_chains.py WORK_DIR SET... [--rounds N] [--write]`.

Each SET is a folder that `hoptrace eval` reads, with questions that need several passages. It is used with
its titles and without. A round starts from the stored weights, runs the search once more for each weight to
learn how every chain's score depends on it, and then lowers a smooth form of the evidence's rank. Run
`fit_search.py` afterwards, since the chains are one of its signals.
"""

import argparse
import json
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from hoptrace import Workspace
from hoptrace.evaluation.native import read_dataset
from hoptrace.tools.search.beam import Beam, shares_of
from hoptrace.tools.search.bm25 import top_positive
from hoptrace.tools.search.candidates import Candidates
from hoptrace.tools.search.links import Linker
from hoptrace.tools.search.question import read_question
from hoptrace.tools.search.search import SEEDS
from hoptrace.tools.search.weights import WEIGHTS_FILE, Weights, fitted_weights

PLACES = 4  # the loss forgives about this many passages ahead of the evidence
NUDGE = 1e-3
# The scores are nearly linear only close to the weights at which they were measured.
STEP_COST = 0.03
NAMES = [name for name in Weights.__dataclass_fields__ if name != "temperature"]  # which only sets the scale


class Case:
    """One question. What no weight changes is read once."""

    def __init__(self, parts, example):
        self.ledger, self.bm25 = parts.ledger, parts.search.lexicon.bm25()
        vector = parts.embedder.embed_query(example.question)
        self.question = read_question(example.question, vector, self.ledger, self.bm25)
        self.seeds = top_positive(self.bm25.totals(self.question.terms), SEEDS)
        self.seeds += self.ledger.passages.numbers(parts.projections.nearest(vector, SEEDS))
        own = (self.ledger.passages.numbers_in([id]) for id in example.supporting)
        self.wanted = [{p.id for p in self.ledger.passages.by_number(numbers).values()} for numbers in own]

    def searches(self, all_weights):
        """The chains under each of `all_weights`, which share their candidates."""
        found = Candidates(self.ledger.words, self.bm25, self.question, self.bm25.document_of > 0)
        found.admit(self.seeds)
        found.around = cache(found.around)
        with self.ledger.read():
            for weights in all_weights:
                yield Beam(Linker(self.ledger, self.bm25, self.question, weights), found).chains()

    def recall(self, weights):
        [chains] = self.searches([weights])
        shares = shares_of(chains, weights.temperature)
        first = sorted(shares, key=lambda id: -shares[id])[:5]
        return np.mean([not own.isdisjoint(first) for own in self.wanted])

    def linearised(self, weights):
        """Each chain's score and its slope by each weight, and how many right and wrong passages it has."""
        nudged = [replace(weights, **{name: getattr(weights, name) + NUDGE}) for name in NAMES]
        searches = self.searches([weights, weights, *nudged])  # the first only gathers the candidates
        _, base, *others = ({chain.steps: chain.score for chain in chains} for chains in searches)
        slopes = [
            [(other.get(steps, score) - score) / NUDGE for other in others] for steps, score in base.items()
        ]
        right = np.array([[any(s.passage_id in own for s in steps) for steps in base] for own in self.wanted])
        wrong = np.array([len(steps) for steps in base]) - right.sum(axis=0)
        return np.array(list(base.values())), np.array(slopes), right[right.any(axis=1)], wrong


def loss(step, tables, temperature):
    total, gradient = STEP_COST * step @ step, 2 * STEP_COST * step
    for scores, slopes, right, wrong in tables:
        moved = (scores + slopes @ step) / temperature
        odds = np.exp(moved - moved.max())
        of_right, of_wrong = right @ odds + 1e-30, wrong @ odds + 1e-30
        ahead = of_wrong / of_right / PLACES
        total += np.log1p(np.log1p(ahead)).sum() / len(tables)
        pull = ahead / (1 + ahead) / (1 + np.log1p(ahead)) / len(tables) / temperature
        gradient = gradient + (odds * (pull.sum() * wrong / of_wrong - pull / of_right @ right)) @ slopes
    return total, gradient


def improved(weights, cases):
    tables = [case.linearised(weights) for case in cases]
    step = minimize(loss, np.zeros(len(NAMES)), args=(tables, weights.temperature), jac=True).x
    moved = {name: round(getattr(weights, name) + float(by), 2) for name, by in zip(NAMES, step, strict=True)}
    return replace(weights, **moved)


def report(weights, sets):
    """Recall@5 by the chains alone."""
    for name, cases in sets.items():
        print(f"{name:28}{100 * np.mean([case.recall(weights) for case in cases]):6.1f}", flush=True)
    print(weights, end="\n\n")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--write", action="store_true")
    given, sets, weights = parser.parse_args(), {}, fitted_weights()
    with ExitStack() as stack:
        for whole in map(read_dataset, given.sets):
            for name, dataset in ((whole.name, whole), (f"{whole.name}-no-titles", whole.without_titles())):
                kb = stack.enter_context(Workspace(given.work / name))
                kb.index(dataset.documents)
                sets[name] = [Case(kb._parts, example) for example in dataset.examples if example.supporting]
        report(weights, sets)
        for _ in range(given.rounds):
            weights = improved(weights, [case for cases in sets.values() for case in cases])
            report(weights, sets)
    if given.write:
        WEIGHTS_FILE.write_text(json.dumps(asdict(weights), indent=2) + "\n")


if __name__ == "__main__":
    main()
