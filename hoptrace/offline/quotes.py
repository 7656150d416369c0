"""Which sentences to quote."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hoptrace.domain.answers import Claim, Finding
from hoptrace.domain.documents import Span
from hoptrace.offline.sentence_ranker import Picked, SentenceRanker
from hoptrace.text.names import find_names, name_key
from hoptrace.text.words import padded
from hoptrace.tools.evidence.evidence import Evidence, Source

# Scores, by terms and by meaning, that the best quote must reach.
RELEVANT, CLEARLY_RELEVANT = 0.8, 1.15
MOST_QUOTES = 3
MOST_LIST_ITEMS = 6


@dataclass(frozen=True)
class Quotes:
    ranker: SentenceRanker
    evidence: Evidence

    def most_relevant(self, question: str, sources: Sequence[Source], strictly: bool) -> list[Span]:
        """Passage by passage, in the order of the text. Empty where even the best is not relevant."""
        best = self.ranker.best_sentences(question, sources, MOST_QUOTES)
        if not best or best[0][0] < (CLEARLY_RELEVANT if strictly else RELEVANT):
            return []
        spans = [span for score, span in best if score >= best[0][0] - 0.25]
        holders = {source.passage.id: source for span in spans for source in sources if source.holds(span)}
        # The sentence that names the subject is often not the one that answers.
        spans += self.ranker.completing(question, spans, list(holders.values()))
        return [
            part
            for source in holders.values()
            for span in source.sentences
            if span in spans
            for part in _with_what_follows(span, source)
        ]

    def defining(self, term: str, sources: Sequence[Source]) -> list[Span]:
        """The opening sentences of a section that has the term as its heading."""
        for source in sources:
            if name_key(term) in map(name_key, source.passage.heading.split(" > ")):
                prose = [
                    s
                    for s in source.sentences
                    if re.match(r"[^#`~|*-].{20,}[.:]$", source.text_of(s), re.DOTALL)
                ]
                if prose:
                    return prose[:2]
        return []

    def along(self, finding: Finding, chain: Sequence[Source]) -> Iterator[Span]:
        """From each passage that adds to the chain: the sentence that leads on, else the one most
        like the question."""
        question, coverage = finding.move.text, self.ranker.coverage
        needed = [
            s
            for n, s in enumerate(chain)
            if coverage(question, chain[: n + 1]) > coverage(question, chain[:n])
        ]
        steps = finding.chain.steps if finding.chain else ()
        ids = {source.passage.id for source in needed}
        for source in needed:
            names = [
                s.name for s in steps if s.source == source.passage.id and s.passage_id in ids and s.name
            ]
            onward = [span for name in names for span in _naming(name, source)[:1]]
            yield from onward or self.ranker.best_sentence(question, source)

    def leading_to(self, picked: Picked, finding: Finding) -> Iterator[Span]:
        """The answer's sentence, after those that tie its passage to the question."""
        question, coverage = finding.move.text, self.ranker.coverage
        holder = next(source for source in picked.sources if source.holds(picked.span))
        steps = finding.chain.steps if finding.chain else ()
        links = {(step.source, step.passage_id): step.name for step in steps if step.name}
        for source in picked.sources:
            if coverage(question, [source, holder]) > coverage(question, [holder]) + 0.05:
                onward = links.get((source.passage.id, holder.passage.id))
                naming = _naming(onward, source)[:1] if onward else []
                yield from naming or self.ranker.best_sentence(question, source)
        # "She was born in Porto" proves nothing until a quote says who she is.
        own = padded(f"{holder.passage.heading} {holder.text_of(picked.span)}")
        for name in find_names(question):
            if f" {name.key} " not in own:
                before = [span for span in _naming(name.key, holder) if span.start < picked.span.start]
                yield from before[-1:]
        yield from _with_what_follows(picked.span, holder)


def claims_of(spans: Iterable[Span], evidence: Evidence) -> tuple[Claim, ...]:
    found = ((span, evidence.source_of(span)) for span in dict.fromkeys(spans))
    return tuple(Claim(_tidied(source.text_of(span)), (span,)) for span, source in found if source)


def _tidied(quote: str) -> str:
    return quote if quote.startswith(("```", "~~~")) else " ".join(quote.split())


def _naming(key: str, source: Source) -> list[Span]:
    texts = ((span, source.text_of(span)) for span in source.sentences)
    return [span for span, text in texts if f" {key} " in padded(text) and not text.startswith("#")]


def _with_what_follows(span: Span, source: Source) -> Iterator[Span]:
    """A sentence that ends in a colon is nothing without the code or the list that follows it."""
    yield span
    following = [other for other in source.sentences if other.start >= span.end]
    texts = [source.text_of(other) for other in following]
    if texts and (source.text_of(span).endswith(":") or texts[0].startswith(("```", "~~~"))):
        items = next((n for n, text in enumerate(texts) if not text.startswith(("- ", "* "))), len(texts))
        yield from following[: max(1, min(items, MOST_LIST_ITEMS))]
