"""Results go to standard output; progress and warnings go to standard error."""

import dataclasses
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

from hoptrace.domain.graph import Rows
from hoptrace.domain.reports import OnProgress, Progress
from hoptrace.surfaces.cli.plain import inert, inert_json


def console(stderr: bool = False) -> Console:
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=200 if piped else None)


def say(text: str = "", style: str = "", stderr: bool = False) -> None:
    console(stderr).print(Text(inert(text), style), soft_wrap=True)


def warn(text: str) -> None:
    say(f"hoptrace: {text}", "yellow", stderr=True)


def print_json(value: object) -> None:
    ascii_only = not (sys.stdout.encoding or "").lower().startswith("utf")
    print(inert_json(json.dumps(value, default=dataclasses.asdict, ensure_ascii=ascii_only, indent=2)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(Text(inert(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell(value))) for value in row))
    console().print(table)


def print_rows(result: Rows, as_json: bool) -> None:
    if as_json:
        print_json(result.rows)
    elif result.rows:
        print_table(list(result.rows[0]), (list(row.values()) for row in result.rows))
    else:
        say("No rows.")
    if result.capped:
        warn(
            f"Only the first {count(len(result.rows), 'row')} are shown. "
            "HOPTRACE_QUERY_ROWS and HOPTRACE_QUERY_RESULT_MB raise the caps."
        )


def cell(value: object) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def partial_note(cost: float | None, unpriced_calls: int) -> str:
    """What follows a cost that lacks a model's price."""
    return (
        f" (partial: {count(unpriced_calls, 'call')} had no price)"
        if cost is not None and unpriced_calls
        else ""
    )


def short_path(path: str) -> str:
    here = Path.cwd()
    return str(Path(path).relative_to(here)) if Path(path).is_relative_to(here) else path


@contextmanager
def progress_bars() -> Iterator[OnProgress]:
    """A bar for each step on a terminal; elsewhere, a line for each step as it starts."""
    from rich import progress

    errors = console(stderr=True)
    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    timing = progress.TaskProgressColumn(), progress.TimeRemainingColumn(elapsed_when_finished=True)
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(
        *columns, *timing, console=errors, transient=True, disable=not errors.is_terminal
    ) as bars:

        def show(event: Progress) -> None:
            if event.step not in tasks:
                tasks[event.step] = bars.add_task(event.step)
                if not errors.is_terminal:
                    say(f"{event.step}...", stderr=True)
            bars.update(tasks[event.step], completed=event.done, total=event.total or None)

        yield show
