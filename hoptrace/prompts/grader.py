"""The prompts of evaluation: grading an answer, and asking a model with no corpus."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

GRADE = """\
You grade an answer against reference answers. It is correct if it gives the same thing as a reference, \
in any words, and commits to it. An answer that declines, hedges between options, or gives something \
else is wrong."""

RECALL = "Answer from what you know, in a few words. If you do not know, give your best guess."


class Grade(BaseModel):
    correct: bool


class Guess(BaseModel):
    answer: str


def grade(question: str, references: Sequence[str], answer: str) -> Prompt:
    material = f"Question: {question}\nReferences: {' | '.join(references[:30])}\nAnswer: {answer[:3000]}"
    return Prompt("grader", GRADE, material, (ANY_DOCUMENT,), 50)


def recall(question: str) -> Prompt:
    return Prompt("closed_book", RECALL, question, (ANY_DOCUMENT,), 80)
