from argparse import Namespace

from hoptrace.domain.pages import written
from hoptrace.surfaces.cli.output import print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        outline = workspace.outline(arguments.document)
    sections = [own for own in outline if arguments.depth is None or own.level <= arguments.depth]
    if arguments.json:
        print_json(sections)
        return
    for own in sections:
        pages = f"  ({written(range(own.page, (own.last_page or own.page) + 1))})" if own.page else ""
        say(f"{'  ' * (own.level - 1)}{own.title}{pages}")
    if not outline:
        say("It has no sections.")
