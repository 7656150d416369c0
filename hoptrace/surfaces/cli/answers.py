"""An answer, for a person at a terminal."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text

from hoptrace.domain.answers import Answer, Citation, Hop
from hoptrace.domain.reports import OnProgress
from hoptrace.surfaces.cli.output import console, count, say, short_path
from hoptrace.surfaces.cli.plain import inert
from hoptrace.surfaces.inline_cypher import with_values

_CODE = re.compile(r"^(```|~~~).*?\n(?=\[\d+\])", re.DOTALL | re.MULTILINE)


def _place_of(citation: Citation) -> str:
    where = short_path(citation.source or citation.document_id)
    where += f", page {citation.page}" if citation.page else f":{citation.line}" if citation.line else ""
    is_whole_file = citation.source in ("", citation.document_id)
    return where if is_whole_file else f"{where} ({citation.title or citation.document_id})"


def print_answer(answer: Answer, with_queries: bool = False) -> None:
    lines = _CODE.sub("“”", answer.text.removeprefix(f"{answer.short}\n")).splitlines()
    # An answer that is only quotes is printed once, as its sources.
    quotes_only = bool(answer.citations) and all(line.startswith("“") for line in lines)
    if not quotes_only or answer.short:
        say(
            answer.short if quotes_only and answer.short else answer.text,
            "yellow" if answer.abstained else "bold",
        )
    if answer.citations:
        say("\nSources" if answer.short or not quotes_only else "The sources say", "cyan")
    for number, citation in enumerate(answer.citations, start=1):
        if quotes_only or " ".join(citation.quote.split()) not in answer.text:
            _print_citation(number, citation)
        else:
            say(f"  [{number}] {_place_of(citation)}", "dim")
    if answer.witness:
        say("\nHops", "cyan")
    for number, hop in enumerate(answer.witness, start=1):
        _print_hop(number, hop, with_queries)
    if (usage := answer.usage).calls:
        say(
            f"\n{count(usage.calls, 'call')}, {count(usage.input_tokens + usage.output_tokens, 'token')}",
            "dim",
        )


def _print_citation(number: int, citation: Citation) -> None:
    is_code = citation.quote.startswith(("```", "~~~"))
    quote = citation.quote.replace("\n", "\n      ") if is_code else f"“{' '.join(citation.quote.split())}”"
    say(f"  [{number}] {quote}")
    say(f"      {_place_of(citation)}", "dim")


def _print_hop(number: int, hop: Hop, with_query: bool) -> None:
    repaired = f", after {count(len(hop.repairs), 'repair')}" if hop.repairs else ""
    say(
        f"  {number}. {hop.description}"
        f" ({'over ' if hop.capped else ''}{count(len(hop.rows), 'row')}{repaired})"
    )
    if with_query:
        for line in with_values(hop.cypher, hop.parameters).splitlines():
            say(f"     {line}", "dim")


@contextmanager
def steps_shown() -> Iterator[OnProgress | None]:
    """Each agent's step as it happens, on one line of a terminal."""
    errors = console(stderr=True)
    if not errors.is_terminal:
        yield None
        return
    with errors.status("reading the question") as status:
        yield lambda event: status.update(
            Text(inert(f"{event.step.replace('_', ' ')}  {event.detail}"[:100]), "dim")
        )
