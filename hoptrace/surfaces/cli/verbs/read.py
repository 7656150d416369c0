from argparse import Namespace

from hoptrace.surfaces.cli.output import print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        text = workspace.text(arguments.document, pages=arguments.pages)
    (print_json if arguments.json else say)(text)
