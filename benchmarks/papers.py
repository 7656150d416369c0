"""The tables that the papers report, measured for hoptrace with your chat model.

    python -m benchmarks.papers musique.json 2wikimultihopqa.json hotpotqa.json --model NAME --max-cost USD

For each file: all questions in reject mode and in open mode, then every ablation on a sample of them.
It prints its estimate first, stops at the limit, and goes on from there when it is run again.
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from hoptrace.domain.errors import HoptraceError
from hoptrace.domain.usage import total_usage
from hoptrace.evaluation.examiner import OURS
from hoptrace.evaluation.native import read_dataset
from hoptrace.evaluation.run import Run, within_limits
from hoptrace.evaluation.subject import index_id
from hoptrace.evaluation.variants import ABLATIONS, variants
from hoptrace.settings import load_settings
from hoptrace.surfaces.cli.output import progress_bars, say
from hoptrace.surfaces.cli.scores import describe_forecast

COLUMNS = {
    "recall_at_5": "recall@5",
    "exact_match": "exact match",
    "f1": "F1",
    "judged": "judged",
    "abstained": "abstained",
    "failed": "failed",
    "calls": "calls",
    "tokens": "tokens",
}


def runs_on(file, settings, arguments):
    """They share one workspace, so only the first pays for extraction."""
    dataset = read_dataset(file)
    out = arguments.out / dataset.name
    settings = settings | {"graph_store": "embedded", "vector_store": "embedded"}
    workspace = out / "workspaces" / index_id(dataset, load_settings(settings))
    whole = Run(dataset, settings, {"mode": "reject"}, judge=True, jobs=arguments.jobs, workspace=workspace)
    sample = dataset.sample(arguments.ablation_limit)
    return [
        replace(whole, out=out / "reject"),
        replace(whole, out=out / "open", options={"mode": "open"}),
        replace(whole, out=out / "ablations", dataset=sample, variants=variants(list(ABLATIONS))),
    ]


def row(run, summary):
    scores, cells = summary.systems[OURS], []
    for measure in COLUMNS:
        interval = (
            " ({:.0f}-{:.0f})".format(*summary.intervals[measure]) if measure in summary.intervals else ""
        )
        cells.append(f"{scores[measure]:,.1f}{interval}" if measure in scores else "")
    name = f"deep, {summary.variant}" if run.variants[1:] else run.options["mode"]
    return [summary.dataset, name, str(summary.questions), *cells]


def reproduce(arguments):
    settings = {name: getattr(arguments, name) for name in ("model", "price", "max_cost")}
    sets = [runs_on(file, settings, arguments) for file in arguments.files]
    forecasts = []
    for runs in sets:
        for run in runs:
            forecasts.append(run.estimate(indexing=run is runs[0]))
            say(f"{run.dataset.name}, {run.out.name}: {describe_forecast(forecasts[-1])}")
    say(f"In all: {describe_forecast(total_usage(forecasts))}")
    if arguments.dry_run:
        return
    rows = [["set", "run", "questions", *COLUMNS.values()], ["---"] * (3 + len(COLUMNS))]
    with within_limits(load_settings(settings)), progress_bars() as show:
        for run in (run for runs in sets for run in runs):
            rows += [row(run, summary) for summary in run.execute(show, partial(say, stderr=True))]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    (arguments.out / "tables.md").write_text(table, encoding="utf-8")
    print(f"\n{table}", end="")


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--price", metavar="IN,OUT", help="US dollars for a million tokens")
    spending = parser.add_mutually_exclusive_group(required=True)
    spending.add_argument("--max-cost", type=float, metavar="USD", help="for this run, all sets together")
    spending.add_argument("--dry-run", action="store_true", help="print the estimate, and stop")
    parser.add_argument(
        "--ablation-limit", type=int, default=100, metavar="N", help="questions (default: 100)"
    )
    parser.add_argument("--jobs", type=int, default=8, metavar="N", help="questions at a time (default: 8)")
    parser.add_argument("--out", type=Path, default=Path("results"), metavar="DIR")
    try:
        reproduce(parser.parse_args(argv))
    except HoptraceError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
