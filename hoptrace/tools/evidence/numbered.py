"""Passages with their sentences numbered from 1, for a model that reads one document and cites by number."""

from collections.abc import Sequence

from hoptrace.domain.documents import Span
from hoptrace.tools.evidence.evidence import Source


def numbered(sources: Sequence[Source]) -> tuple[str, list[Span]]:
    lines: list[str] = []
    spans: list[Span] = []
    place = ""
    for source in sorted(sources, key=lambda source: source.passage.start):
        if source.place not in ("", place):
            lines.append(place := source.place)
        for span in source.sentences:
            spans.append(span)
            lines.append(f"{len(spans)}: {source.shown(span)}")
    return "\n".join(lines), spans
