import json
from argparse import Namespace

from hoptrace.domain.errors import UsageError
from hoptrace.surfaces.cli.output import print_rows
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    try:
        parameters = dict(json.loads(arguments.parameters))
    except (ValueError, TypeError) as error:
        raise UsageError("""--parameters takes a JSON object, such as '{"name": "Ada"}'.""") from error
    with open_workspace(arguments) as workspace:
        result = workspace.cypher(arguments.query, parameters)
    print_rows(result, arguments.json)
