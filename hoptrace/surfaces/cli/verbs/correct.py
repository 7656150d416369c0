from argparse import Namespace

from hoptrace.surfaces.cli.output import print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        cell = workspace.correct(arguments.document, arguments.column, arguments.value, quote=arguments.quote)
    print_json(cell) if arguments.json else say(
        f"Corrected. No later reading replaces this {arguments.column}."
    )
