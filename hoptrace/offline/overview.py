"""A quoted overview: what the documents are, and then their topics."""

from collections import Counter
from collections.abc import Iterator

from hoptrace.domain.documents import Span
from hoptrace.domain.drafts import CitedRows, Claim, Draft
from hoptrace.domain.moves import Observation
from hoptrace.ingest.formats.front_matter import front_matter
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.evidence import Evidence, Source

OPENING = 240  # characters
TOPICS = 6
MOST_DOCUMENTS = 8


def overview(seen: Observation, evidence: Evidence, ledger: Ledger) -> Draft:
    sources = evidence.load(seen.ranked)
    firsts = ledger.passages.first_of(source.passage.document_id for source in sources)
    openings = [source for source in sources if source.passage.id in firsts][:MOST_DOCUMENTS]
    claims = [Claim(summary.text) for summary in seen.summaries[:1] if not summary.points]
    described = [_described(source, ledger) for source in openings if source.sentences]
    claims += [claim for pair in described for claim in pair]
    # Where each document is listed with its headings, communities would add only their commonest words.
    if (
        len(described) < len(ledger.documents.names())
        or not described
        or not all(pair[1:] for pair in described)
    ):
        claims += _by_community(seen, evidence)
    return Draft(
        tuple(claims), missing=None if claims else "There is nothing to give an overview of.", quoted=True
    )


def _described(source: Source, ledger: Ledger) -> list[Claim]:
    """Its opening words, and the headings that have the most text under them."""
    document = source.passage.document_id
    passages = ledger.passages.by_number(ledger.passages.numbers_in([document])).values()
    paths = Counter(
        passage.heading
        for passage in passages
        if not ledger.tables.has_row_at(Span(document, passage.start, passage.end))
    )
    headings: Counter[str] = Counter()
    for path, count in paths.items():
        headings[path.rpartition(" > ")[2][:80]] += count
    topics = [heading for heading, _ in headings.most_common(TOPICS) if heading]
    item = next(iter(ledger.documents.listings([document])), None)
    # Where it says what it is, its first words are a form's or a cover's.
    said = "; ".join(filter(None, (item.kind, item.owner, item.period))) if item and item.owner else ""
    return [
        Claim(f"{source.name}: {said}") if said else _opening(source),
        *([Claim(f"Its topics: {'; '.join(topics)}")] if topics[1:] else []),
    ]


def _opening(source: Source) -> Claim:
    """Its first words after any front matter and heading, or else its name."""
    body = source.passage.start + front_matter(source.passage.text)[1]
    said = [s for s in source.sentences if s.start >= body and not source.text_of(s).startswith("#")]
    if not said:
        return Claim(f"{source.name} (dated {source.date})" if source.date else source.name)
    end = max([said[0].end, *(span.end for span in said if span.end - said[0].start <= OPENING)])
    opening = Span(source.passage.document_id, said[0].start, end)
    return Claim(source.text_of(opening), (opening,))


def _by_community(seen: Observation, evidence: Evidence) -> Iterator[Claim]:
    quoted = set()
    for summary in seen.summaries:
        lead = f"{summary.name} ({', '.join(summary.themes[:4])})" if summary.themes else summary.name
        points = [point for point in summary.points if point.text not in quoted]
        for point in points[:1]:
            quoted.add(point.text)
            if point.span is None:
                stating = (
                    CitedRows(result.key)
                    for result in seen.results
                    if point.fact_id in result.hops[-1].parameters.get("facts", ())
                )
                yield Claim("; ".join(other.text for other in points), results=tuple(stating), lead=lead)
            elif source := evidence.source_of(point.span):
                yield Claim(source.text_of(point.span), (point.span,), lead=lead)
