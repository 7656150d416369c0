"""Finds entities by what they are called, and the sentences that state facts."""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz import fuzz, process, utils

from hoptrace.domain.documents import Span
from hoptrace.domain.errors import UsageError
from hoptrace.domain.facts import Entity, NamedFact
from hoptrace.ingest.text_file import clean
from hoptrace.stores.ledger import Ledger
from hoptrace.text.words import terms
from hoptrace.tools.evidence.quotes import citations_by_span
from hoptrace.tools.resolution.keys import name_key


def entities_called(ledger: Ledger, name: str) -> list[Entity]:
    """At least one. `name` may be an id."""
    name = clean(name).strip()
    if found := ledger.entities.called(name, name_key(name, "")):
        return found
    near = process.extract(
        name[:200], ledger.entities.names(), scorer=fuzz.WRatio, processor=utils.default_process, limit=3
    )
    nearest = f" The nearest names: {'; '.join(other for other, *_ in near)}." if near else ""
    raise UsageError(f"No entity is called {name[:200]}.{nearest}")


def quotes_of_facts(
    ledger: Ledger, facts: Sequence[NamedFact], with_ends: bool = True
) -> dict[str, list[Span]]:
    """By fact: the first sentence that states it and, `with_ends`, the one that says it has ended."""
    stated, found = ledger.named_facts.statements(fact.id for fact in facts), {}
    for fact in facts:
        if own := stated.get(fact.id):
            ends = [span for span, _, is_end in own[1:] if is_end and with_ends]
            found[fact.id] = [own[0][0], *ends[-1:]]
        else:  # an imported fact names only its document
            words = set(terms(f"{fact.subject} {fact.relation} {fact.object}"))
            sentences = ledger.named_facts.sentences_of_triple(fact.id)
            best = max(sentences, key=lambda own: len(words.intersection(terms(own[1]))), default=None)
            found[fact.id] = [best[0]] if best else []
    return found


def facts_about(ledger: Ledger, name: str) -> list[NamedFact]:
    with ledger.read():
        ids = [entity.id for entity in entities_called(ledger, name)]
        facts = list(
            {f.id: f for forward in (True, False) for f in ledger.named_facts.at(ids, forward)}.values()
        )
        quotes = quotes_of_facts(ledger, facts)
        cited = citations_by_span(ledger, (span for own in quotes.values() for span in own))
    return [
        replace(fact, citations=[cited[span] for span in quotes[fact.id] if span in cited]) for fact in facts
    ]


def outside_schema(facts: Sequence[NamedFact]) -> str:
    names = sorted({fact.relation for fact in facts if fact.outside_schema})
    return (
        f"Facts of {', '.join(names)} are outside the schema, so other documents may word them otherwise."
        * bool(names)
    )
