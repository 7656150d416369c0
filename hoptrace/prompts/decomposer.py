"""The decomposer's prompt."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.plans import Route, Turn
from hoptrace.domain.schema import Schema, SchemaType
from hoptrace.prompts.moves import MOVES, AskedMove
from hoptrace.prompts.prompt import ANY_DOCUMENT, OrNone, Prompt

INSTRUCTIONS = f"""\
You prepare a question for a knowledge base. Do not answer it.
question: the question so that it stands alone. Replace pronouns and gaps from the earlier turns. Keep \
its language and the spelling of its names.
moves: one to four, each asking for one thing, in the words of the schema where they fit. A simple question \
stays whole, and so does one that a single query can answer. Write #1 for the answer to move 1, and so on; \
moves without such a reference run at the same time.
{MOVES}
route, for a query: "entity" for one fact of a named thing; "path" for how two named things are connected; \
else "triple"."""


class FirstMove(AskedMove):
    route: Route = "triple"


class Parts(BaseModel):
    question: str
    moves: list[OrNone[FirstMove]] = []


def prompt(
    question: str, history: Sequence[Turn], workspace: str, schema: Schema | None, shape: str
) -> Prompt:
    turns = "".join(f"User: {turn.question}\nAnswer: {turn.answer[:300]}\n" for turn in history)
    types = "\n".join(map(_described, schema.types)) if schema else ""
    sections = [
        workspace,
        f"Schema:\n{types}" if types else "",
        f"Graph:\n{shape}" if shape else "",
        f"Earlier turns:\n{turns}" if turns else "",
        f"Question: {question}",
    ]
    return Prompt("decomposer", INSTRUCTIONS, "\n\n".join(filter(None, sections)), (ANY_DOCUMENT,), 600)


def _described(type: SchemaType) -> str:
    ends = " -> ".join("|".join(end) or "any" for end in (type.subjects, type.objects))
    said = f"{type.kind} {type.name}{f' ({ends})' if type.kind == 'relation' else ''}"
    return (
        said + (f": {type.description}" if type.description else "") + (" (learned)" if type.learned else "")
    )
