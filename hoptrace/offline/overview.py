"""A quoted answer to a broad question: a line for each community."""

from collections.abc import Iterator
from dataclasses import replace

from hoptrace.domain.answers import Claim, Draft, Finding
from hoptrace.offline.quotes import claims_of
from hoptrace.offline.sentence_ranker import SentenceRanker, absent_names
from hoptrace.tools.evidence.evidence import Evidence

RELEVANT = 0.5  # by terms and by meaning; a broad question shares few words with any one sentence
TOPIC_COVERED = 0.4
MOST_QUOTES = 3


def survey(finding: Finding, evidence: Evidence, ranker: SentenceRanker) -> Draft:
    topic = finding.move.text
    sources = [evidence.sources[id] for id in finding.passage_ids if id in evidence.sources]
    if finding.move.intent.is_overview:
        claims = list(_by_community(finding, evidence))
    elif absent := absent_names(finding.move.intent, list(evidence.sources.values())) if sources else []:
        return Draft(missing=f"No passage that was found mentions {absent[0]}.", quoted=True)
    elif sources and ranker.coverage(topic, sources) < TOPIC_COVERED:
        claims = []
    else:
        best = [
            span for score, span in ranker.best_sentences(topic, sources, MOST_QUOTES) if score >= RELEVANT
        ]
        claims = (
            [*claims_of(best, evidence), *_by_community(finding, evidence)] if best or not sources else []
        )
    return Draft(
        tuple(claims), missing=None if claims else "Nothing that was found bears on it.", quoted=True
    )


def _by_community(finding: Finding, evidence: Evidence) -> Iterator[Claim]:
    quoted = set()
    for summary in finding.summaries:
        if summary is finding.summaries[0] and not summary.points and finding.move.intent.is_overview:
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
