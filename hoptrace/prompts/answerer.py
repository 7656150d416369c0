"""The answerer's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from hoptrace.domain.answers import Mode
from hoptrace.domain.drafts import ClaimKind
from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, Omittable, OrNone, Prompt

ANSWER = f"""\
You answer a question from evidence, in its language, as a careful analyst would. {DATA}
claims: the answer in Markdown, a sentence, list item or table row each, citing ids like P2.1 or Q1 in \
evidence, never in text. The first answers directly and cites all that it rests on; add only what the reader \
needs. kind is "inferred" if it takes reasoning or common knowledge, which may join facts but never supply \
one about the subject, or "layout" for a heading. For any figure or date that you work out, give its \
calculation: bare numbers, + - * / ** < >, abs, min, max, sum, avg, round, add_days("2023-05-08", -7), \
add_months, add_years, days_between, year, weekday. Where sources disagree, give each side, disputed. A \
false premise is "not found". If the question is ambiguous, answer the likeliest reading and say which. \
Search results are a selection, and never show that something is absent or a list complete.
short: the bare answer (a name, date, number with sign and unit, yes or no; join several with "; "), if any.
status: "partial" if the claims answer only some of it. missing: unless answered, a sentence for the reader.
greeting: true if the message asks nothing.
"""
FOLLOW_UP = "question: the question so that it stands alone.\n"
MAY_MOVE = """\
moves: what to do before you answer again, all at once, unless you are sure or more looking cannot help. \
Claim what you have established so far: only cited evidence is shown again. Name documents as shown, or by a \
glob. """
# Only a prompt that shows rows pays for this.
ROWS = """\
Use a query's rows only if it asks what the question asks. Never copy rows out: a claim of kind "rows" is a \
lead-in, after which code lists the columns of the rows that it cites, in that order (Q1.3; Q1 is all, also \
those not shown). As short, Q1.name is all values of that column. Repeat a move to see more of its rows."""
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
    calculation: Omittable[str] = None
    columns: list[str] = []
    disputed: bool = False


class AnswerReply(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    claims: list[OrNone[Statement]] = []
    short: Omittable[str] = None
    status: Omittable[Literal["answered", "partial", "not found"]] = None
    missing: Omittable[str] = None
    question: Omittable[str] = None
    greeting: bool = False


def prompt(
    question: str, sections: Sequence[str], tools: str, mode: Mode, instructions: str, is_follow_up: bool
) -> Prompt:
    """The instructions are the same in every pass, so that a provider can cache them."""
    fixed = [ANSWER, FOLLOW_UP * is_follow_up, tools and f"{MAY_MOVE}{tools}\n", MODES[mode]]
    own = OWN_INSTRUCTIONS + instructions if instructions else ""
    material = "\n\n".join(filter(None, [*sections, f"Question: {question}"]))
    return Prompt("answerer", "".join(fixed) + own, material, (ANY_DOCUMENT,), 2500)
