"""The prompt that summarises one part of a document that is too long to read whole."""

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, DATA, OrNone, Prompt

INSTRUCTIONS = f"""\
You summarise one part of a long document, for someone who will not read it. {DATA} Give up to \
{{most}} points, in its order: each a sentence that keeps the names and figures, with the numbers of \
up to three sentences that say it. Give only points that bear on the purpose, if there are any."""


class Point(BaseModel):
    text: str
    sentences: list[int]


class PartReply(BaseModel):
    points: list[OrNone[Point]]


def prompt(purpose: str, part: str, most: int) -> Prompt:
    material = f"{part}\n\nPurpose: {purpose}"
    return Prompt(
        "sweeper", INSTRUCTIONS.replace("{most}", str(most)), material, (ANY_DOCUMENT,), 100 * most + 100
    )
