"""The judge's prompt."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, Prompt

INSTRUCTIONS = f"""\
You judge whether checked claims fully answer a question, with every link between the question and the \
answer in place. {DATA} If they do not, say what is missing, and give one simple follow-up question that \
names what is already known, or null if more searching cannot help."""


class Judgement(BaseModel):
    sufficient: bool
    missing: str | None = None
    follow_up: str | None = None


def prompt(question: str, claims: Sequence[str], short: str | None, asked: Sequence[str]) -> Prompt:
    lines = [f"Question: {question}", "Claims:", *(f"- {claim}" for claim in claims)]
    lines += [f"Short answer: {(short or '(none)')[:400]}", f"Already searched: {' | '.join(asked)}"]
    return Prompt("judge", INSTRUCTIONS, "\n".join(lines), (ANY_DOCUMENT,), 250)
