"""Speed beside `pdftotext`, and beside another checkout of hoptrace, in one run. It needs Linux.

python -m benchmarks.speed PDF_FOLDER DATA_DIR [--against CHECKOUT] [--keep FOLDER]

The PDFs are indexed, and DATA_DIR's questions are searched for. Cold starts use examples/computing.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.timing import seconds

HERE = Path(__file__).resolve().parent.parent
COLD_RUNS = 5
QUESTION = "Where was the designer of Colossus born?"
COLD = {"find": ["find", "Colossus"], "search": ["search", QUESTION], "ask": ["ask", QUESTION]}

# These run in either checkout, so they use the public interface only.
INDEX = """
import json, sys, time
from hoptrace import Workspace
with Workspace(sys.argv[2]) as kb:
    kb.index_graph
    for run in ("first", "again"):
        started, steps = time.perf_counter(), {}
        kb.index(sys.argv[1], on_progress=lambda e: steps.setdefault(e.step, time.perf_counter() - started))
        print(json.dumps(steps | {"whole": time.perf_counter() - started}))
"""
SEARCH = """
import json, statistics, sys, time
from hoptrace import Workspace
with Workspace(sys.argv[2]) as kb:
    kb.index(sys.argv[1] + "/corpus.jsonl")
    times = []
    for line in open(sys.argv[1] + "/questions.jsonl", encoding="utf-8"):
        started = time.perf_counter()
        kb.search(json.loads(line)["question"])
        times.append(time.perf_counter() - started)
    print(statistics.median(times[1:]))
"""


def run(checkout, *arguments):
    command, variables = [sys.executable, *map(str, arguments)], os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(command, cwd=checkout, env=variables, stdout=subprocess.PIPE, text=True)


def output(checkout, *arguments):
    with run(checkout, *arguments) as process:
        printed = process.stdout.read()
    if process.returncode:
        sys.exit(f"It failed in {checkout}.")
    return printed


def peak_mb(process):
    """Of it and its children together, sampled until it ends."""
    watched, peak = psutil.Process(process.pid), 0
    while process.poll() is None:
        try:
            peak = max(peak, sum(own.memory_info().rss for own in (watched, *watched.children(True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.5)
    return peak / 2**20


def beside(times):
    return f" ({times[0] / times[1]:.2f} of the other's {times[1]:.2f} s)" if times[1:] else ""


def indexing(pdfs, checkouts, scratch):
    extract = partial(subprocess.run, check=True, capture_output=True)
    floor = sum(seconds(extract, ["pdftotext", "-layout", file, "-"]) for file in pdfs.glob("*.pdf"))
    runs = []
    for at, checkout in enumerate(checkouts):
        with run(checkout, "-c", INDEX, pdfs, scratch / f"pdfs-{at}") as process:
            peak = peak_mb(process)
            runs.append([json.loads(line) for line in process.stdout])
        starts = ", ".join(f"{step} {start:.1f}" for step, start in runs[-1][0].items())
        print(f"{checkout}: peak {peak:,.0f} MB; seconds at which each step first reported: {starts}")
    (first, again), wholes = runs[0], [own[0]["whole"] for own in runs]
    askable = first["embed"]
    print(f"can be asked after {askable:.1f} s: {askable / floor:.1f} times pdftotext's {floor:.1f} s")
    print(f"wholly indexed after {wholes[0]:.0f} s{beside(wholes)}")
    print(f"unchanged: {again['whole']:.2f} s{beside([own[1]['whole'] for own in runs])},", end=" ")
    print(f"{again['whole'] / first['split']:.1%} of the first reading", flush=True)


def warm(data, checkouts, scratch):
    times = [
        float(output(own, "-c", SEARCH, data, scratch / f"data-{at}")) for at, own in enumerate(checkouts)
    ]
    print(f"warm search: {1000 * times[0]:.0f} ms{beside(times)}", flush=True)


def cold(checkouts, scratch):
    """The checkouts take turns, so that a machine whose speed drifts slows both alike."""

    def timed(at, command):
        workspace = ["--workspace", scratch / f"example-{at}"]
        return seconds(output, checkouts[at], "-m", "hoptrace", *command, *workspace)

    for at in range(len(checkouts)):
        timed(at, ["index", HERE / "examples" / "computing"])
    for name, command in COLD.items():
        commands = [command, COLD["search" if name == "find" else name]][: len(checkouts)]
        times = [[timed(at, own) for at, own in enumerate(commands)] for _ in range(COLD_RUNS)]
        medians = list(map(median, zip(*times, strict=True)))
        print(f"cold {name}: {medians[0]:.2f} s{beside(medians)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", type=Path, help="its `search` is the measure for `find` too")
    parser.add_argument("--keep", type=Path, help="a new folder for the workspaces")
    parser.add_argument("--only", choices=["indexing", "questions"])
    arguments = parser.parse_args()
    checkouts = [HERE, *([arguments.against.resolve()] if arguments.against else [])]
    with TemporaryDirectory() as folder:
        scratch = (arguments.keep or Path(folder)).resolve()
        if arguments.only != "indexing":
            cold(checkouts, scratch)
            warm(arguments.data.resolve(), checkouts, scratch)
        if arguments.only != "questions":
            indexing(arguments.pdfs.resolve(), checkouts, scratch)


if __name__ == "__main__":
    main()
