"""A quoted answer to a broad question: a line for each community, or for each document that is compared."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hoptrace.domain.answers import Claim, Draft, Finding
from hoptrace.offline.quotes import claims_of
from hoptrace.offline.sentence_ranker import Reading, absent_names
from hoptrace.text.breadth import is_about_everything, topic_of
from hoptrace.tools.evidence.gather import Evidence, Source

RELEVANT = 0.5  # by terms and by meaning; a broad question shares few words with any one sentence
TOPIC_COVERED = 0.4
MOST_QUOTES = 3


def survey(finding: Finding, evidence: Evidence, reading: Reading) -> Draft:
    topic = finding.topic or topic_of(finding.part.text)
    sources = [evidence.sources[id] for id in finding.passage_ids if id in evidence.sources]
    if is_about_everything(finding.part.text):
        claims = list(_by_community(finding, evidence))
    elif absent := absent_names(topic, list(evidence.sources.values())) if sources else []:
        return Draft(missing=f"No passage that was found mentions {absent[0]}.", quoted=True)
    elif sources and reading.coverage(topic, sources) < TOPIC_COVERED:
        claims = []
    elif finding.compared:
        claims = list(_by_document(topic, finding.compared, sources, evidence, reading))
    else:
        best = [
            span for score, span in reading.best_sentences(topic, sources, MOST_QUOTES) if score >= RELEVANT
        ]
        claims = (
            [*claims_of(best, evidence), *_by_community(finding, evidence)] if best or not sources else []
        )
    return Draft(
        tuple(claims), missing=None if claims else "Nothing that was found bears on it.", quoted=True
    )


def _by_document(
    topic: str, documents: Sequence[str], sources: Sequence[Source], evidence: Evidence, reading: Reading
) -> Iterator[Claim]:
    for document in documents:
        own = [source for source in sources if source.passage.document_id == document]
        best = reading.best_sentences(topic, own, 1 if documents[1:] else MOST_QUOTES)
        for claim in claims_of((span for score, span in best if score >= RELEVANT), evidence):
            yield replace(claim, lead=own[0].about) if documents[1:] else claim


def _by_community(finding: Finding, evidence: Evidence) -> Iterator[Claim]:
    quoted = set()
    for summary in finding.summaries:
        if summary is finding.summaries[0] and not summary.points and is_about_everything(finding.part.text):
            yield Claim(summary.text)
        lead = f"{summary.name} ({', '.join(summary.themes[:4])})" if summary.themes else summary.name
        points = [point for point in summary.points if point.text not in quoted]
        for point in points[:1]:
            quoted.add(point.text)
            if point.span:
                yield from (replace(claim, lead=lead) for claim in claims_of([point.span], evidence))
            else:
                stating = (
                    at
                    for at, result in enumerate(evidence.results)
                    if point.fact_id in result.hops[-1].parameters.get("facts", ())
                )
                yield Claim("; ".join(other.text for other in points), results=tuple(stating), lead=lead)
