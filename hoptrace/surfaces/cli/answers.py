"""An answer, for a person at a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text

from hoptrace.domain.answers import Answer, Hop
from hoptrace.domain.citations import Citation
from hoptrace.domain.reports import OnProgress
from hoptrace.surfaces.cli.output import console, count, say, short_path
from hoptrace.surfaces.cli.plain import inert
from hoptrace.surfaces.inline_cypher import with_values

RELATED_SHOWN = 4


def _place_of(citation: Citation) -> str:
    where = short_path(citation.source or citation.document_id)
    where += f", {citation.page_name()}" if citation.page else f":{citation.line}" if citation.line else ""
    record = "" if citation.source in ("", citation.document_id) else citation.title or citation.document_id
    about = ", ".join(
        dict.fromkeys(filter(None, (record, citation.heading.rpartition(" > ")[2], citation.date)))
    )
    return f"{where} ({about})" if about else where


def print_answer(answer: Answer, with_queries: bool = False) -> None:
    body, _, notes = answer.text.partition("\n\n")
    # An answer that is only quotes is printed once, as its sources.
    quotes_only = bool(answer.citations) and all(line.startswith("“") for line in body.splitlines())
    if not quotes_only:
        say(answer.text, "yellow" if answer.abstained else "bold")
    if answer.citations:
        say("The closest quotes" if quotes_only else "\nSources", "cyan")
    for number, citation in enumerate(answer.citations, start=1):
        if quotes_only or " ".join(citation.quote.split()) not in answer.text:
            _print_citation(f"[{number}]", citation)
        else:
            say(f"  [{number}] {_place_of(citation)}", "dim")
    if quotes_only and notes:
        say(f"\n{notes}", "yellow")
    if answer.related and not answer.short:
        say("\nAlso near" if answer.citations else "\nThe nearest passages, which are not an answer", "cyan")
        for citation in answer.related[:RELATED_SHOWN]:
            _print_citation(" - ", citation)
    if answer.witness:
        say("\nHops", "cyan")
    for number, hop in enumerate(answer.witness, start=1):
        _print_hop(number, hop, with_queries)
    if (usage := answer.usage).calls:
        say(
            f"\n{count(usage.calls, 'call')}, {count(usage.input_tokens + usage.output_tokens, 'token')}",
            "dim",
        )


def _print_citation(mark: str, citation: Citation) -> None:
    quote = citation.quote
    if citation.marked:
        start, end = citation.marked
        quote = f"{quote[:start]}**{quote[start:end]}**{quote[end:]}"
    is_code = "```" in quote or "~~~" in quote
    quote = quote.replace("\n", "\n      ") if is_code else f"“{' '.join(quote.split())}”"
    say(f"  {mark} {quote}")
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
            Text(inert(f"{event.step.replace('_', ' ')}  {' '.join(event.detail.split())}"[:100]), "dim")
        )
