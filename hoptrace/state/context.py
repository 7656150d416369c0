"""What an assistant, or one run, may choose. No client can name a path or a tenant here."""

from dataclasses import dataclass
from typing import Any, TypeVar

from langgraph.runtime import get_runtime

from hoptrace.domain.answers import Effort, Mode

_Context = TypeVar("_Context", "AskContext", "IndexRunContext")


@dataclass(frozen=True)
class AskContext:
    model: str | None = None  # in place of the workspace's chat model; "none" for no model
    instructions: str | None = None  # on tone, language or form
    mode: Mode | None = None
    effort: Effort | None = None
    where: dict[str, Any] | None = None  # metadata; a question's own filter can only narrow it


@dataclass(frozen=True)
class IndexRunContext:
    model: str | None = None  # in place of the workspace's model for extraction; "none" for no model


def run_context(kind: type[_Context]) -> _Context:
    return get_runtime(kind).context or kind()
