from argparse import Namespace

from hoptrace.surfaces.cli.output import count, print_json, print_table, say, short_path
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        for merge_id in arguments.undo:
            workspace.undo_merge(merge_id)
            say(f"Undid {merge_id}.", stderr=True)
        merges = workspace.merges(arguments.name)
    if arguments.json:
        print_json(merges)
    elif merges:
        print_table(
            ["id", "name", "merged into", "type", "why", "in"],
            [(m.id, m.name, m.into, m.type, m.reason, _places(m.documents)) for m in merges],
        )
    else:
        say("There are no merges.")


def _places(documents: tuple[str, ...]) -> str:
    return short_path(documents[0]) if len(documents) == 1 else count(len(documents), "document")
