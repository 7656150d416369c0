"""The sentences that a result's rows rest on."""

from collections.abc import Sequence
from itertools import islice

from hoptrace.domain.documents import Span
from hoptrace.domain.graph import Row
from hoptrace.domain.moves import Result
from hoptrace.text.words import padded, terms
from hoptrace.tools.evidence.evidence import Evidence
from hoptrace.tools.evidence.results import passages_of

MOST_FACT_QUOTES = 500


def quotes_of(result: Result, places: Sequence[int], evidence: Evidence, most: int) -> list[Span]:
    """Up to `most`, unless they are the quotes of a graph's facts."""
    spans = (span for at in places for own in result.row_spans[at : at + 1] for span in own)
    if result.is_traced:
        return list(islice(filter(evidence.source_of, dict.fromkeys(spans)), MOST_FACT_QUOTES + 1))
    if result.heading:
        return list(islice(spans, most))
    rows = [result.rows[at] for at in places][:most]  # they are context, or one path
    return _stating([*(row for hop in result.hops[:-1] for row in hop.rows[:1]), *rows], evidence)


def rows_meant(result: Result, claim: str) -> Sequence[int]:
    """Those that the claim names, else all that answer."""
    said = padded(claim)
    named = [
        at for at, row in enumerate(result.rows) if "target" in row and padded(str(row["target"])) in said
    ]
    return named or range(len(result.rows) if result.answer_type else 0)


def _stating(rows: Sequence[Row], evidence: Evidence) -> list[Span]:
    """For each row with provenance, the sentence that has most of its words."""
    found = []
    for row in rows:
        stated = set(
            terms(" ".join(str(c) for name, c in row.items() if c and not name.endswith("passages")))
        )
        sentences = [
            (len(stated.intersection(terms(source.text_of(span)))), span)
            for source in evidence.load(passages_of(row))
            for span in source.sentences
        ]
        found += [max(sentences, key=lambda scored: scored[0])[1]] if sentences else []
    return found
