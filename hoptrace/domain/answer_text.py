"""An answer for a reader that takes only text: a chat client, or another model."""

import re

from hoptrace.domain.answers import Answer
from hoptrace.domain.citations import Citation
from hoptrace.domain.errors import Notice

LONGEST_FILTER = 400  # characters that are shown; one may list thousands of ids
SOURCES = "\n\nSources:\n"
RELATED = "\n\nThe nearest passages, which are not an answer:\n"
CONDITIONS = "\n\nHow it was found:\n"
UNMARKED = "These are the closest quotes. They may not hold the answer."
NEEDS_A_MODEL = Notice(
    "It takes a chat model to settle such a question.", "Name one with --model or HOPTRACE_MODEL."
)


def with_sources(answer: Answer) -> str:
    lines = [
        _line(f"[{number}]", citation, answer.text)
        for number, citation in enumerate(answer.citations, start=1)
    ]
    related = [_line("-", citation, "") for citation in answer.related if answer.abstained]
    conditions = [
        f"- Only from: {answer.filter[:LONGEST_FILTER]}{'…' * (len(answer.filter) > LONGEST_FILTER)}"
    ] * bool(answer.filter)
    conditions += [f"- {hop.description}" for hop in answer.witness if "expression" in hop.parameters]
    parts = (SOURCES, lines), (RELATED, related), (CONDITIONS, conditions)
    return answer.text + "".join(title + "\n".join(own) for title, own in parts if own)


def bare_answer(text: str) -> str:
    """What an earlier turn answered, from the text that `with_sources` gave: of quotes, the marked words."""
    said = text.split(SOURCES)[0].split(RELATED)[0].split(CONDITIONS)[0]
    return marked[1] if said.startswith("“") and (marked := re.search(r"\*\*(.+?)\*\*", said)) else said


def _line(mark: str, citation: Citation, said: str) -> str:
    place = citation.source or citation.document_id
    place += (
        f", {citation.page_name()}" if citation.page else f", line {citation.line}" if citation.line else ""
    )
    quote = " ".join(citation.quote.split())
    return f"{mark} {place}" + ("" if quote in said.replace("**", "") else f": “{quote}”")
