from argparse import Namespace

from hoptrace.surfaces.cli.output import print_json, print_table, say, short_path
from hoptrace.surfaces.cli.workspace import filter_of, open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        tables = workspace.tables(as_of=arguments.as_of, **filter_of(arguments))
    if arguments.json:
        print_json(tables)
    elif tables:
        print_table(
            ["table", "document", "page", "rows", "columns"],
            (
                (t.name, short_path(t.document_id or ""), t.page, t.row_count, ", ".join(t.columns))
                for t in tables
            ),
        )
    else:
        say("No tables.")
