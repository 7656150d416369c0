"""Installs hoptrace with its development tools, and runs the tests: `test.py [PYTEST ARGUMENTS]`."""

import sys

from environment import install, run

install("dev")
run("python", "-m", "pytest", *(sys.argv[1:] or ["-q", "-n", "3", "--dist", "loadfile"]))
