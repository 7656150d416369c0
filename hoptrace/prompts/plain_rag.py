"""The prompt of plain RAG, the baseline that answers from one search in one call."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.answers import Mode
from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, Prompt

ANSWER = f"""\
You answer a question from the passages given as evidence, in the question's language. {DATA} Each \
passage stands under its document's name and date: check that it is about what the question names, and \
read words like "yesterday" against that date. Combine passages, and calculate, where the question needs \
it. Earlier turns of the conversation say what the question refers to.

text: the whole answer in plain sentences, with the steps that lead to it.
short: the bare answer as the passages spell it (a name, date, number, yes or no; join several with "; "), \
or null where there is none.
declined: true if you give no answer. Then say in text what the passages lack.
"""

MODES = {
    "reject": "Use nothing but the passages. If they do not hold the answer, decline: do not guess.",
    "open": "Where the passages have a gap, say so, but still answer from what you know.",
}


class PlainAnswer(BaseModel):
    text: str
    short: str | int | float | None = None
    declined: bool = False


def prompt(
    question: str, passages: Sequence[tuple[str, str]], history: Sequence[tuple[str, str]], mode: Mode
) -> Prompt:
    """A passage is its source and its text; a turn is its role and its text."""
    evidence = "\n\n".join(f"[{at}] {source}\n{text}" for at, (source, text) in enumerate(passages, 1))
    turns = "".join(f"Earlier, {role}: {text}\n" for role, text in history)
    material = f"Evidence:\n{evidence or '(none)'}\n\n{turns}Question: {question}"
    return Prompt("plain_rag", ANSWER + MODES[mode], material, (ANY_DOCUMENT,), 1200)
