"""An answer with all that the page draws."""

from dataclasses import dataclass, field, fields
from typing import Any

from hoptrace.domain.answer_text import NEEDS_A_MODEL
from hoptrace.domain.answers import Answer
from hoptrace.operations.views import HopPath, hop_path
from hoptrace.surfaces.inline_cypher import with_values
from hoptrace.surfaces.web.markdown import Node, parsed

_REWORDED = {str(NEEDS_A_MODEL): NEEDS_A_MODEL.for_the_page()}


@dataclass(frozen=True, slots=True)
class ShownAnswer(Answer):
    path: HopPath = field(default_factory=HopPath)
    queries: list[str] = field(default_factory=list)  # each hop's Cypher, with its values written in
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class PageAnswer(ShownAnswer):
    body: list[Node | str] = field(default_factory=list)  # `text` as a tree, without its notes
    cautions: list[str] = field(default_factory=list)  # its notes, but for coverage, worded for the page


def shown(answer: Answer, seconds: float) -> ShownAnswer:
    return ShownAnswer(
        **_fields(answer),
        path=hop_path(answer),
        queries=[with_values(hop.cypher, hop.parameters) for hop in answer.witness],
        seconds=round(seconds, 3),
    )


def page_answer(answer: Answer, seconds: float) -> PageAnswer:
    said = answer.text.removesuffix("".join(f"\n\n{note}" for note in answer.notes))
    covered = f"Documents: {answer.coverage}"
    return PageAnswer(
        **_fields(shown(answer, seconds)),
        body=parsed(said, len(answer.citations)),
        cautions=[_REWORDED.get(note, note) for note in answer.notes if note != covered],
    )


def _fields(answer: Answer) -> dict[str, Any]:
    return {item.name: getattr(answer, item.name) for item in fields(answer)}
