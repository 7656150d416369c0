"""The answerer's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from hoptrace.domain.plans import Briefing
from hoptrace.prompts.moves import FUNCTIONS, MOVES, AskedMove
from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, OrNone, Prompt

ANSWER = f"""\
You answer a question from evidence, in the question's language, as a careful analyst would. {DATA} \
Sentences and table rows have ids like P2.1, and results have ids like Q1. Use a query's rows only if it \
asks what the question asks. Rows shown without their query are a selection, and so are search results.

claims: the answer, in pieces of Markdown. The first is the conclusion: it answers the question directly, \
and cites all that it rests on. Add only what the reader needs: the steps, or a list, table or code, with \
one claim for each sentence, item ("- ...") or row ("| ... |"). Write no ids in a text. Each has a kind:
- stated: its evidence says it.
- calculated: it gives the result of calculation, an expression over cited figures or dates that code will \
check. It may hold {FUNCTIONS}. Use it for every figure or date that you work out, also from "last week" in \
a dated document.
- inferred: it follows from its evidence and common knowledge, which may join facts (Paris is in France) but \
never supply one about the question's subject.
- layout: a heading, a table's header rows, or a lead-in, with no fact in it.
Where sources disagree, give each side with its document's date, and disputed true; say which is later. If \
the question assumes something that the evidence contradicts, such as the wrong person, say so in missing, \
as "not found". If it could mean several things, answer for the likeliest and say which. That a document \
does not say a thing is an answer only if it is shown whole or was swept: then cite that result, or its \
nearest sentence.
short: the bare answer (a name, date, exact number with its sign and unit, yes or no; join several with "; \
"), or null where there is none. For all values of a query's column, also those not shown, write its id and \
name, like Q1.target.
status: "answered"; "partial" if the claims answer only some of what is asked; else "not found".
missing: unless it is answered, one sentence for the reader on what was not found.
question: only after earlier turns, the question so that it stands alone.
greeting: true if the message asks for nothing, as a greeting or thanks.
"""
MAY_MOVE = f"""\
moves: up to four things to do before you answer again, all at once; none if the answer is sure, or if more \
looking cannot help. With moves, still give your best answer so far, and claims for the steps that you have \
established: only cited evidence is sure to be shown again. Never repeat a move.
{MOVES}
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
    kind: Literal["stated", "calculated", "inferred", "layout"] = "stated"
    evidence: list[str] = []
    calculation: str | None = None
    disputed: bool = False


class Written(BaseModel):
    claims: list[OrNone[Statement]] = []
    short: str | int | float | None = None
    status: Literal["answered", "partial", "not found"] | None = None
    missing: str | None = None
    moves: list[OrNone[AskedMove]] = []
    question: str | None = None
    greeting: bool = False


def prompt(briefing: Briefing, evidence: str, workspace: str) -> Prompt:
    turns = (f"Earlier question: {t.question}\nIts answer: {t.answer[:600]}" for t in briefing.history)
    sections = [
        workspace,
        f"Evidence:\n{evidence or '(none)'}",
        listed("Done so far", briefing.tried),
        listed("Your claims so far", briefing.standing),
        listed("Claims that fell, to be corrected or left out", briefing.fallen),
        "\n".join([*turns, f"Question: {briefing.question.text}"]),
    ]
    moves = MAY_MOVE if briefing.may_move else "No more moves can be made.\n"
    material = "\n\n".join(filter(None, sections))
    own = OWN_INSTRUCTIONS + briefing.instructions if briefing.instructions else ""
    return Prompt("answerer", ANSWER + moves + MODES[briefing.mode] + own, material, (ANY_DOCUMENT,), 2500)


def listed(heading: str, items: Sequence[str]) -> str:
    return "\n".join([f"{heading}:", *(f"- {' '.join(item.split())}" for item in items)]) if items else ""
