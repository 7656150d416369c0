"""What each kind of evidence adds to a chain. The best single passage's BM25 score is the unit.

`benchmarks/fit_chains.py` fits the weights, and writes weights.json.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, slots=True)
class Weights:
    # What the passage itself holds, beside BM25 for the terms that the chain lacks.
    cosine: float
    pairs: float  # neighbouring terms of the question, which the chain lacks
    repeat: float  # BM25 for terms that the chain already has

    # What leads to it. Each is multiplied by the name's rarity, from 0 to 1, or a power of that.
    anchor: float  # the question names what it is about
    anchor_mention: float  # the question names something that it mentions
    about: float  # the chain mentions a name that it is about
    about_power: float
    mention: float  # the chain mentions a name that it mentions
    mention_of_subject: float  # it mentions what the chain is about
    same_subject: float
    mention_power: float  # for those three: a passing mention says little unless the name is rare
    beside: float  # it is next to a passage of the chain in their document

    # What makes a link weaker or stronger.
    near_name: float  # what is left where only an initial and a surname agree
    common: float  # what is left where the name is a lower-case term
    fit: float  # how far it depends on the name standing near the question's words in its source
    drift: float  # how far it depends on its source being relevant itself
    opening: float  # the passage mentions the name at its start
    together: float  # terms that the chain lacks stand close together in the passage
    around: float  # and near the name
    second_name: float  # the share that is added of a second link between the same two

    # Costs.
    step: float  # of each passage after the first
    loose: float  # and more for one that no name leads to
    later_step: float  # and more for each after the second
    later_link: float  # and more again where a link leads to it, and not the question

    temperature: float  # how fast a chain's weight falls with its score


@cache
def fitted_weights() -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_bytes()))
