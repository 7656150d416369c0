"""Writes an answer as a message, and reads a thread's messages back as turns."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage

from hoptrace.domain.answer_text import bare_answer, with_sources
from hoptrace.domain.answers import Answer
from hoptrace.domain.filters import Filter
from hoptrace.domain.hashing import content_id
from hoptrace.domain.plans import Turn

TURNS_REMEMBERED = 4
GREETING = "Hello. Ask a question about the indexed material, and I will answer it with my sources."


def reply_message(answer: Answer, removals: int, filter: str) -> AIMessage:
    """With what a later question needs to know of it."""
    known = {"question": answer.question, "short": answer.short, "removals": removals, "filter": _key(filter)}
    return AIMessage(with_sources(answer), response_metadata=known)


def earlier_turns(messages: Sequence[AnyMessage], removals: int, filter: Filter | None) -> list[Turn]:
    """Leaves out turns from before a removal or outside the filter, which could bring that text back."""
    turns, asked, asked_of = [], "", _key(str(filter))
    for message in messages:
        if message.type == "human":
            asked = message.text
        elif message.type == "ai" and asked and message.text != GREETING:
            known = message.response_metadata
            is_within = filter is None or "removals" not in known or _key(known.get("filter", "")) == asked_of
            if known.get("removals", removals) == removals and is_within:
                said = bare_answer(message.text)
                turns.append(Turn(known.get("question") or asked, known.get("short") or said, said))
    return turns[-TURNS_REMEMBERED:]


def _key(filter: str) -> str:
    """A filter may list thousands of ids, and every checkpoint copies every message."""
    return filter if len(filter) <= 200 else content_id(filter)
