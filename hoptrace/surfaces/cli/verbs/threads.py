from argparse import Namespace

from hoptrace.surfaces.cli.output import print_json, print_table, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        if arguments.delete is not None:
            workspace.delete_thread(arguments.delete)
        threads = workspace.threads()
    if arguments.json:
        print_json(threads)
    elif arguments.delete is not None:
        say(f"Deleted {arguments.delete}.")
    elif threads:
        print_table(("thread", "last used", "title"), ((own.name, own.updated, own.title) for own in threads))
    else:
        say("No threads.")
