"""The graphs that langgraph.json names. The server brings its own checkpointer.

They work on the workspace that HOPTRACE_WORKSPACE names, by default `.hoptrace`, and on its tenant
HOPTRACE_TENANT. The server's threads are its own, so run one server for each tenant.
"""

from hoptrace.settings import default_workspace, load_settings
from hoptrace.wiring import Parts, Supplied
from hoptrace.wiring.ask import ask_builder
from hoptrace.wiring.index import index_builder

_parts = Parts(default_workspace().resolve(), load_settings({}), Supplied())

index = index_builder(_parts).compile(name="index")
ask = ask_builder(_parts).compile(name="ask")
