"""The verifier's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, Prompt

INSTRUCTIONS = f"""\
You check numbered claims against the evidence cited for them, and against nothing else. {DATA} For \
each, give a verdict: "supported" if the evidence states it, or it follows from the evidence and the \
earlier claims; "contradicted" if the evidence says otherwise; "not stated" if neither."""


class Check(BaseModel):
    claim: int
    verdict: Literal["supported", "contradicted", "not stated"]


class Checks(BaseModel):
    checks: list[Check]


def prompt(claims: Sequence[tuple[str, str]]) -> Prompt:
    listed = (
        f"Claim {n}: {text}\nEvidence:\n{evidence}" for n, (text, evidence) in enumerate(claims, start=1)
    )
    return Prompt("verifier", INSTRUCTIONS, "\n\n".join(listed), (ANY_DOCUMENT,), 300)
