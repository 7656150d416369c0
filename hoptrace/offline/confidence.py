"""How sure the stand-ins are. `benchmarks/fit_confidence.py` fits it, and writes confidence.json."""

import json
import math
from collections.abc import Mapping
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
    short: Logistic  # that the reader's span is the answer
    least_for_quotes: float  # below this chance for the best quote, hoptrace abstains
    least_for_short: float


@cache
def fitted() -> Confidence:
    kept = json.loads(WEIGHTS_FILE.read_bytes())
    return Confidence(**kept | {name: Logistic(**kept[name]) for name in ("quote", "short")})
