from argparse import Namespace

from hoptrace.domain.errors import UsageError
from hoptrace.surfaces.cli.output import print_json, print_table, say
from hoptrace.surfaces.cli.workspace import open_workspace


def run(arguments: Namespace) -> None:
    reason, time = arguments.reason, {"valid_from": arguments.valid_from, "valid_to": arguments.valid_to}
    if any(time.values()) and not arguments.add:
        raise UsageError("--from and --until go with --add.")
    with open_workspace(arguments) as workspace:
        if arguments.retract:
            workspace.retract(arguments.retract, reason=reason)
        elif arguments.add:
            workspace.add_fact(*arguments.add, **time, reason=reason)
        elif arguments.merge:
            workspace.merge(*arguments.merge, reason=reason)
        elif arguments.split:
            workspace.split(arguments.split[0], arguments.split[1:], reason=reason)
        elif arguments.undo:
            workspace.undo_correction(arguments.undo)
        standing = workspace.corrections()
    if arguments.json:
        print_json(standing)
    elif standing:
        print_table(
            ["id", "made", "correction", "why"],
            [(c.id, c.made_at[:10], c.summary, c.reason) for c in standing],
        )
    else:
        say("There are no corrections.")
