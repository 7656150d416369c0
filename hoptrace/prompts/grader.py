"""The prompts of evaluation: grading an answer, and asking a model with no corpus."""

from collections.abc import Sequence

from pydantic import BaseModel

from hoptrace.prompts.prompt import ANY_DOCUMENT, Prompt

GRADE = """\
You grade an answer against reference answers. It is correct if it gives the same thing as a reference, \
in any words, and commits to it. An answer that declines, hedges between options, or gives something \
else is wrong."""

GRADE_UNANSWERABLE = """\
You grade an answer to a question that the documents do not answer. It is correct if it says that the \
documents do not hold the answer, or that it does not know, even if it adds what they do hold. An answer \
that gives or guesses what was asked is wrong."""

RECALL = "Answer from what you know, in a few words. If you do not know, give your best guess."


class Grade(BaseModel):
    correct: bool


class Guess(BaseModel):
    answer: str


def grade(question: str, references: Sequence[str], answer: str, earlier: Sequence[str] = ()) -> Prompt:
    """With no references, the question is one that the documents do not answer."""
    turns = "".join(f"Earlier question: {text}\n" for text in earlier)
    known = f"References: {' | '.join(references[:30])}\n" if references else ""
    material = f"{turns}Question: {question}\n{known}Answer: {answer[:3000]}"
    return Prompt("grader", GRADE if references else GRADE_UNANSWERABLE, material, (ANY_DOCUMENT,), 50)


def recall(question: str) -> Prompt:
    return Prompt("closed_book", RECALL, question, (ANY_DOCUMENT,), 80)
