import json
from argparse import Namespace

from hoptrace.domain.errors import UsageError
from hoptrace.surfaces.cli.output import count, print_json, print_table, say, warn
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    try:
        parameters = dict(json.loads(arguments.parameters))
    except (ValueError, TypeError) as error:
        raise UsageError("""--parameters takes a JSON object, such as '{"name": "Ada"}'.""") from error
    with open_workspace(arguments) as workspace:
        result = workspace.cypher(arguments.query, parameters)
    if arguments.json:
        print_json(result.rows)
    elif result.rows:
        print_table(list(result.rows[0]), (list(row.values()) for row in result.rows))
    else:
        say("No rows.")
    if result.capped:
        warn(
            f"Only the first {count(len(result.rows), 'row')} are shown. "
            "HOPTRACE_QUERY_ROWS and HOPTRACE_QUERY_RESULT_MB raise the caps."
        )
