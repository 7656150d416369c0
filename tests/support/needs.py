import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "computing"
# How long a test waits for what must happen. It only ends a hang, so it suits the slowest machine.
PATIENCE_SECONDS = 120
IN_CI = os.environ.get("CI") == "true"
everyday_only = False  # conftest.py sets it; the benchmarks start servers too


def beyond_everyday():
    """Call it before starting a server, Ray or the browser. Only `--all` or CI goes on."""
    if everyday_only:
        pytest.skip("not an everyday test: add --all")


def unavailable(reason):
    """Skip a test whose data or server is missing; in CI that is a failure."""
    if IN_CI:
        pytest.fail(reason)
    pytest.skip(reason)
