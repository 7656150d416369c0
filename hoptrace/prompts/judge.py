"""The judge's prompt."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.domain.plans import Briefing
from hoptrace.prompts.answerer import listed
from hoptrace.prompts.moves import MOVES, AskedMove
from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, OrNone, Prompt

INSTRUCTIONS = f"""\
You judge whether checked claims fully answer a question, with every link between the question and the \
answer in place, and every list or count complete. {DATA} If they do not, say what is missing, and give up \
to four new moves that could find it, or none if more looking cannot help.
{MOVES}"""


class Judgement(BaseModel):
    sufficient: bool
    missing: str | None = None
    moves: list[OrNone[AskedMove]] = []


def prompt(briefing: Briefing, claims: Sequence[str], short: str | None, workspace: str) -> Prompt:
    sections = [
        workspace,
        listed("Done so far", briefing.tried),
        f"Question: {briefing.question.text}",
        listed("Claims", claims),
        f"Short answer: {(short or '(none)')[:400]}",
    ]
    return Prompt("judge", INSTRUCTIONS, "\n".join(filter(None, sections)), (ANY_DOCUMENT,), 600)
