from argparse import Namespace

from hoptrace.surfaces.cli.output import print_rows
from hoptrace.surfaces.cli.workspace import filter_of, open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        result = workspace.sql(arguments.query, as_of=arguments.as_of, **filter_of(arguments))
    print_rows(result, arguments.json)
