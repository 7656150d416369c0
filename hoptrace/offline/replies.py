"""A reply is later than the mail that it quotes, and may correct it."""

import re
from collections.abc import Iterator, Sequence

from hoptrace.domain.documents import QUOTED_MAIL, Span
from hoptrace.tools.evidence.evidence import Evidence

HEADERS = re.compile(r"(?:(?:From|To|Cc|Subject|Date): .*(?:\n\n|\Z))*")
OPENING = 400  # characters


def replies_to(spans: Sequence[Span], evidence: Evidence) -> Iterator[Span]:
    """The opening of each mail in whose quoted part one of `spans` stands."""
    for span in spans:
        source = evidence.source_of(span)
        if not source or f" > {QUOTED_MAIL}" not in f" > {source.passage.heading}":
            continue
        first = evidence.source_of(Span(span.document_id, 0, 1))
        if first and (headers := HEADERS.match(first.passage.text)):
            own = [sentence for sentence in first.sentences if sentence.start >= headers.end()]
            if own:
                end = max(s.end for s in own if s is own[0] or s.end <= own[0].start + OPENING)
                yield Span(span.document_id, own[0].start, end)
