"""Ranks the sentences and table rows of the passages that were found."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hoptrace.domain.documents import Span
from hoptrace.offline.confidence import fitted
from hoptrace.text.words import size, terms
from hoptrace.tools.evidence.evidence import Source
from hoptrace.tools.search.codes import codes_in, has_only_variants
from hoptrace.tools.search.search import Search

MOST_READ = 36
SHORTEST_QUOTE = 110  # characters; a shorter sentence is quoted with the next of its paragraph
_NEEDS_ANTECEDENT = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These)\b")


@dataclass(frozen=True)
class Quote:
    span: Span
    source: Source
    signals: dict[str, float]

    @property
    def score(self) -> float:
        return fitted().quote.odds(self.signals)

    @property
    def text(self) -> str:
        return self.source.text_of(self.span)


@dataclass(frozen=True)
class SentenceRanker:
    search: Search

    def rank(self, question: str, sources: Sequence[Source]) -> list[Quote]:
        """Best first. Shared words choose what the reranker reads, and serve where it cannot read."""
        reranker, coverage = self.search.reranker, self.search.lexicon.coverage(question)
        trust = reranker.legibility(question) if reranker else 0.0
        quotes = [
            Quote(
                span,
                source,
                {
                    "rank": math.log(rank),
                    "words": coverage(source.text_of(span)),
                    "length": math.log(size(source.text_of(span))),
                    "named_file": float("." in source.name and source.name.casefold() in question.casefold()),
                },
            )
            for rank, source in enumerate(sources, start=1)
            for span in _quotable(source)
        ]
        quotes.sort(key=lambda quote: 0.25 * quote.signals["rank"] - quote.signals["words"])
        del quotes[MOST_READ:]
        texts = [f"{quote.source.passage.heading[-150:]}\n{quote.text}" for quote in quotes]
        scores = reranker.scores(question, texts) if reranker and trust else [0.0] * len(quotes)
        for quote, score in zip(quotes, scores, strict=True):
            quote.signals.update(
                reranker=trust * score, unread_words=(1 - trust) * quote.signals["words"], unread=1 - trust
            )
        codes = codes_in(question)
        return sorted(
            quotes, key=lambda q: (-q.signals["named_file"], has_only_variants(q.text, codes), -q.score)
        )


def full_text(source: Source) -> str:
    return f"{source.about}\n{source.passage.heading}\n{source.passage.text}"


def with_antecedent(span: Span, source: Source) -> Span:
    """ "She was born in Porto" proves nothing until a heading, or the sentence before, says who she is."""
    before = [other for other in source.sentences if other.end <= span.start]
    if source.passage.heading or not before or not _NEEDS_ANTECEDENT.match(source.text_of(span)):
        return span
    return with_antecedent(Span(span.document_id, before[-1].start, span.end), source)


def _quotable(source: Source) -> Iterator[Span]:
    """Runs of sentences that can be understood. One that ends in a colon takes what follows it."""
    heading, run = terms(source.passage.heading), None
    for span in source.sentences:
        text = source.text_of(span)
        if not (own := terms(text)) or text.startswith("#") or own == heading[-len(own) :]:
            continue
        if run:
            said, gap = source.text_of(run), source.text_of(Span(span.document_id, run.end, span.start))
            runs_on = (
                size(said) < SHORTEST_QUOTE
                and not re.search(r"\n\s*\n|[^\s]", gap)
                and not text.startswith("|")
            )
            if runs_on or (said.endswith(":") and not gap.strip()):
                run = Span(span.document_id, run.start, span.end)
                continue
            yield run
        run = span
    if run:
        yield run
