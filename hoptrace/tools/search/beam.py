"""Beam search over sets of passages. Only candidates are scored: postings, near vectors and links."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hoptrace.domain.chains import Chain, Step
from hoptrace.stores.ledger.words import Numbers
from hoptrace.tools.search.bm25 import Scores, top
from hoptrace.tools.search.candidates import Candidates
from hoptrace.tools.search.links import Linker, Links

WIDTH = 8
DEPTH = 4
LINKS_PER_PASSAGE = 24
# A chain this far behind the best one adds nothing to the ranking, and cannot catch up.
HOPELESS = 1.5


@dataclass(frozen=True)
class _Partial:
    rows: tuple[int, ...]
    steps: tuple[Step, ...]
    score: float


@dataclass(frozen=True)
class _Leads:
    """The links from one passage, as columns."""

    rows: Numbers
    keys: list[str | None]
    strengths: Scores
    extras: Scores  # what each gains that does not depend on the chain
    around: Scores  # a row for each link, as `Candidates.around` gives it


class Beam:
    """The search for one question."""

    def __init__(self, linker: Linker, candidates: Candidates) -> None:
        self._linker, self._weights, self._question = linker, linker.weights, linker.question
        self._candidates = candidates
        self._unit = float(self._candidates.scores.sum(axis=1).max(initial=0.0)) or 1.0
        nothing = np.zeros(len(self._question.terms))
        self._anchors = [self._shortlist(links, nothing) for links in linker.from_anchors()]
        self._candidates.admit(number for links in self._anchors for number in links)
        self._leads: dict[int, _Leads] = {}

    def chains(self) -> list[Chain]:
        """Best first. Every candidate is in at least the chain that holds it alone."""
        found: dict[frozenset[int], _Partial] = {}
        beam = [_Partial((), (), 0.0)]
        for depth in range(DEPTH):
            self._follow_links(beam)
            level: dict[frozenset[int], _Partial] = {}
            for partial in beam:
                for longer in self._extensions(partial, WIDTH if depth else len(self._candidates.ids)):
                    members = frozenset(longer.rows)
                    if members not in level or level[members].score < longer.score - 1e-9:
                        level[members] = longer
            found |= level
            floor = max((partial.score for partial in found.values()), default=0.0) - HOPELESS
            beam = [partial for partial in _best_first(level.values())[:WIDTH] if partial.score > floor]
        return [Chain(partial.steps, partial.score) for partial in _best_first(found.values())]

    def _extensions(self, chain: _Partial, count: int) -> Iterator[_Partial]:
        candidates, weights, held = self._candidates, self._weights, list(chain.rows)
        if len(candidates.ids) <= len(held):
            return
        fresh = _beyond(candidates.scores, held)
        repeated = candidates.scores.sum(axis=1) - fresh
        by_words = fresh + weights.repeat * repeated + weights.pairs * _beyond(candidates.pairs, held)
        leads, sources, keys = self._best_leads(chain)
        gains = by_words / self._unit + weights.cosine * candidates.cosines + leads
        if held:
            gains -= weights.step + weights.later_step * (len(held) - 1)
        gains[held] = -np.inf
        for row in map(int, top(gains, count)):
            if row not in held:
                step = Step(candidates.ids[row], keys[row], sources[row])
                yield _Partial((*chain.rows, row), (*chain.steps, step), chain.score + float(gains[row]))

    def _best_leads(self, chain: _Partial) -> tuple[Scores, list[str | None], list[str | None]]:
        """For each row: what its best lead gains, the passage that it comes from, and the name."""
        candidates, weights, held = self._candidates, self._weights, list(chain.rows)
        used = {step.name for step in chain.steps} - {None}
        best = [-weights.loose if held else 0.0] * len(candidates.ids)
        sources: list[str | None] = [None] * len(best)
        keys = sources.copy()
        for links in self._anchors:
            for number, (strength, key, *_) in links.items():
                row = candidates.row.get(number)
                if row is not None and key not in used and strength > best[row]:
                    best[row], keys[row] = strength, key
        together = weights.together * _beyond(candidates.together, held) / self._unit
        lacking = weights.around * ~candidates.scores[held].any(axis=0) / self._unit
        for source in held:
            leads = self._leads[source]
            gains = leads.strengths * (1 + together[leads.rows]) + leads.extras + leads.around @ lacking
            gains -= weights.later_link * (len(held) > 1)
            for row, key, gain in zip(leads.rows.tolist(), leads.keys, gains.tolist(), strict=True):
                if gain > best[row] and key not in used:
                    best[row], sources[row], keys[row] = gain, candidates.ids[source], key
        return np.array(best), sources, keys

    def _follow_links(self, beam: Iterable[_Partial]) -> None:
        candidates = self._candidates
        followed = {
            row: self._shortlist(self._linker.from_passage(candidates.numbers[row]), candidates.scores[row])
            for row in sorted({row for chain in beam for row in chain.rows} - self._leads.keys())
        }
        candidates.admit(number for links in followed.values() for number in links)
        self._leads |= {row: self._as_leads(row, links) for row, links in followed.items()}

    def _as_leads(self, source: int, links: Links) -> _Leads:
        candidates, weights = self._candidates, self._weights
        # Links from a passage that has little to do with the question lead further away still.
        named = any(candidates.numbers[source] in anchored for anchored in self._anchors)
        relevance = min(1.0, float(candidates.scores[source].sum()) / self._unit + 0.3 * named)
        trust = 1 - weights.drift * (1 - relevance)
        kept = {candidates.row[number]: link for number, link in links.items() if number in candidates.row}
        settings = [candidates.around(row, link.key) for row, link in kept.items()]
        extras = [
            weights.second_name * link.second + weights.opening * early * link.strength * link.is_mention
            for link, (early, _) in zip(kept.values(), settings, strict=True)
        ]
        return _Leads(
            np.array(list(kept), np.int64),
            [link.key for link in kept.values()],
            trust * np.array([link.strength for link in kept.values()]),
            trust * np.array(extras),
            np.array([near for _, near in settings]).reshape(len(kept), len(self._question.terms)),
        )

    def _shortlist(self, links: Links, covered: Scores) -> Links:
        """Words and links are known without reading a passage, so they choose which to read."""
        if len(links) <= LINKS_PER_PASSAGE:
            return links
        numbers = list(links)
        fresh = np.maximum(self._linker.bm25.by_term(self._question.terms, numbers) - covered, 0).sum(axis=1)
        promise = 2 * fresh / self._unit + np.array([link.strength for link in links.values()])
        return {numbers[at]: links[numbers[at]] for at in top(promise, LINKS_PER_PASSAGE)}


def shares_of(chains: Sequence[Chain], temperature: float) -> dict[str, float]:
    """For each passage, the share of all chains' weight that is in chains which hold it."""
    weights = [math.exp((chain.score - chains[0].score) / temperature) for chain in chains]
    total = sum(weights)
    shares: dict[str, float] = defaultdict(float)
    for chain, weight in zip(chains, weights, strict=True):
        for step in chain.steps:
            shares[step.passage_id] += weight / total
    return shares


def _beyond(table: Scores, held: list[int]) -> Scores:
    """For each row, the sum of what it has beyond the best that the held rows have."""
    beyond: Scores = np.maximum(table - table[held].max(axis=0, initial=0.0), 0).sum(axis=1)
    return beyond


def _best_first(partials: Iterable[_Partial]) -> list[_Partial]:
    return sorted(partials, key=lambda p: (-round(p.score, 5), [step.passage_id for step in p.steps]))
