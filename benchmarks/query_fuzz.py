"""Runs random, extreme read queries against the embedded engine, under a clock and a memory cap.

python -m benchmarks.query_fuzz [--queries 20000] [--seed 0]
"""

import argparse
import sys
from collections import Counter
from tempfile import TemporaryDirectory

import psutil

from hoptrace import Workspace
from tests.support.needs import EXAMPLE
from tests.support.query_fuzz import outcomes

SECONDS, MEMORY_MB = 1, 512


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        Workspace(folder, query_seconds=SECONDS, query_memory_mb=MEMORY_MB) as kb,
    ):
        kb.index(EXAMPLE)
        before = psutil.Process().memory_info().rss
        found = list(outcomes(kb, arguments.seed, arguments.queries))
        grown = (psutil.Process().memory_info().rss - before) / 1e6
    longest = max(seconds for _, seconds in found)
    print(dict(Counter(outcome for outcome, _ in found).most_common()))
    print(f"the longest took {longest:.2f} s of {SECONDS} allowed; this process grew by {grown:.0f} MB")
    return 0 if longest <= SECONDS + 1 else 1


if __name__ == "__main__":
    sys.exit(main())
