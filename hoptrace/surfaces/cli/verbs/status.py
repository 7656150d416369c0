from argparse import Namespace

from hoptrace.domain.graph import Json
from hoptrace.surfaces.cli.output import cell, partial_note, print_json, print_table, say, warn
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> int:
    with open_workspace(arguments) as workspace:
        status = workspace.status(check=arguments.check)
        listings = workspace.documents() if arguments.documents else None
    if arguments.json:
        print_json(status if listings is None else status | {"listings": listings})
    elif listings is not None:
        print_table(("id", "title", "date"), ((one.id, one.title, one.date) for one in listings))
    else:
        _show(status)
    for warning in status["warnings"]:
        warn(warning)
    for check in status.get("checks", ()):
        if check["problem"]:
            way_out = "Restore it from a copy" if check["subject"] == "ledger" else "Run `hoptrace rebuild`"
            warn(f"The {check['subject']} is wrong: {check['problem']}. {way_out}.")
        elif not arguments.json:
            say(f"The {check['subject']} is sound.")
    return 0 if status.get("ok", True) else 1


def _show(status: dict[str, Json]) -> None:
    for name, value in status.items():
        if not isinstance(value, list | dict | bool) and name != "unpriced_calls":
            note = partial_note(value, status["unpriced_calls"]) if name == "cost" else ""
            say(f"{name.replace('_', ' '):<22} {_figure(name, value)}{note}")
    if latency := status["latency"]:
        say()
        rows = ((route, *times.values()) for route, times in latency.items())
        print_table(("route", "questions", "p50 (s)", "p95 (s)", "p99 (s)"), rows)


def _figure(name: str, value: Json) -> str:
    if value is None:
        return "-"
    if name == "cost":
        return f"${value:,.4f}"
    if name.endswith("share"):
        return f"{value:.1%}"
    return f"{value:,}" if isinstance(value, int) else cell(value)
