from argparse import Namespace

from hoptrace.surfaces.cli.output import count, print_json, progress_bars, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments, create=True) as workspace, progress_bars() as show:
        report = workspace.attach(arguments.url, sample=arguments.sample, on_progress=show)
    if arguments.json:
        print_json(report)
        return
    say(f"Attached to {report.database}, read-only. Run this again after it changes.")
    for label, nodes in report.labels.items():
        say(f"  (:{label})  {count(nodes, 'node')}")
    for pattern, relationships in report.relationships.items():
        say(f"  {pattern}  {count(relationships, 'relationship')}")
