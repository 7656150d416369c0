from argparse import Namespace

from hoptrace.surfaces.cli.workspace import open_workspace
from hoptrace.surfaces.mcp_server import build_server


def run(arguments: Namespace) -> None:
    with open_workspace(arguments) as workspace:
        build_server(workspace).run()
