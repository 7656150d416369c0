"""What makes a question, and its options, acceptable."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import get_args

from hoptrace.domain.answers import Effort, Mode, Scope
from hoptrace.domain.errors import UsageError

LONGEST_QUESTION = 4000
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")


def is_text(given: str) -> bool:
    return not _NOT_TEXT.search(given)


def check_question(
    question: str,
    mode: str | None = None,
    effort: str | None = None,
    as_of: str | date | None = None,
    scope: str | None = None,
) -> dict[str, str | None]:
    """Returns the options, with their defaults."""
    if not question.strip():
        raise UsageError("The question is empty.")
    if len(question) > LONGEST_QUESTION:
        raise UsageError(
            f"The question has {len(question):,} characters, and the limit is {LONGEST_QUESTION:,}."
        )
    if not is_text(question):
        raise UsageError("The question is not valid text. Check the encoding that it was sent in.")
    for name, value, allowed in (
        ("mode", mode, get_args(Mode)),
        ("effort", effort, get_args(Effort)),
        ("scope", scope, get_args(Scope)),
    ):
        if value and value not in allowed:
            raise UsageError(f"The {name} must be one of {', '.join(allowed)}, not {value!r}.")
    return {
        "mode": mode or "reject",
        "effort": effort or "auto",
        "scope": scope or "auto",
        "as_of": day_of(as_of),
    }


def check_history(history: Iterable[tuple[str, str]], thread: str | None) -> list[tuple[str, str]]:
    """The earlier turns are on a thread, or are given."""
    if not is_text(str(thread)):
        raise UsageError("The thread's name is not valid text. Check the encoding that it was sent in.")
    turns = list(history)
    if turns and thread is not None:
        raise UsageError("Give a thread or a history, not both: a thread holds its own.")
    for turn in turns:
        match turn:
            case ("user" | "assistant" | "system", str()):
                continue
        raise UsageError("history takes pairs of a role (user, assistant or system) and a text.")
    return turns


def joined_instructions(given: Iterable[object]) -> str:
    parts = [part for part in given if part]
    text = "\n".join(dict.fromkeys(str(part).strip() for part in parts)).strip()
    if not all(isinstance(part, str) for part in parts) or not is_text(text):
        raise UsageError("The instructions are not valid text.")
    return text


def day_of(as_of: str | date | None) -> str | None:
    return last_day_of(as_of.isoformat()[:10] if isinstance(as_of, date) else str(as_of)) if as_of else None


def last_day_of(period: str) -> str:
    """As of a year or a month means at its end."""
    if written := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", period):
        year, month = int(written[1]), int(written[2] or 12)
        with suppress(ValueError):
            return date(year, month, int(written[3] or calendar.monthrange(year, month)[1])).isoformat()
    raise UsageError(f"{period!r} is not a date. Write it as 2024, 2024-06 or 2024-06-30.")
