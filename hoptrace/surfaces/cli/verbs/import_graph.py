from argparse import Namespace
from pathlib import Path

from hoptrace.domain.errors import InputError
from hoptrace.surfaces.cli.output import count, print_json, progress_bars, say, warn
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    for file in arguments.files:  # a mistyped path must create no workspace
        if not Path(file).expanduser().exists():
            raise InputError(f"No such file: {file}")
    with open_workspace(arguments, create=True) as workspace, progress_bars() as show:
        report = workspace.import_graph(arguments.files, on_progress=show)
    for name, given in report.renamed.items():
        warn(f"The name {name} is taken in the graph store, so it was imported as {given}.")
    if arguments.json:
        print_json(report)
    else:
        counts = {"fact": report.facts, "node": report.nodes, "relationship": report.relationships}
        held = ", ".join(count(number, noun) for noun, number in counts.items() if number)
        say(f"Imported {held or 'nothing'}.")
