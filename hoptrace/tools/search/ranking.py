"""From signals to one order. `benchmarks/fit_search.py` fits the weights, and writes ranking.json."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from hoptrace.tools.search.bm25 import Scores

WEIGHTS_FILE = Path(__file__).with_name("ranking.json")
# No data set says how much "the latest", or a part number's ending, should count. This puts another
# version's or part's best passage behind the right one's relevant passages, and ahead of irrelevant ones.
NOT_MEANT = -4.0

# What a passage is worth where the question is answered in one place.
DIRECT = ("document", "named_document", "size", "local", "heading", "pairs", "meaning", "history", "reranker")
# And where it needs a hop.
HOP = ("chain",)
# What says that it does.
GATE = ("bias", "short_documents", "linked", "hop_gain")


@dataclass(frozen=True)
class Signals:
    """Each of `of_passages` has a value for each candidate."""

    ids: list[str]
    of_passages: dict[str, Scores]
    of_question: dict[str, float]


@dataclass(frozen=True)
class Ranking:
    direct: dict[str, float]
    hop: dict[str, float]
    gate: dict[str, float]

    def hop_share(self, signals: Signals) -> float:
        """From 0 to 1: how far the order should follow the chains."""
        odds = sum(weight * signals.of_question[name] for name, weight in self.gate.items())
        return float(1 / (1 + np.exp(-odds)))

    def scores(self, signals: Signals) -> Scores:
        share, table = self.hop_share(signals), signals.of_passages
        scores = NOT_MEANT * table["not_meant"]
        for part, weights in ((1 - share, self.direct), (share, self.hop)):
            for name, weight in weights.items():
                scores = scores + part * weight * table[name]
        return scores


@cache
def fitted_ranking() -> Ranking:
    return Ranking(**json.loads(WEIGHTS_FILE.read_bytes()))
