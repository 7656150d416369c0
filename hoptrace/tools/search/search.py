"""Search: find the document, then the place in it, and follow chains where a hop helps."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from hoptrace.domain.chains import Chain
from hoptrace.domain.documents import Passage
from hoptrace.domain.filters import Filter
from hoptrace.models.embedder import Embedder, Vectors
from hoptrace.models.reranker import Reranker
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.projection import Projections
from hoptrace.text.words import terms
from hoptrace.tools.search.beam import Beam, shares_of
from hoptrace.tools.search.bm25 import Bm25, Mask, top, top_positive
from hoptrace.tools.search.candidates import Candidates
from hoptrace.tools.search.codes import with_other_codes
from hoptrace.tools.search.document_match import LONG, match_documents, scaled
from hoptrace.tools.search.excerpts import LONGEST_HEADING, excerpt
from hoptrace.tools.search.filters import matching
from hoptrace.tools.search.headings import headings_named
from hoptrace.tools.search.label_match import labelled_by
from hoptrace.tools.search.lexicon import Lexicon
from hoptrace.tools.search.links import Linker
from hoptrace.tools.search.query_terms import query_terms
from hoptrace.tools.search.question import read_question
from hoptrace.tools.search.ranking import Signals, fitted_ranking
from hoptrace.tools.search.weights import fitted_weights

SEEDS = 30
DOCUMENTS_ENTERED = 2  # the likeliest long ones, whose nearest passages are candidates too
SEEDS_PER_DOCUMENT = 20
MOST_EXACT = 20_000  # passages within a filter that are compared one by one, and not through the index
MOST_UNINDEXED = 5000
RERANKED = 12
HOPELESS = 5  # log odds behind the best passage, which the reranker seldom makes up
NO_RERANKING = 0.75  # the share of the chains in the order, from which the reranker could not change it
BY_WORDS_ONLY = (
    "Indexing has not ended, so search by meaning is not ready. All documents were searched by words."
)
_NO_VECTOR: Vectors = np.zeros(0, np.float32)


@dataclass(frozen=True)
class Bounds:
    """What a search may use. Nothing else bars a passage."""

    as_of: str | None = None
    filter: Filter | None = None
    documents: tuple[str, ...] | None = None  # ids that an agent chose, within the filter


@dataclass(frozen=True)
class Found:
    chains: list[Chain]  # best first
    passages: list[Passage]  # best first
    focus: str = ""  # the question without the clauses that only name a document


class Search:
    def __init__(
        self, ledger: Ledger, projections: Projections, embedder: Embedder, reranker: Reranker | None
    ) -> None:
        self._ledger, self._projections, self._embedder = ledger, projections, embedder
        self.lexicon, self.reranker = Lexicon(ledger), reranker
        self._embedded_by = lru_cache(maxsize=16)(lambda embedder, text: self._embed(text))
        self._matching_at = lru_cache(maxsize=16)(self._matching)
        self._vectors_at = lru_cache(maxsize=8)(
            lambda revision, numbers, width: ledger.words.vectors(numbers, width)
        )
        self._weights = fitted_weights()

    def chains(
        self, text: str, count: int, bounds: Bounds | None = None, earlier: Sequence[str] = ()
    ) -> Found:
        """`earlier` holds the questions before this one in a conversation."""
        signals, chains, rest = self.signals(text, count, bounds or Bounds(), earlier)
        ranking = fitted_ranking()
        if not signals.ids:
            return Found([], [])
        if self.reranker and ranking.hop_share(signals) < NO_RERANKING:
            self.rerank(signals, rest, rest == text)
        scores = np.exp((scores := ranking.scores(signals)) - scores.max())
        # The last digits of a sum depend on the order of its rows.
        shares = {
            id: float(f"{share:.4g}") for id, share in zip(signals.ids, scores / scores.sum(), strict=True)
        }
        return Found(chains, ranked(self._ledger, shares, count), rest)

    def signals(
        self, text: str, count: int, bounds: Bounds, earlier: Sequence[str]
    ) -> tuple[Signals, list[Chain], str]:
        """For every candidate, all but the reranker's. Also the chains, and the question's `rest`."""
        ledger, embed, is_bounded = self._ledger, self._embedding(), bounds != Bounds()
        vector, wanted = embed(text), max(SEEDS, count)
        near = self._nearest(vector, wanted * (5 if is_bounded else 1))
        with ledger.read():
            bm25 = self.lexicon.bm25()
            allowed, question = self._allowed(bounds, bm25), read_question(text, vector, ledger, bm25)
            match = match_documents(text, question.terms, ledger, bm25, allowed)
            place, document_of = embed(match.topic), bm25.document_of
            by_words = bm25.totals(question.terms) * allowed
            by_topic = scaled(bm25.totals(self._terms(match.topic)) * allowed)
            by_document = (3 * match.scores - match.superseded + 1)[document_of]
            seeds = [*top_positive(by_words, wanted), *near]
            seeds += top_positive((by_topic + match.local + by_document) * (by_words > 0), SEEDS)
            if is_bounded and allowed.sum() <= MOST_EXACT:
                seeds += self._nearest_among(allowed, place, wanted)
            for document in match.best[:DOCUMENTS_ENTERED]:
                if LONG <= bm25.document_sizes[document] <= MOST_EXACT:
                    within = allowed & (document_of == document)
                    seeds += self._nearest_among(within, place, SEEDS_PER_DOCUMENT)
                    seeds += top_positive(by_topic * within, SEEDS_PER_DOCUMENT)
            context = " ".join([*earlier[-2:], text])
            by_context = scaled(bm25.totals(self._terms(context)) * allowed) if earlier else None
            seeds += [] if by_context is None else top_positive(by_context, SEEDS // 2)
            found = Candidates(ledger.words, bm25, question, allowed)
            found.admit(seeds)
            chains = Beam(Linker(ledger, bm25, question, self._weights), found).chains()
            headings = headings_named(match.topic, ledger.words.sections(found.numbers), bm25)
            variants = with_other_codes(text, found.numbers, ledger)
        if not found.ids:
            return Signals([], {}, {}), [], match.rest
        numbers, nothing = np.array(found.numbers), np.zeros(len(found.ids))
        documents, shares = document_of[numbers], shares_of(chains, self._weights.temperature)
        chained, sizes = np.array([shares[id] for id in found.ids]), bm25.document_sizes[documents]
        of_passages = {
            "document": match.scores[documents],
            "named_document": match.named * match.scores[documents],
            "not_meant": np.maximum(match.superseded[documents], variants),
            "size": np.log(sizes),
            "heading": headings,
            "local": match.local[numbers],
            "pairs": found.pairs.sum(axis=1) / (by_words.max() or 1.0),
            "meaning": (found.vectors @ place).astype(np.float64),
            "history": nothing
            if by_context is None
            else by_context[numbers] / 4 + found.vectors @ embed(context),
            "reranker": nothing,
            "chain": np.log(chained + 1e-5) / 5,
        }
        owner = dict(zip(found.ids, documents, strict=True))
        linked = (
            c for c in chains if any(s.source and owner[s.source] != owner[s.passage_id] for s in c.steps)
        )
        of_question = {
            "bias": 1.0,
            "short_documents": float(chained @ (1 / sizes) / chained.sum()),
            "linked": next((math.exp(2 * (chain.score - chains[0].score)) for chain in linked), 0.0),
            "hop_gain": min(1.0, chains[0].score - next(c.score for c in chains if not c.steps[1:])),
        }
        return Signals(found.ids, of_passages, of_question), chains, match.rest

    def rerank(self, signals: Signals, question: str, with_headings: bool) -> None:
        """Fills in the reranker's signal. It reads the best few, and the others count as its weaker ones."""
        assert self.reranker is not None
        if not (trust := self.reranker.legibility(question)):
            return
        scores = fitted_ranking().scores(signals).round(5)
        best = sorted(range(len(scores)), key=lambda at: (-scores[at], signals.ids[at]))[:RERANKED]
        best = [at for at in best if scores[at] > scores[best[0]] - HOPELESS]
        passages = self._ledger.passages.get([signals.ids[at] for at in best])
        if len(passages) == len(best) > 1:  # else one was removed meanwhile
            coverage, texts = self.lexicon.coverage(question), []
            for passage in passages:
                text = excerpt(self._ledger.passages.sentence_texts(passage), coverage)
                texts.append(f"{passage.heading[-LONGEST_HEADING:]}\n{text}" if with_headings else text)
            read = self.reranker.scores(question, texts)
            signal = np.full(len(scores), np.percentile(read, 25))
            signal[best] = read
            signals.of_passages["reranker"] = trust * (signal - max(read)) / 5

    def documents_within(self, filter: Filter) -> list[str]:
        frozen = Filter(
            None if filter.documents is None else tuple(filter.documents),
            tuple((key, tuple(values)) for key, values in filter.where),
        )
        with self._ledger.read():
            return self._matching_at(self._ledger.changes.revision(), str(Path.cwd()), frozen)

    def by_one_signal(self, text: str, count: int, bounds: Bounds, by_words: bool) -> list[Passage]:
        """By BM25 alone, or by meaning alone."""
        vector = _NO_VECTOR if by_words else self._embedding()(text)
        near = self._nearest(vector, 5 * count)
        with self._ledger.read():
            bm25, passages = self.lexicon.bm25(), self._ledger.passages
            allowed = self._allowed(bounds, bm25)
            if not len(vector):
                numbers = top_positive(bm25.totals(self._terms(text)) * allowed, count)
            elif bounds != Bounds() and allowed.sum() <= MOST_EXACT:
                numbers = self._nearest_among(allowed, vector, count)
            else:
                numbers = [number for number in near if number < len(allowed) and allowed[number]]
            found = passages.by_number(numbers[:count])
        return [found[number] for number in numbers[:count]]

    def likeliest_documents(self, text: str, bounds: Bounds, count: int) -> list[str]:
        """Ids, best first, by words alone. One that has no word of the question is left out."""
        with self._ledger.read():
            bm25 = self.lexicon.bm25()
            match = match_documents(text, self._terms(text), self._ledger, bm25, self._allowed(bounds, bm25))
            found = self._ledger.documents.dates(best := match.best[:count])
        return [found[number][2] for number in best]

    def has_all_words(self, name: str, bounds: Bounds) -> bool:
        """Whether those documents, in their text or their labels, have each of its words."""
        wanted = self._terms(name)
        with self._ledger.read():
            bm25 = self.lexicon.bm25()
            allowed, labelled = self._allowed(bounds, bm25), labelled_by(name, wanted, self._ledger.labels)
            documents = bm25.document_of[allowed]
            held = {
                t
                for t in wanted
                if allowed[bm25.postings(t).numbers].any() or np.isin(labelled[t], documents).any()
            }
        # FY2019 is there if its last part is.
        return all(
            not (own := terms(word)) or own[0] in held or own[-1] in held or own[0] not in wanted
            for word in name.split()
        )

    def nearness(self, text: str, numbers: Sequence[int]) -> list[float]:
        """Each passage's cosine to the text, in the order of their numbers."""
        vector = self._embedding()(text)
        return list(map(float, self._ledger.words.vectors(numbers, len(vector)) @ vector)) if numbers else []

    def best_among(self, text: str, numbers: Sequence[int], count: int) -> list[str]:
        """Ids of the best of some passages, by words and by meaning."""
        vector = self._embedding()(text)
        with self._ledger.read():
            found, wanted = self._ledger.words.indexed(numbers, len(vector)), self._terms(text)
            by_words = self.lexicon.bm25().by_term(wanted, found.numbers).sum(axis=1)
        if not found.ids:
            return []
        scores = scaled(by_words) + 2 * (found.vectors @ vector)
        return [id for _, id in sorted(zip(-scores.round(5), found.ids, strict=True))[:count]]

    def _terms(self, text: str) -> list[str]:
        return list(dict.fromkeys(query_terms(text, self._ledger)))

    def _embedding(self) -> Callable[[str], Vectors]:
        """While some passages wait for their vectors, all are searched by words, so that none loses out."""
        if self._ledger.passages.await_vectors():
            return lambda _: _NO_VECTOR
        # Another process may have switched the embedder since a text was embedded.
        return partial(self._embedded_by, self._ledger.recall("embedder"))

    def _nearest(self, vector: Vectors, count: int) -> list[int]:
        """A small workspace is compared one by one, which is exact, and quicker than opening the index."""
        if not vector.any():
            return []
        with self._ledger.read():
            if (present := self.lexicon.bm25().document_of > 0).sum() <= MOST_UNINDEXED:
                return self._nearest_among(present, vector, count)
        ids = self._projections.nearest(vector, count)
        return [number for id in ids for number in self._ledger.passages.numbers([id])]

    def _embed(self, text: str) -> Vectors:
        """Shortened as far as the embedder cannot read the text, so that its cosines then count for less."""
        return self._embedder.embed_query(text) * self._embedder.legibility(text)

    def _matching(self, revision: int, folder: str, filter: Filter) -> list[str]:
        return [item.id for item in matching(self._ledger, filter)]

    def _allowed(self, bounds: Bounds, bm25: Bm25) -> Mask:
        passages, allowed = self._ledger.passages, bm25.document_of > 0
        for ids in (self.documents_within(bounds.filter) if bounds.filter else None, bounds.documents):
            if ids is not None:
                allowed &= np.isin(np.arange(len(allowed)), passages.numbers_in(ids))
        if bounds.as_of:
            allowed[passages.dated_after(bounds.as_of)] = False
        return allowed

    def _nearest_among(self, chosen: Mask, vector: Vectors, count: int) -> list[int]:
        if not len(vector) or not (numbers := tuple(np.flatnonzero(chosen).tolist())):
            return []
        cosines = self._vectors_at(self._ledger.changes.revision(), numbers, len(vector)) @ vector
        return [numbers[at] for at in top(cosines.astype(np.float64), count)]


def ranked(ledger: Ledger, scores: Mapping[str, float], count: int) -> list[Passage]:
    ids = sorted(scores, key=lambda id: (-scores[id], id))[:count]
    return [replace(passage, score=scores[passage.id]) for passage in ledger.passages.get(ids)]
