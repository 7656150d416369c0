from argparse import Namespace

from hoptrace.surfaces.cli.output import count, print_json, progress_bars, say, short_path, warn
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace, progress_bars() as show:
        report = workspace.rebuild(on_progress=show)
    if report.set_aside:
        warn(f"Damaged threads or conversations were set aside, in {short_path(report.set_aside)}.")
    if arguments.json:
        print_json(report)
        return
    embedded = f" {count(report.embedded, 'passage')} embedded with {report.embedder}."
    say(f"The stores are rebuilt.{embedded if report.embedded else ''}")
