from argparse import Namespace

from hoptrace.surfaces.cli.output import count, print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        report = workspace.remove(arguments.ids, purge=arguments.purge)
    if arguments.json:
        print_json(report)
        return
    imports = f" and {count(len(report.imports), 'imported file')}" if report.imports else ""
    purged = " The workspace is purged." if report.purged else ""
    say(f"{count(len(report.documents), 'document')}{imports} removed.{purged}")
