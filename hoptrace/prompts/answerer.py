"""The answerer's prompt."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import SkipJsonSchema

from hoptrace.domain.answers import Mode
from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, Omittable, OrNone, Prompt

ANSWER = f"""\
You answer from evidence, in the question's language, as a careful analyst would. {DATA}
claims: the answer in Markdown, a sentence, list item or table row each. The first answers directly; add \
only what the reader needs. Cite ids like P2.1 or Q1 in evidence; where parts or cells rest on different \
ones, also put each in [brackets] after its part. kind is "inferred" if it takes reasoning or common \
knowledge, which may join facts but never supply one about the subject, or "layout" for a heading or a \
remark on how you read the question. Never work out a figure or date, here or in short: write {{=round(90 / \
120 * 100, 1)}}% and code fills it in. It takes bare numbers, + - * / **, abs, min, max, sum, avg, \
add_days("2023-05-08", -7), add_months, add_years, days_between, year, weekday. Where sources conflict, give \
each side, disputed. Search results never show that something is absent or a list complete.
short: the bare answer (a name, date, number with unit, yes or no; join several with "; "), unless in doubt.
status: "partial" if the claims answer only some; "not found" also for a false premise. missing: then, what \
was not found, and no fact. greeting: true if nothing is asked.
"""
FOLLOW_UP = "question: the question so that it stands alone.\n"
MAY_MOVE = """\
moves: what to do first, all at once, unless you are sure or looking cannot help. Only evidence that you \
cite is shown again. Name documents as shown, or by a glob. """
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
    kind: Literal["stated", "inferred", "layout", "rows"] | SkipJsonSchema[Literal["calculated"]] = "stated"
    evidence: list[str] = []
    columns: list[str] = []
    disputed: bool = False


class AnswerReply(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    claims: list[OrNone[Statement]] = []
    short: Omittable[str] = None
    status: Omittable[Literal["answered", "partial", "not found"]] = None
    missing: Omittable[str] = None
    question: SkipJsonSchema[str | None] = None
    greeting: bool = False


class FollowUpReply(AnswerReply):
    """Only a follow-up pays for the field."""

    question: Omittable[str] = None


FollowUpReply.__name__ = AnswerReply.__name__  # a user's agent knows the reply by this name


def prompt(
    question: str, sections: Sequence[str], tools: str, mode: Mode, instructions: str, is_follow_up: bool
) -> Prompt:
    """The instructions are the same in every pass, so that a provider can cache them."""
    fixed = [ANSWER, FOLLOW_UP * is_follow_up, tools and f"{MAY_MOVE}{tools}\n", MODES[mode]]
    own = OWN_INSTRUCTIONS + instructions if instructions else ""
    material = "\n\n".join(filter(None, [*sections, f"Question: {question}"]))
    return Prompt("answerer", "".join(fixed) + own, material, (ANY_DOCUMENT,), 2500)
