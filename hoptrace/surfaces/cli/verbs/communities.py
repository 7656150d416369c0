from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence

from hoptrace.domain.communities import Community, OpenCommunity
from hoptrace.domain.errors import UsageError
from hoptrace.surfaces.cli.output import count, print_json, say, short_path
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    if arguments.communities and not arguments.rebuild:
        raise UsageError("--method changes nothing without --rebuild.")
    with open_workspace(arguments) as workspace:
        if arguments.rebuild:
            workspace.rebuild_communities()
        opened = workspace.community(arguments.id) if arguments.id else None
        tree = [c for c in workspace.communities() if arguments.depth is None or c.depth <= arguments.depth]
    if arguments.json:
        print_json(opened or tree)
    elif opened:
        _print_opened(opened)
    elif tree:
        _print_tree(tree, 1 if arguments.depth is None else arguments.depth)
        say("\nOpen one with `hoptrace communities ID`.", "dim")
    else:
        say("There are no communities: the workspace holds no names or facts.")


def _line(community: Community) -> str:
    return f"{community.id}  {community.name}  ({count(community.size, 'member')})"


def _print_tree(tree: Sequence[Community], depth: int) -> None:
    children = defaultdict(list)
    for community in tree:
        children[community.parent].append(community)
    waiting = children[None]
    while waiting:
        community = waiting.pop()
        say("  " * community.depth + _line(community))
        waiting += reversed(children[community.id]) if community.depth < depth else []


def _print_opened(opened: OpenCommunity) -> None:
    summary = opened.summary
    say(summary.name, "bold")
    say(f"\n{summary.text}\n")
    for label, items in (
        ("Keywords", opened.community.keywords),
        ("Themes", summary.themes),
        ("Members", opened.members),
    ):
        if items:
            say(f"{label}: {', '.join(items)}")
    if sources := dict.fromkeys(short_path(point.span.document_id) for point in summary.points if point.span):
        say(f"Sources: {', '.join(sources)}")
    if opened.children:
        say("\nIt holds", "cyan")
    for child in opened.children:
        say(f"  {_line(child)}")
