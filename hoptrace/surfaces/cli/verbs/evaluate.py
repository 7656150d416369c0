from argparse import Namespace
from functools import partial
from pathlib import Path

from hoptrace.domain.errors import UsageError
from hoptrace.evaluation.anonymity import anonymised
from hoptrace.evaluation.datasets import Dataset
from hoptrace.evaluation.native import read_dataset
from hoptrace.evaluation.run import Run
from hoptrace.evaluation.variants import variants
from hoptrace.settings import load_settings
from hoptrace.surfaces.cli.output import print_json, progress_bars, say
from hoptrace.surfaces.cli.scores import describe_forecast, print_summaries
from hoptrace.surfaces.cli.workspace import question_options, settings_of


def run(arguments: Namespace) -> None:
    counts = arguments.jobs, arguments.limit, arguments.anonymise, arguments.characters
    if any(n is not None and n < 1 for n in counts):
        raise UsageError("--limit, --jobs, --characters and --anonymise must be at least 1.")
    if arguments.seed is not None and arguments.limit is None:
        raise UsageError("--seed draws the sample of --limit. Give that too.")
    if arguments.questions and arguments.anonymise:
        raise UsageError("--anonymise makes its own questions. Leave out --questions.")
    planned = Run(
        _dataset(arguments),
        settings_of(arguments),
        question_options(arguments),
        variants(arguments.ablate, arguments.grid),
        search_only=arguments.search_only,
        judge=arguments.judge,
        jobs=arguments.jobs,
        out=Path(arguments.out).expanduser() if arguments.out else None,
        workspace=Path(arguments.workspace).expanduser() if arguments.workspace else None,
        characters=arguments.characters,
        plain_rag=arguments.baseline == "rag",
    )
    forecast = planned.estimate()
    if arguments.dry_run and arguments.json:
        print_json(
            {
                name: getattr(forecast, name)
                for name in ("calls", "input_tokens", "output_tokens", "cost", "unpriced_calls")
            }
        )
    elif arguments.dry_run or forecast.calls:
        say(describe_forecast(forecast), stderr=not arguments.dry_run)
    if arguments.dry_run:
        return
    with progress_bars() as show:
        summaries = planned.execute(show, partial(say, stderr=True))
    if arguments.json:
        print_json(summaries if summaries[1:] else summaries[0])
    else:
        print_summaries(summaries)


def _dataset(arguments: Namespace) -> Dataset:
    path = Path(arguments.data).expanduser()
    if arguments.anonymise is None:
        dataset = read_dataset(path, Path(arguments.questions).expanduser() if arguments.questions else None)
    else:
        # An original name is in no source, so only a model that may go beyond them can give it.
        may_revert = arguments.mode == "open" and load_settings(settings_of(arguments)).model is not None
        dataset = anonymised(path, arguments.anonymise, with_reversion=may_revert)
    dataset = dataset.sample(arguments.limit, arguments.type, arguments.seed)
    dataset = dataset.without_titles() if arguments.no_titles else dataset
    dataset = dataset.in_lower_case() if arguments.lower_case else dataset
    return dataset.with_missing_evidence() if arguments.withhold else dataset
