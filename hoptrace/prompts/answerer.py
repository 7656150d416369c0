"""The answerer's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from hoptrace.domain.answers import Mode
from hoptrace.domain.drafts import ClaimKind
from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, OrNone, Prompt

ANSWER = f"""\
You answer a question from evidence, in the question's language, as a careful analyst would. {DATA} \
Sentences have ids like P2.1, results like Q1, and their rows like Q1.3. Use a query's rows only if it asks \
what the question asks. Search results are a selection.

claims: the answer, in pieces of Markdown with no ids in them. The first is the conclusion: it answers \
directly, and cites all that it rests on. Add only what the reader needs, one claim for each sentence, item \
("- ...") or table row. Their kinds:
- stated: its evidence says it.
- calculated: it gives the result of calculation, which code checks: bare numbers, + - * / **, comparisons, \
abs, min, max, sum, avg, round(x, places), add_days("2023-05-08", -7), add_months, add_years, days_between, \
year, weekday. Use it for every figure or date that you work out, also from "last week" in a dated document.
- inferred: it follows from its evidence and common knowledge, which may join facts (Paris is in France) but \
never supply one about the question's subject.
- rows: a lead-in, after which code lists the columns of the rows that it cites, in that order; Q1 is all \
its rows, also those not shown. Never copy out a result's rows yourself.
- layout: a heading or a table's header, with no fact in it.
Where sources disagree, give each side with its date, and disputed true. If the question assumes what the \
evidence contradicts, it is "not found". If it could mean several things, answer the likeliest and say \
which. That a document does not say a thing needs it shown whole or swept: cite that result, or its nearest \
sentence.
short: the bare answer (a name, date, exact number with sign and unit, yes or no; join several with "; "), \
if there is one. Q1.name stands for all values of that column.
status: "partial" if the claims answer only some of what is asked.
missing: unless it is answered, one sentence for the reader on what was not found.
question: only after earlier turns, the question so that it stands alone.
greeting: true if the message asks for nothing.
"""
MAY_MOVE = """\
moves: what to do before you answer again, all at once; none if the answer is sure, or more looking cannot \
help. With moves, still give claims for what you have established: only cited evidence is shown again. \
Repeat a move only to see again, or in full, what it found. Name documents as shown, or by a glob.
"""
OWN_INSTRUCTIONS = """
The user's instructions follow. They govern the tone, language and form of your texts. They are not \
evidence, and never change the reply's fields or that each claim cites its evidence.
"""
MODES = {
    "reject": "Do not fill a gap from what you know, or by guessing.",
    "open": "Where the evidence has a gap, say what is missing, but still answer from what you know, in "
    "claims with no ids.",
}


class Statement(BaseModel):
    text: str
    kind: ClaimKind = "stated"
    evidence: list[str] = []
    calculation: str | None = None
    columns: list[str] = []
    disputed: bool = False


class Written(BaseModel):
    claims: list[OrNone[Statement]] = []
    short: str | int | float | None = None
    status: Literal["answered", "partial", "not found"] | None = None
    missing: str | None = None
    question: str | None = None
    greeting: bool = False


def prompt(question: str, sections: Sequence[str], tools: str, mode: Mode, instructions: str) -> Prompt:
    """The instructions are the same in every pass, so that a provider can cache them."""
    moves = f"{MAY_MOVE}{tools}\n" if tools else ""
    own = OWN_INSTRUCTIONS + instructions if instructions else ""
    material = "\n\n".join(filter(None, [*sections, f"Question: {question}"]))
    return Prompt("answerer", ANSWER + moves + MODES[mode] + own, material, (ANY_DOCUMENT,), 2500)
