"""Installs hoptrace with its development tools, and runs the tests: `test.py [--all] [PYTEST ARGUMENTS]`."""

import sys

from environment import install, run

IN_PARALLEL = ["-q", "-n", "3", "--dist", "loadfile"]  # more than two cores, since some tests wait

install("dev")
arguments = sys.argv[1:]
run("python", "-m", "pytest", *arguments, *(IN_PARALLEL if arguments in ([], ["--all"]) else []))
