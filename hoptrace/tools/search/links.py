"""Which passages a question names, and which ones a passage leads to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.names import NameUse
from hoptrace.text.names import is_proper, name_key
from hoptrace.text.words import words
from hoptrace.tools.search.bm25 import Bm25
from hoptrace.tools.search.question import MAX_LINK_FANOUT, ROOT_LETTERS, Question, phrases, specificity
from hoptrace.tools.search.weights import Weights

FACTS_PER_PASSAGE = 100
FADING = 0.85  # with each word between a name and a word of the question


class Link(NamedTuple):
    strength: float
    key: str | None  # of the name; None for a neighbour in the text
    is_mention: bool = False  # the passage that it leads to only mentions the name
    second: float = 0.0  # the strength of the best link to that passage through another name


Links = dict[int, Link]  # by passage number
_Offer = tuple[Link, Sequence[int]]


def _strongest(offers: Iterable[_Offer]) -> Links:
    links: Links = {}
    for link, numbers in sorted(offers, key=lambda offer: -offer[0].strength):
        own = set((link.key or "").split())
        for number in numbers:
            best = links.setdefault(number, link)
            if best is not link and not best.second and own.isdisjoint((best.key or "").split()):
                links[number] = best._replace(second=link.strength)
    return links


@dataclass(frozen=True)
class Linker:
    ledger: Ledger
    bm25: Bm25
    question: Question
    weights: Weights

    def from_anchors(self) -> Iterator[Links]:
        for anchor in self.question.anchors:
            use, worth = anchor.use, anchor.specificity * self._properness(anchor.use)
            links = dict.fromkeys(use.mentioning, Link(self.weights.anchor_mention * worth, anchor.key))
            yield links | dict.fromkeys(_few(use.about), Link(self.weights.anchor * worth, anchor.key))
        for key, entity in self.ledger.fact_links.named(phrases(self.question.words)):
            if found := self.ledger.fact_links.appearances(entity, MAX_LINK_FANOUT):
                worth = specificity(len(found), self.bm25.passages)
                yield dict.fromkeys(found, Link(self.weights.anchor_mention * worth, key))

    def from_passage(self, number: int) -> Links:
        links = _strongest(self._offers(number))
        links.pop(number, None)
        return links

    def _offers(self, number: int) -> Iterator[_Offer]:
        weights, names = self.weights, self.ledger.names
        asked = f" {' '.join(self.question.words)} "
        subjects, mentioned = (
            [k for k in keys if f" {k} " not in asked] for keys in names.of_passage(number)
        )
        keys = [key for key in mentioned if key not in subjects]
        uses = names.uses([*subjects, *keys], MAX_LINK_FANOUT)
        near = names.about_similar_names([key for key in keys if key in uses and not uses[key].about])
        fits = self._fits(number, keys)
        for key, use in uses.items():
            rarity, worth = specificity(use.passages, self.bm25.passages), self._properness(use)
            if key in subjects:
                worth *= rarity**weights.mention_power
                yield Link(worth * weights.mention_of_subject, key, is_mention=True), use.mentioning
                yield Link(worth * weights.same_subject, key), _few(use.about)
                continue
            worth *= 1 - weights.fit * (1 - fits[key])
            yield Link(worth * weights.mention * rarity**weights.mention_power, key, True), use.mentioning
            worth *= rarity**weights.about_power * (1 if use.about else weights.near_name)
            yield Link(worth * weights.about, key), _few(use.about or near[key])
        yield Link(weights.beside, None), self.ledger.passages.beside(number)
        yield from self._through_facts(number, asked)

    def _through_facts(self, number: int, asked: str) -> Iterator[_Offer]:
        """A fact whose one end and relation the question holds leads on through its other end."""
        facts, weights, roots = self.ledger.fact_links, self.weights, self.question.roots
        fits: dict[tuple[str, str], float] = {}
        for fact in facts.stated_in(number, FACTS_PER_PASSAGE):
            for known, entity, name in (
                (fact.subject_name, fact.object, fact.object_name),
                (fact.object_name, fact.subject, fact.subject_name),
            ):
                said = {word[:ROOT_LETTERS] for word in words(f"{known} {fact.relation}")}
                fit = sum(roots.get(root, 0.0) for root in sorted(said))
                fits[entity, name] = max(fit, fits.get((entity, name), 0.0))
        onward = {end: fit for end, fit in fits.items() if fit and f" {name_key(end[1])} " not in asked}
        for (entity, name), fit in onward.items():
            if (found := facts.appearances(entity, MAX_LINK_FANOUT))[1:]:
                rarity, key = specificity(len(found), self.bm25.passages), name_key(name)
                worth = fit / max(onward.values()) * (1.0 if is_proper(name) else weights.common)
                yield Link(worth * weights.mention * rarity**weights.mention_power, key, True), found
                yield Link(worth * weights.about * rarity**weights.about_power, key), facts.describing(entity)

    def _properness(self, use: NameUse) -> float:
        return 1.0 if is_proper(use.name) else self.weights.common

    def _fits(self, number: int, keys: Sequence[str]) -> dict[str, float]:
        """From 0 to 1: how near each name stands to words of the question. In "directed by A and
        starring B", a question about the director leads through A."""
        text = words(self.ledger.passages.by_number([number])[number].text)
        roots = self.question.roots
        places = [(at, word[:ROOT_LETTERS]) for at, word in enumerate(text) if word[:ROOT_LETTERS] in roots]
        joined = f" {' '.join(text)} "
        nearness = dict.fromkeys(keys, 0.0)
        for key in keys:
            if (found := joined.find(f" {key} ")) >= 0:
                first = joined.count(" ", 0, found)
                last = first + key.count(" ")
                pulls: dict[str, float] = {}
                for at, root in places:
                    if not first <= at <= last:
                        pull = roots[root] * FADING ** min(abs(first - at), abs(at - last))
                        pulls[root] = max(pull, pulls.get(root, 0.0))
                nearness[key] = sum(pulls.values())
        best = max(nearness.values(), default=0.0)
        return {key: value / best if best else 1.0 for key, value in nearness.items()}


def _few(numbers: list[int]) -> list[int]:
    return numbers if len(numbers) <= MAX_LINK_FANOUT else []
