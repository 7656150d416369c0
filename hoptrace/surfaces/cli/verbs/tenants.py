from argparse import Namespace

from hoptrace.stores.tenants import tenants_in
from hoptrace.surfaces.cli.output import print_json, say
from hoptrace.surfaces.cli.workspace import open_workspace, workspace_folder


def run(arguments: Namespace) -> None:
    if arguments.drop is not None:
        arguments.tenant = arguments.drop
        with open_workspace(arguments) as workspace:
            workspace.drop_tenant()
    tenants = tenants_in(workspace_folder(arguments))
    if arguments.json:
        print_json(tenants)
    else:
        say(f"Dropped {arguments.drop}." if arguments.drop else "\n".join(tenants) or "No tenants.")
