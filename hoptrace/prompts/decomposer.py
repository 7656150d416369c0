"""The decomposer's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from hoptrace.domain.plans import Route, Turn
from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

INSTRUCTIONS = """\
You prepare a question for a search of a knowledge base. Do not answer it.

question: the question so that it stands alone. Replace pronouns and gaps from the earlier turns. Keep \
its language and the spelling of its names.
parts: one to four sub-questions, each asking for one thing, in the words of the schema where they fit. \
A simple question stays whole. Write #1 for the answer to part 1, and so on; parts without such a \
reference run at the same time.
route: "entity" for one fact of a named thing; "triple" for a few hops, or for filters, counts and \
rankings; "path" for how two named things are connected; "community" for the themes of a broad topic; \
"overview" for what the collection as a whole is about.

If the knowledge base has no text, one graph query can follow several relations, filter and count. Then \
keep the question whole, unless it joins separate questions."""


class Part(BaseModel):
    text: str
    route: Literal[Route, "overview"] = "triple"


class Parts(BaseModel):
    question: str
    parts: list[Part]


def prompt(question: str, history: Sequence[Turn], schema: str, has_text: bool) -> Prompt:
    turns = "".join(f"User: {turn.question}\nAnswer: {turn.answer[:300]}\n" for turn in history)
    sections = [
        f"The knowledge base has {'text' if has_text else 'no text'}.",
        f"Schema:\n{schema}" if schema else "",
        f"Earlier turns:\n{turns}" if turns else "",
        f"Question: {question}",
    ]
    return Prompt("decomposer", INSTRUCTIONS, "\n\n".join(filter(None, sections)), (ANY_DOCUMENT,), 400)
