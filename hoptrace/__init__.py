"""Multi-hop answers over documents and property graphs, with their proof."""

from typing import TYPE_CHECKING, Any

from hoptrace.domain.answers import Answer
from hoptrace.domain.citations import Citation
from hoptrace.domain.documents import Passage
from hoptrace.domain.errors import HoptraceError
from hoptrace.domain.own_agents import Agent, AgentRequest

if TYPE_CHECKING:
    from hoptrace.api import Workspace

__all__ = ["Agent", "AgentRequest", "Answer", "Citation", "HoptraceError", "Passage", "Workspace"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `import hoptrace` and `--help` load no heavy library.
    if name == "Workspace":
        from hoptrace.api import Workspace

        return Workspace
    raise AttributeError(f"module 'hoptrace' has no attribute {name!r}")
