"""Cost estimates for questions. Their prompts depend on earlier replies, so averages are used."""

from collections.abc import Sequence

from hoptrace.domain.usage import Usage, total_usage
from hoptrace.evaluation.datasets import Example
from hoptrace.models.chat import Chat
from hoptrace.prompts import grader

# Calls and tokens allowed for one question. The second is above the means in docs/figures.md, reviews apart.
FAST, THOROUGH = (1.0, 2300), (5.8, 10_100)
# Assumed, not measured.
OUTPUT_SHARE = 0.1
VERDICT_TOKENS = 10


def asking_cost(chat: Chat, questions: int, is_fast: bool) -> Usage:
    calls, tokens = (questions * each for each in (FAST if is_fast else THOROUGH))
    written = round(OUTPUT_SHARE * tokens)
    read = round(tokens) - written
    return Usage(round(calls), read, written, cost=chat.price.of(read, written) if chat.price else None)


def plain_rag_cost(chat: Chat, questions: int) -> Usage:
    """Taken to be that of a fast answer, which is also one call on one search's passages."""
    return asking_cost(chat, questions, is_fast=True)


def judging_cost(chat: Chat, examples: Sequence[Example]) -> Usage:
    """An answer is taken to be as long as its question."""
    prompts = (
        grader.grade(e.question, e.answers, e.question, e.earlier) for e in examples if e.can_be_graded
    )
    return total_usage(chat.estimate(prompt, grader.Grade, VERDICT_TOKENS) for prompt in prompts)


def closed_book_cost(chat: Chat, examples: Sequence[Example]) -> Usage:
    prompts = (grader.recall(example.question) for example in examples)
    return total_usage(chat.estimate(prompt, grader.Guess, VERDICT_TOKENS) for prompt in prompts)
