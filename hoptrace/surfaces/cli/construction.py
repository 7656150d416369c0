"""What `index` shows and asks when a chat model builds the typed graph."""

import sys
from argparse import Namespace
from tempfile import TemporaryDirectory

from hoptrace.api import Workspace
from hoptrace.domain.reports import IndexReport
from hoptrace.domain.schema import Proposal
from hoptrace.surfaces.cli.output import count, partial_note, print_json, print_table, say, short_path, warn
from hoptrace.surfaces.cli.workspace import settings_of, workspace_exists, workspace_folder


def show_estimate(arguments: Namespace) -> int:
    folder = workspace_folder(arguments)
    with (
        TemporaryDirectory() as empty,  # a dry run creates no workspace
        Workspace(folder if workspace_exists(arguments) else empty, **settings_of(arguments)) as workspace,
    ):
        estimate = workspace.estimate(arguments.paths, encoding=arguments.encoding)
    for failure in estimate.failures:
        warn(f"{short_path(failure.source)}: {failure.reason}")
    if arguments.json:
        print_json(estimate)
    elif not estimate.calls:
        say(f"Indexing {count(estimate.documents, 'document')} would make no chat call.")
    else:
        cost = (
            "Give --price IN,OUT for the cost."
            if estimate.cost is None
            else f"About {_dollars(estimate.cost)}."
        )
        say(
            f"Extracting {count(estimate.passages, 'passage')} would take {count(estimate.calls, 'call')}, "
            f"with about {estimate.input_tokens:,} tokens in and {estimate.output_tokens:,} out. {cost}"
        )
    return 1 if estimate.failures else 0


def ask_about(proposal: Proposal) -> bool | None:
    if not sys.stdin.isatty():
        return None
    support = count(proposal.support, "document")
    say(f"New {proposal.kind} type {proposal.name}, in {support}: {proposal.description}", stderr=True)
    say("Accept it? y, n, or Enter to decide later", stderr=True)
    return {"y": True, "n": False}.get(sys.stdin.readline().strip().lower()[:1])


def show_typed_graph(report: IndexReport) -> None:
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


def warn_of_what_waits(report: IndexReport) -> None:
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
