"""Picks what a summary is written from: the sentences and facts of a community's most central members."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

import numpy as np

from hoptrace.domain.communities import Brief, Community, Point
from hoptrace.domain.documents import Passage, Span
from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.memberships import FactEdge, Place
from hoptrace.text.words import UNSPACED_RUN, fold, padded, size, terms, words
from hoptrace.tools.communities.themes import themes_of
from hoptrace.tools.search.search import Search

POINTS = 8
MEMBERS_READ = 100
FACTS_READ = 3000
PASSAGES_PER_MEMBER = 8
_ANAPHORIC_OPENERS = frozenset(
    words("he she it they his her its their this these that but and so then thus now yet")
)


@dataclass(frozen=True)
class SummaryInput:
    brief: Brief
    sources: tuple[str, ...]  # ids of its inputs; deleting one deletes the summary
    drawn_on: tuple[str, ...] = field(default=())  # keys of the children's summaries that it shows


@dataclass(frozen=True)
class SummaryInputs:
    ledger: Ledger
    search: Search
    as_of: str = ""

    def brief(self, community: Community) -> SummaryInput:
        with self.ledger.read():
            children = self.ledger.communities.children(community.id)[:POINTS]
            written = {
                child.id: found for child in children if (found := self.ledger.summaries.current(child.id))
            }
            parts = [
                f"{child.name}: {written[child.id][1].text[:300]}" if child.id in written else child.name
                for child in children
            ]
            points = self._points(community, POINTS)
            themes, themed = themes_of(self.ledger, self.search, community, self.as_of)
            keywords = [
                m for c in (community, *children) for m in self.ledger.communities.keyword_members(c.id)
            ]
        sources = {
            *keywords,
            *themed,
            *(id for point in points for id in (point.passage_id, point.fact_id) if id),
        }
        brief = Brief(community.keywords, themes, tuple(parts), tuple(points))
        return SummaryInput(brief, tuple(sorted(sources)), tuple(key for key, _ in written.values()))

    def _points(self, community: Community, count: int) -> list[Point]:
        """A parent gets one point for its own keywords, then takes its children's round-robin."""
        communities = self.ledger.communities
        leading = communities.keyword_members(community.id)
        centre = communities.vectors([community.id])[0]
        if not (children := communities.children(community.id)[:count]):
            return self._of_members(
                communities.members(community.id, MEMBERS_READ), leading[:1], count, centre
            )
        each = (
            [self._points(child, math.ceil(count / len(children))) for child in children] if count > 1 else []
        )
        turns = chain(self._of_members(leading, [], 1, centre), *zip_longest(*each))
        return list(dict.fromkeys(point for point in turns if point))[:count]

    def _of_members(
        self, members: Sequence[str], leading: Sequence[str], count: int, centre: Vectors
    ) -> list[Point]:
        from hoptrace.tools.communities.centrality import rank_by_centrality
        from hoptrace.tools.communities.member_graph import edges_among, graph_of

        memberships = self.ledger.memberships
        ties = memberships.ties(self.as_of, members, FACTS_READ)
        places = [] if ties else memberships.places(self.as_of, members)
        index = {member: at for at, member in enumerate(members)}
        graph = graph_of(edges_among(index, places, ties), np.zeros((len(index), 1), np.float32))
        central = [members[at] for at in rank_by_centrality(graph, np.arange(len(index)))] if index else []
        ranked = list(dict.fromkeys([*leading, *central]))
        points = (
            self._facts(ranked, ties)
            if ties
            else self._sentences(ranked[: max(5, 2 * count)], places, centre)
        )
        found: dict[str, Point] = {}
        for point in points:
            found.setdefault(point.text, point)
            if len(found) == count:
                break
        return list(found.values())

    def _facts(self, ranked: Sequence[str], ties: Sequence[FactEdge]) -> Iterator[Point]:
        """Facts between central members first, and no more than a few of any one relation."""
        rank = {member: at for at, member in enumerate(ranked)}
        seen: Counter[str] = Counter()

        def distance(tie: FactEdge) -> int:
            return sum(rank.get(end or "", len(rank)) for end in (tie.subject, tie.object))

        def repetition(tie: FactEdge) -> int:
            seen[tie.relation] += 1
            return seen[tie.relation] // 3

        for tie in sorted(sorted(ties, key=distance), key=repetition):
            stated = set(terms(tie.text))
            sentences = [
                (len(stated.intersection(terms(text))), span, passage.id, text)
                for source in self.ledger.facts.sources(tie.id)[:2]
                for passage in self.ledger.passages.get([source.passage_id])
                for span, text in self._sentences_of(passage)
                if source.span.start < span.end and span.start < source.span.end
            ]
            _, span, passage_id, text = max(sentences, key=lambda s: s[0], default=(0, None, None, tie.text))
            yield Point(text, span, passage_id, tie.id)

    def _sentences(self, ranked: Sequence[str], places: Sequence[Place], centre: Vectors) -> Iterator[Point]:
        """For each central member, the sentence that says most about it in a typical passage."""
        found = self.ledger.words.indexed({place.passage for place in places})
        cosines = np.maximum(found.vectors @ centre, 0.01).tolist() if found.numbers else []
        typical = dict(zip(found.numbers, cosines, strict=True))
        best = []
        for rank, member in enumerate(ranked):
            own = {
                p.passage: typical[p.passage] * (1 + 0.3 * p.is_subject) for p in places if p.member == member
            }
            passages = self.ledger.passages.by_number(
                sorted(own, key=lambda n: -own[n])[:PASSAGES_PER_MEMBER]
            )
            options = [
                (
                    _sentence_score(text, member, ranked[:5]) * own[number] ** 2 * 0.85**rank,
                    Point(text, span, passage.id),
                )
                for number, passage in sorted(passages.items(), key=lambda item: item[1].id)
                for span, text in self._sentences_of(passage)
            ]
            best += [max(options, key=lambda option: option[0])] if options else []
        return (point for score, point in sorted(best, key=lambda option: -option[0]) if score > 0)

    def _sentences_of(self, passage: Passage) -> Iterator[tuple[Span, str]]:
        for start, end in self.ledger.passages.sentences(passage.id):
            text = passage.text[start - passage.start : end - passage.start]
            yield Span(passage.document_id, start, end), " ".join(text.split())


def _sentence_score(sentence: str, member: str, others: Sequence[str]) -> float:
    """Scores a sentence: full statements that start with the name score highest, headings and code zero."""
    if member.partition(" ")[0] not in fold(sentence):
        return 0.0
    said = padded(sentence)
    letters = [word for word in sentence.split() if word[:1].isalpha()]
    is_prose = UNSPACED_RUN.search(sentence) or sum(word.islower() for word in letters) > 0.4 * len(
        sentence.split()
    )
    if (
        f" {member} " not in said
        or not is_prose
        or not re.search(r"[.!。！][\"”’)]?$", sentence)
        or sentence[0] in "#|`"
    ):
        return 0.0
    defines = re.search(
        rf" {re.escape(member)} (?:\w+ ){{0,10}}?(?:is|was|are|were) (?:an?|the) ", said[:160]
    )
    length = math.exp(-((math.log(size(sentence) / 150)) ** 2))
    # Dialogue, and a sentence with an anaphor (coreference to the one before), are unclear alone.
    needs_context = (
        not sentence[0].isalpha()
        or words(sentence)[0] in _ANAPHORIC_OPENERS
        or re.search(r" (?:i|you|thou|ye) ", said)
    )
    early = said.index(f" {member} ") < 30
    co_mentions = min(3, sum(f" {fellow} " in said for fellow in others))
    return (
        length
        * (1 + 1.5 * bool(defines) + early + 0.5 * co_mentions)
        * (0.3 if needs_context or "!" in sentence else 1)
    )
