import sys
from argparse import Namespace
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

from hoptrace.domain.answers import as_text
from hoptrace.domain.errors import UsageError
from hoptrace.domain.reports import Progress
from hoptrace.domain.reviews import Review, ReviewCell
from hoptrace.domain.sheets import format_of
from hoptrace.surfaces.cli.output import count, print_json, print_table, progress_bars, say, warn
from hoptrace.surfaces.cli.spending import is_accepted, may_ask
from hoptrace.surfaces.cli.workspace import filter_of, open_workspace

COLUMNS_ABREAST = 6
QUOTE_SHOWN = 160  # characters


def run(arguments: Namespace) -> int:
    columns = _columns(arguments.columns)
    if arguments.out:
        format_of(arguments.out)
    options = {**filter_of(arguments), "as_of": arguments.as_of, "whole": not arguments.in_part}
    with open_workspace(arguments) as workspace:
        if arguments.dry_run:
            estimate = workspace.estimate_review(columns, **options)
            print_json(estimate) if arguments.json else say(str(estimate))
            return 0
        if may_ask(arguments):
            estimate = workspace.estimate_review(columns, **options)
            if not is_accepted(estimate, str(estimate), "Go ahead? y or n"):
                return 1
        # Ray tells of a lost worker on standard output.
        with progress_bars() as bars, redirect_stdout(sys.stderr):

            def show(event: Progress) -> None:
                say(event.detail, stderr=True) if event.step == "estimate" else bars(event)

            review = workspace.review(columns, **options, on_progress=show)
    if arguments.out:
        review.save(arguments.out)
    print_json(review) if arguments.json else _print(review)
    for note in review.notes:
        warn(note)
    is_unread = any(cell.status == "unread" for row in review.rows for cell in row.cells.values())
    return int(is_unread or review.stopped_at_limit)


def _columns(given: list[str]) -> str | dict[str, str]:
    if not given[1:] and ("=" not in given[0] or Path(given[0]).suffix.lower() in (".yaml", ".yml", ".json")):
        return given[0]
    pairs = [own.partition("=") for own in given]
    if not all(equals for _, equals, _ in pairs) or len({name.strip() for name, *_ in pairs}) < len(pairs):
        raise UsageError("Give one file of columns, or NAME=QUESTION for each, with no name twice.")
    return {name: question for name, _, question in pairs}


def _print(review: Review) -> None:
    names = [column.name for column in review.columns]
    for some in (names[at : at + COLUMNS_ABREAST] for at in range(0, len(names), COLUMNS_ABREAST)):
        print_table(
            ["document", *some], ([row.name, *(_shown(row.cells[n]) for n in some)] for row in review.rows)
        )
        say()
    for name in names:
        statuses = Counter(row.cells[name].status for row in review.rows)
        say(f"{name}: {', '.join(f'{number:,} {status}' for status, number in statuses.most_common())}")
    if (usage := review.usage).calls:
        cost = "" if usage.cost is None else f", ${usage.cost:,.4f}"
        say(
            f"{count(usage.calls, 'call')}, {count(usage.input_tokens + usage.output_tokens, 'token')}{cost}",
            "dim",
        )


def _shown(cell: ReviewCell) -> str:
    first = cell.citations[0] if cell.citations else None
    page = f" (p. {first.page})" if first and first.page else ""
    if cell.status == "found":
        return as_text(cell.value) + page
    quote = " ".join(first.quote.split()) if first else ""
    return f"({cell.status})" + (
        f" “{quote[:QUOTE_SHOWN]}{'…' * (len(quote) > QUOTE_SHOWN)}”{page}" if quote else ""
    )
