"""Asking with earlier turns, and an answer with all that the page draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from hoptrace.api import Workspace
from hoptrace.domain.answers import Answer
from hoptrace.domain.filters import filter_options
from hoptrace.domain.questions import check_question
from hoptrace.domain.reports import OnProgress
from hoptrace.graphs.run import run_ask
from hoptrace.operations.browse.hop_path import HopPath, hop_path
from hoptrace.surfaces.inline_cypher import with_values


@dataclass(frozen=True, slots=True)
class ShownAnswer(Answer):
    path: HopPath = field(default_factory=HopPath)
    queries: list[str] = field(default_factory=list)  # each hop's Cypher, with its values written in
    seconds: float = 0.0


def shown(answer: Answer, seconds: float) -> ShownAnswer:
    return ShownAnswer(
        **{item.name: getattr(answer, item.name) for item in fields(answer)},
        path=hop_path(answer),
        queries=[with_values(hop.cypher, hop.parameters) for hop in answer.witness],
        seconds=round(seconds, 3),
    )


def ask_after(
    workspace: Workspace,
    earlier: Sequence[tuple[str, str]],
    question: str,
    on_progress: OnProgress,
    **options: Any,
) -> Answer:
    """`earlier` holds the role and text of each message so far."""
    chosen = filter_options(options.pop("documents", None), options.pop("where", None))
    chosen["instructions"] = options.pop("instructions", None)
    checked = {**check_question(question, **options), **chosen}
    return run_ask(workspace.ask_graph, [*earlier, ("user", question)], checked, None, on_progress)
