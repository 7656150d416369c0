import sys
from argparse import Namespace
from contextlib import ExitStack, redirect_stdout
from tempfile import TemporaryDirectory

from hoptrace.api import Workspace
from hoptrace.domain.reports import Estimate, IndexReport, Progress
from hoptrace.domain.schema import Proposal
from hoptrace.ingest.discovery import find_files
from hoptrace.ingest.text_file import check_encoding
from hoptrace.settings import NO_MODEL, load_settings
from hoptrace.surfaces.cli.output import (
    count,
    partial_note,
    print_json,
    print_table,
    progress_bars,
    say,
    short_path,
    warn,
)
from hoptrace.surfaces.cli.spending import is_accepted, may_ask
from hoptrace.surfaces.cli.workspace import (
    by_key,
    open_workspace,
    settings_of,
    workspace_exists,
    workspace_folder,
)
from hoptrace.tools.schemas.loader import load_schema

WORTH_TELLING = 200  # passages; fewer are embedded before anyone could ask
REMARKS_SHOWN = 20


def run(arguments: Namespace) -> int:
    arguments.index_model = arguments.index_model or arguments.model  # either outranks HOPTRACE_INDEX_MODEL
    find_files(arguments.paths, workspace_folder(arguments))  # a mistyped path must create no workspace
    if (seed := load_settings(settings_of(arguments)).seed) is not None:
        load_schema(seed)  # nor must a mistake in the schema
    if arguments.encoding:
        check_encoding(arguments.encoding)
    if arguments.dry_run:
        return _show_estimate(arguments)
    settings = load_settings(settings_of(arguments))
    if (settings.index_model or settings.model or NO_MODEL) != NO_MODEL and may_ask(arguments):
        estimate = _estimate(arguments)
        if not is_accepted(estimate, _described(estimate), "Extract facts? y, or n to index without them"):
            arguments.index_model = NO_MODEL
    with open_workspace(arguments, create=True) as workspace, ExitStack() as bars:
        show_bar = bars.enter_context(progress_bars())

        def show(event: Progress) -> None:
            if (event.step, event.done) == ("embed", 0) and event.total >= WORTH_TELLING:
                say(
                    "All documents can now be asked, from another terminal. Search by meaning follows.",
                    stderr=True,
                )
            show_bar(event)

        def approve(proposal: Proposal) -> bool | None:
            bars.close()  # they would draw over the question
            return _ask_about(proposal)

        # Ray tells of a lost worker on standard output, which must hold only the JSON.
        with redirect_stdout(sys.stderr if arguments.json else sys.stdout):
            report = workspace.index(
                arguments.paths,
                sync=arguments.sync,
                metadata=by_key(arguments.meta),
                encoding=arguments.encoding,
                on_progress=show,
                approve=approve,
            )
    _warn_of_what_was_not_read(report)
    if arguments.json:
        print_json(report)
    else:
        removed = f", {report.removed:,} removed" if report.removed else ""
        say(
            f"{count(report.added, 'document')} added, {report.changed:,} changed, "
            f"{report.unchanged:,} unchanged{removed}; {count(report.passages, 'new passage')}."
        )
        _show_typed_graph(report)
    _warn_of_what_waits(report)
    return 1 if report.failures or report.stopped_at_limit else 0


def _warn_of_what_was_not_read(report: IndexReport | Estimate) -> None:
    for failure in (*report.remarks[:REMARKS_SHOWN], *report.failures):
        warn(f"{short_path(failure.source)}: {failure.reason}")
    if more := len(report.remarks[REMARKS_SHOWN:]):
        warn(f"{count(more, 'more remark')} on what was left out: --json lists all.")


def _estimate(arguments: Namespace) -> Estimate:
    folder = workspace_folder(arguments)
    with (
        TemporaryDirectory() as empty,  # a dry run creates no workspace
        Workspace(folder if workspace_exists(arguments) else empty, **settings_of(arguments)) as workspace,
    ):
        return workspace.estimate(arguments.paths, encoding=arguments.encoding)


def _show_estimate(arguments: Namespace) -> int:
    estimate = _estimate(arguments)
    _warn_of_what_was_not_read(estimate)
    print_json(estimate) if arguments.json else say(_described(estimate))
    return 1 if estimate.failures else 0


def _described(estimate: Estimate) -> str:
    if not estimate.calls:
        return f"Indexing {count(estimate.documents, 'document')} would make no chat call."
    cost = (
        "Give --price IN,OUT for the cost." if estimate.cost is None else f"About {_dollars(estimate.cost)}."
    )
    return (
        f"Extracting {count(estimate.passages, 'passage')} would take {count(estimate.calls, 'call')}, "
        f"with about {estimate.input_tokens:,} tokens in and {estimate.output_tokens:,} out. {cost}"
    )


def _ask_about(proposal: Proposal) -> bool | None:
    if not sys.stdin.isatty():
        return None
    support = count(proposal.support, "document")
    say(f"New {proposal.kind} type {proposal.name}, in {support}: {proposal.description}", stderr=True)
    say("Accept it? y, n, or Enter to decide later", stderr=True)
    return {"y": True, "n": False}.get(sys.stdin.readline().strip().lower()[:1])


def _show_typed_graph(report: IndexReport) -> None:
    if report.usage.by_agent or report.facts:
        say(f"The typed graph has {report.entities:,} entities and {count(report.facts, 'fact')}.")
    if report.usage.bad_replies:
        say(f"Unusable replies: {report.usage.bad_replies:,}.")
    if report.dropped:
        say("Dropped from replies: " + "; ".join(f"{why}: {n:,}" for why, n in report.dropped.items()) + ".")
    if report.usage.by_agent:
        print_table(
            ["agent", "calls", "tokens in", "tokens out", "cache hits", "cost"],
            [
                (
                    agent,
                    u.calls,
                    f"{u.input_tokens:,}",
                    f"{u.output_tokens:,}",
                    u.cache_hits,
                    _dollars(u.cost) + partial_note(u.cost, u.unpriced_calls),
                )
                for agent, u in (*report.usage.by_agent.items(), ("all", report.usage))
            ],
        )


def _warn_of_what_waits(report: IndexReport) -> None:
    if report.stopped_at_limit:
        left = (
            f"{count(report.pending, 'passage')} to extract" if report.pending else "types or names to check"
        )
        warn(
            f"stopped before a call that could pass the limit, with {left}. "
            "Run it again to go on, or raise the limit."
        )
    if report.waiting_types:
        warn(f"new types wait for approval: {', '.join(report.waiting_types)}. See `hoptrace schema`.")


def _dollars(cost: float | None) -> str:
    return "" if cost is None else f"${cost:.4f}"
