from argparse import Namespace

from hoptrace.surfaces.cli.output import print_json, say, short_path
from hoptrace.surfaces.cli.workspace import filter_of, open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        passages = workspace.search(
            arguments.query, arguments.k, as_of=arguments.as_of, **filter_of(arguments)
        )
    if arguments.json:
        print_json(passages)
        return
    for rank, passage in enumerate(passages, start=1):
        say(f"{rank}. {short_path(passage.document_id)}  ({passage.score:.2f})", "bold")
        say(f"   {' '.join(passage.text.split())}\n")
