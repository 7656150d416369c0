from argparse import Namespace

from hoptrace.surfaces.cli.output import count, print_json, progress_bars, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace, progress_bars() as show:
        report = workspace.rebuild(on_progress=show)
    if arguments.json:
        print_json(report)
        return
    embedded = f" {count(report.embedded, 'passage')} embedded with {report.embedder}."
    say(f"The stores are rebuilt.{embedded if report.embedded else ''}")
