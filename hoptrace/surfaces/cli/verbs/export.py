from argparse import Namespace
from pathlib import Path

from hoptrace.api import views
from hoptrace.surfaces.cli.output import count, print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        report = views(workspace).export(Path(arguments.file).expanduser(), arguments.names)
    if arguments.json:
        print_json(report)
    else:
        held = f"{count(report.nodes, 'node')} and {count(report.relationships, 'relationship')}"
        say(f"Wrote {held} to {', '.join(report.files)}.")
