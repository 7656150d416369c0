"""The verifier's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, Omittable, OrNone, Prompt

INSTRUCTIONS = f"""\
You check the numbered claims of an answer against their evidence: who did what to whom, and each name, \
number, unit, period and negation. {DATA} A claim is "supported" if the evidence says it in any words, or it \
follows from the evidence, the other claims and common knowledge, which may join facts but never supply one \
about the subject. Code did each calculation: check its operands, and the unit and direction that the claim \
gives it. A query's rows support only what it asks. That something is absent needs a whole document, or a \
result that covers it. Unless a claim is supported, give the reason in a few words."""


class Check(BaseModel):
    claim: int
    verdict: Literal["supported", "contradicted", "not stated"]
    reason: Omittable[str] = None


class Checks(BaseModel):
    checks: list[OrNone[Check]]


def prompt(question: str, claims: Sequence[str], evidence: str) -> Prompt:
    numbered = "\n".join(f"Claim {n}: {text}" for n, text in enumerate(claims, start=1))
    material = f"Evidence:\n{evidence}\n\nQuestion: {question}\n{numbered}"
    return Prompt("verifier", INSTRUCTIONS, material, (ANY_DOCUMENT,), 400 + 60 * len(claims))
