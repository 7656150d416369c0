"""The answerer's prompt."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.answers import Mode
from hoptrace.domain.plans import Turn
from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, OrNone, Prompt

ANSWER = f"""\
You answer a question from evidence, in the question's language. {DATA} Sentences have ids like P2.1. \
Query results have ids like Q1. A query was written by a program, so use its rows only if it asks what \
the question asks. A result shown without its query is a selection. Unless it says "over", it is \
complete for each thing that the question names and each relation that it shows, and for nothing else.

claims: the answer in plain sentences, one step of the reasoning each, ending with the conclusion. Give \
each the ids that state it. Where sources disagree, give a claim for each side, with disputed true.
short: the bare answer as the evidence spells it (a name, date, number, yes or no; join several with "; \
"), or null where there is none. To give all values of a query's column, also those not shown, write its \
id and name, like Q1.target.
missing: null if the evidence settles the question. Otherwise say in a sentence what is missing, and \
give as follow_up a simple question that could find it. A few passages never settle a question about the \
collection as a whole: without topics in the evidence, say that an overview is missing.
greeting: true if the message asks for nothing, as a greeting or thanks.
"""

MODES = {
    "reject": "Use nothing but the evidence: do not fill a gap from what you know, or by guessing.",
    "open": "Where the evidence has a gap, say what is missing, but still answer from what you know, in "
    "claims with no ids.",
}


class Statement(BaseModel):
    text: str
    evidence: list[str] = []
    disputed: bool = False


class Written(BaseModel):
    claims: list[OrNone[Statement]]
    short: str | int | float | None = None
    missing: str | None = None
    follow_up: str | None = None
    greeting: bool = False


def prompt(question: str, evidence: str, history: Sequence[Turn], mode: Mode) -> Prompt:
    turns = "".join(f"Earlier question: {t.question}\nIts answer: {t.answer[:300]}\n" for t in history)
    material = f"Evidence:\n{evidence or '(none)'}\n\n{turns}Question: {question}"
    return Prompt("answerer", ANSWER + MODES[mode], material, (ANY_DOCUMENT,), 1200)
