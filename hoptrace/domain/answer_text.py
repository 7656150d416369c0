"""An answer for a reader that takes only text: a chat client, or another model."""

from hoptrace.domain.answers import Answer
from hoptrace.domain.citations import Citation
from hoptrace.domain.errors import Notice

SOURCES = "\n\nSources:\n"
RELATED = "\n\nThe nearest passages, which are not an answer:\n"
NEEDS_A_MODEL = Notice(
    "It takes a chat model to settle such a question.", "Name one with --model or HOPTRACE_MODEL."
)


def with_sources(answer: Answer) -> str:
    lines = [
        _line(f"[{number}]", citation, answer.text)
        for number, citation in enumerate(answer.citations, start=1)
    ]
    related = [_line("-", citation, "") for citation in answer.related if answer.abstained]
    return answer.text + "".join(
        title + "\n".join(own) for title, own in ((SOURCES, lines), (RELATED, related)) if own
    )


def bare_answer(text: str) -> str:
    """What an earlier turn answered, from the text that `with_sources` gave."""
    said = text.split(SOURCES)[0].split(RELATED)[0]
    first, _, rest = said.partition("\n")
    return first if rest.startswith("“") and not first.startswith("“") else said


def _line(mark: str, citation: Citation, said: str) -> str:
    place = citation.source or citation.document_id
    place += (
        f", page {citation.page}" if citation.page else f", line {citation.line}" if citation.line else ""
    )
    quote = " ".join(citation.quote.split())
    return f"{mark} {place}" + ("" if quote in said else f": “{quote}”")
