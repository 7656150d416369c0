"""An answer for a reader that takes only text: a chat client, or another model."""

from hoptrace.domain.answers import Answer, Citation

SOURCES = "\n\nSources:\n"


def with_sources(answer: Answer) -> str:
    lines = [
        _line(number, citation, answer.text) for number, citation in enumerate(answer.citations, start=1)
    ]
    return answer.text + (SOURCES + "\n".join(lines) if lines else "")


def bare_answer(text: str) -> str:
    """What an earlier turn answered, from the text that `with_sources` gave."""
    said = text.split(SOURCES)[0]
    first, _, rest = said.partition("\n")
    return first if rest.startswith("“") and not first.startswith("“") else said


def _line(number: int, citation: Citation, said: str) -> str:
    place = citation.source or citation.document_id
    place += (
        f", page {citation.page}" if citation.page else f", line {citation.line}" if citation.line else ""
    )
    quote = " ".join(citation.quote.split())
    return f"[{number}] {place}" + ("" if quote in said else f": “{quote}”")
