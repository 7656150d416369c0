"""At a terminal, a run that is dear is asked about first."""

import sys
from argparse import Namespace

from hoptrace.domain.reports import Estimate
from hoptrace.domain.reviews import ReviewEstimate
from hoptrace.settings import load_settings
from hoptrace.surfaces.cli.output import say
from hoptrace.surfaces.cli.workspace import settings_of

DOLLARS = 1.0
TOKENS = 300_000  # where no price is known: about a dollar's worth of a capable model


def may_ask(arguments: Namespace) -> bool:
    """Whoever set a limit has answered already."""
    settings = load_settings(settings_of(arguments))
    return sys.stdin.isatty() and not arguments.yes and settings.max_cost is settings.max_tokens is None


def is_accepted(estimate: Estimate | ReviewEstimate, said: str, question: str) -> bool:
    tokens = estimate.input_tokens + estimate.output_tokens
    if tokens <= TOKENS if estimate.cost is None else estimate.cost <= DOLLARS:
        return True
    say(f"{said}\n{question}", stderr=True)
    return sys.stdin.readline().strip().lower().startswith("y")
