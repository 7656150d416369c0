"""Answers "A or B?" and "Are both ...?" where passages say it in the question's words.

That a text does not say a thing is no proof against it, so the answer is never "no".
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.domain.answers import Draft
from hoptrace.domain.documents import Span
from hoptrace.domain.plans import TwoOptions
from hoptrace.offline.quotes import claims_of
from hoptrace.offline.sentence_ranker import ROOT, SentenceRanker, full_text, holds_name
from hoptrace.text.words import padded, terms, words
from hoptrace.tools.evidence.evidence import Evidence, Source

# Shares of what is asked, by the rarity of its terms: what an option's passage must hold, and its lead.
ENOUGH, CLEAR_LEAD = 0.6, 0.2
OPENING = 120  # characters, within which a passage names its subject
_DOUBT = re.compile(
    r"\b(?:not|no|never|neither|nor|unlike|except|without|whether|if|might|would|\w+n['’]t)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Chooser:
    ranker: SentenceRanker
    evidence: Evidence
    sources: Sequence[Source]

    def either(self, pair: TwoOptions) -> Draft | None:
        """The one option of which it is said."""
        if (found := self._said_of_each(pair, most_sentences=3)) is None:
            return None
        (first, _), (second, _) = found
        if max(first, second) < ENOUGH or abs(first - second) < CLEAR_LEAD:
            return None
        return self._draft(found[second > first][1], pair.names[second > first])

    def both(self, pair: TwoOptions) -> Draft | None:
        """Yes, where one sentence says all of it of each."""
        # In "Are both Ann Lee and Bo Ek UN envoys?", the last name may hold a word of the claim.
        last = pair.names[1]
        if words(last)[2:] and not any(padded(last) in padded(full_text(s)) for s in self.sources):
            return None
        found = self._said_of_each(pair, most_sentences=1)
        if found is None or any(share < 1 for share, _ in found):
            return None
        return self._draft([span for _, spans in found for span in spans], "yes")

    def _said_of_each(self, pair: TwoOptions, most_sentences: int) -> list[tuple[float, list[Span]]] | None:
        """For each option, the share of it that its passage holds, and the sentences that do."""
        subjects = [self._about(option) for option in pair.names]
        rarity = self.ranker.search.lexicon.rarity(terms(pair.asked))
        if not rarity or not subjects[0] or not subjects[1] or subjects[0] is subjects[1]:
            return None
        weights = {term[:ROOT]: weight for term, weight in rarity.items()}
        return [_holding(weights, source, most_sentences) for source in filter(None, subjects)]

    def _about(self, name: str) -> Source | None:
        headed = (s for s in self.sources if holds_name(s.passage.heading, name))
        opening = (s for s in self.sources if holds_name(s.passage.text[:OPENING], name))
        return next(headed, None) or next(opening, None)

    def _draft(self, spans: Sequence[Span], short: str) -> Draft:
        return Draft(claims_of(spans, self.evidence), short, quoted=True)


def _holding(weights: dict[str, float], source: Source, most_sentences: int) -> tuple[float, list[Span]]:
    held = {
        span: {term[:ROOT] for term in terms(text)}
        for span in source.sentences
        if not _DOUBT.search(text := source.text_of(span)) and not text.endswith("?")
    }
    lacking, spans = dict(weights), []
    for _ in range(most_sentences):
        gains = {span: sum(w for term, w in lacking.items() if term in own) for span, own in held.items()}
        if not any(gains.values()):
            break
        spans.append(best := max(gains, key=gains.__getitem__))
        lacking = {term: weight for term, weight in lacking.items() if term not in held[best]}
    return 1 - sum(lacking.values()) / sum(weights.values()), sorted(spans, key=lambda span: span.start)
