"""The judge's prompt."""

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, Prompt

INSTRUCTIONS = f"""\
You judge whether checked claims fully answer a question, with every link between the question and the \
answer in place, and every list or count complete. {DATA} If they do not, say what is missing, and no fact, \
and give new moves that could find it, or none if more looking cannot help.
"""


class Judgement(BaseModel):
    sufficient: bool
    missing: str | None = None


def prompt(tools: str, *sections: str) -> Prompt:
    return Prompt("judge", INSTRUCTIONS + tools, "\n".join(filter(None, sections)), (ANY_DOCUMENT,), 600)
