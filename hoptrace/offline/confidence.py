"""How sure the stand-ins are. `benchmarks/fit_confidence.py` fits it, and writes confidence.json."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("confidence.json")


@dataclass(frozen=True)
class Logistic:
    bias: float
    weights: dict[str, float]

    def odds(self, signals: Mapping[str, float]) -> float:
        return self.bias + sum(weight * signals[name] for name, weight in self.weights.items())

    def chance(self, signals: Mapping[str, float]) -> float:
        return 1 / (1 + math.exp(-self.odds(signals)))


@dataclass(frozen=True)
class Confidence:
    quote: Logistic  # that a quote holds evidence
    found: Logistic  # that the best quotes hold any, from the highest of each signal among all quotes
    short: Logistic  # that the reader's span is the answer
    least_for_quotes: float  # below this chance that any was found, hoptrace abstains
    least_for_unread: float  # the same, where the reranker cannot read the question
    least_for_short: float

    def has_found(self, signals: Mapping[str, float]) -> bool:
        least = self.least_for_unread if is_unread(signals) else self.least_for_quotes
        return self.found.chance(signals) >= least


def is_unread(signals: Mapping[str, float]) -> bool:
    return signals["unread"] > 0.5


def highest(signals: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {name: max(own[name] for own in signals) for name in signals[0]}


@cache
def fitted() -> Confidence:
    kept = json.loads(WEIGHTS_FILE.read_bytes())
    return Confidence(**kept | {name: Logistic(**kept[name]) for name in ("quote", "found", "short")})
