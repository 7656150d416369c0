"""Some of a document, with its sentences numbered for the extractor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from hoptrace.domain.columns import Ranges, Window
from hoptrace.domain.documents import Passage, Span
from hoptrace.domain.hashing import content_id
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.evidence.evidence import Evidence, Source

LONGEST_NAME = 100


class Reader:
    """Of one document. It is empty if that is gone."""

    def __init__(self, ledger: Ledger, document_id: str) -> None:
        self.id, self._ledger, self._evidence = document_id, ledger, Evidence(ledger)
        with ledger.read():
            self.text = ledger.documents.text(document_id) or ""
            self.numbered = dict(
                sorted(ledger.passages.by_number(ledger.passages.numbers_in([document_id])).items())
            )
            self.name = " ".join(ledger.documents.names().get(document_id, "").split())[:LONGEST_NAME]
        self.passages = sorted(self.numbered.values(), key=lambda passage: passage.start)

    @cached_property
    def text_key(self) -> str:
        return content_id(self.text)

    def sources(self, passages: Sequence[Passage]) -> list[Source]:
        """Without their pages, which code knows."""
        found = self._evidence.load(passage.id for passage in passages)
        return [replace(source, passage=replace(source.passage, page=None)) for source in found]

    def around(self, spans: Sequence[Span], passages: int = 0) -> Ranges:
        """The passages that hold them, and so many on each side."""
        held = [at for at, p in enumerate(self.passages) if any(p.start <= s.start < p.end for s in spans)]
        near = {n for at in held for n in range(max(0, at - passages), at + passages + 1)}
        return tuple((p.start, p.end) for at, p in enumerate(self.passages) if at in near)

    def window(self, ranges: Ranges, extent: str) -> Window:
        passages = [p for p in self.passages if any(start < p.end and p.start < end for start, end in ranges)]
        lines, spans, quotes, place = [f"{self.name}; {extent}"], [], [], ""
        for source in self.sources(passages):
            for span in source.sentences:
                if shown := " ".join(self._shown(source, span, ranges)):
                    if source.place not in ("", place):
                        lines.append(place := source.place)
                    spans.append(span)
                    quotes.append(f"{source.passage.heading}\n{source.text_of(span)}")
                    lines.append(f"{len(spans)}: {shown}")
        return Window(self.id, "\n".join(lines), tuple(spans), tuple(quotes))

    def _shown(self, source: Source, span: Span, ranges: Ranges) -> Iterator[str]:
        """A range may hold only a piece of a long sentence."""
        own = sorted(
            (max(start, span.start), min(end, span.end))
            for start, end in ranges
            if start < span.end and span.start < end
        )
        if (span.start, span.end) in own:
            yield source.shown(span)
            return
        done = span.start
        for start, end in own:
            if end > done:
                yield from ["…"] * (start > done)
                yield " ".join(self.text[max(start, done) : end].split())
                done = end
        yield from ["…"] * (span.start < done < span.end)
