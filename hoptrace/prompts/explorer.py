"""The explorer's prompt, for a question whose own words anchor nowhere."""

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

INSTRUCTIONS = """\
No phrase of this question is surely the name of a node in the graph. List up to five names under which \
the graph may hold the things that the question itself names: full names for nicknames or acronyms, \
right spellings, other languages. Do not guess the answer. If it names nothing, give an empty list."""


class Spellings(BaseModel):
    names: list[str]


def prompt(question: str, shape: str) -> Prompt:
    return Prompt("explorer", INSTRUCTIONS, f"Graph:\n{shape}\n\nQuestion: {question}", (ANY_DOCUMENT,), 150)
