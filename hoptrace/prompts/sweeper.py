"""The sweeper's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, OrNone, Prompt

INSTRUCTIONS = f"""\
You put one question to each numbered document, on its own. {DATA} For every document give a verdict: \
"found" if it has what the question asks for, in any words; "not found" if it does not; "unsure" if its text \
leaves that open. Unless it is not found, give the numbers of up to three sentences that show it, and a note \
of one line with what they say: the figure, name or condition."""


class DocumentReply(BaseModel):
    document: int
    verdict: Literal["found", "not found", "unsure"]
    sentences: list[int] = []
    note: str | None = None


class SweepReply(BaseModel):
    documents: list[OrNone[DocumentReply]]


def prompt(question: str, documents: Sequence[str]) -> Prompt:
    blocks = (f"## Document {number}: {text}" for number, text in enumerate(documents, start=1))
    material = "\n\n".join([*blocks, f"Question: {question}"])
    return Prompt("sweeper", INSTRUCTIONS, material, (ANY_DOCUMENT,), 300 + 120 * len(documents))
