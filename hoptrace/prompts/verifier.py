"""The verifier's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, OrNone, Prompt

INSTRUCTIONS = f"""\
You check the numbered claims of an answer against their evidence. {DATA} Look at who did what to whom, and \
at each name, number, unit, period and negation. Give each claim a verdict:
- "supported": the evidence says it, in any words or abbreviation, or it follows from the evidence, the \
other supported claims and common knowledge. Common knowledge may join facts (Paris is in France), but \
never supply one about the question's subject. Code has done each calculation: check that it takes the \
right figures, and that the claim gives its result. A query's rows support a claim only if the query asks \
what the claim says. A claim that something is absent needs its document to be shown whole, or swept.
- "contradicted": the evidence says otherwise.
- "not stated": neither.
Unless it is supported, give the reason in a few words."""


class Check(BaseModel):
    claim: int
    verdict: Literal["supported", "contradicted", "not stated"]
    reason: str | None = None


class Checks(BaseModel):
    checks: list[OrNone[Check]]


def prompt(question: str, claims: Sequence[str], evidence: str) -> Prompt:
    numbered = "\n".join(f"Claim {n}: {text}" for n, text in enumerate(claims, start=1))
    material = f"Evidence:\n{evidence}\n\nQuestion: {question}\n{numbered}"
    return Prompt("verifier", INSTRUCTIONS, material, (ANY_DOCUMENT,), 400 + 60 * len(claims))
