"""The graphs that langgraph.json names. The server brings its own checkpointer.

They work on the workspace that HOPTRACE_WORKSPACE names, by default `.hoptrace`, and on its tenant
HOPTRACE_TENANT. The server's threads are its own, so run one server for each tenant.
"""

from hoptrace.api import Workspace

_workspace = Workspace()

index = _workspace.served_graph("index")
ask = _workspace.served_graph("ask")
