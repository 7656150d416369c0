"""The plain searches that chain search is measured against, over the same passages."""

from collections import defaultdict
from dataclasses import dataclass

from hoptrace.domain.documents import Passage
from hoptrace.models.embedder import Embedder
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.projection import Projections
from hoptrace.tools.search.lexicon import Lexicon
from hoptrace.tools.search.query_terms import query_terms
from hoptrace.tools.search.search import SEEDS, ranked

RANK_FUSION_OFFSET = 60


@dataclass(frozen=True)
class Baselines:
    ledger: Ledger
    lexicon: Lexicon
    projections: Projections
    embedder: Embedder

    def bm25(self, text: str, count: int) -> list[Passage]:
        with self.ledger.read():
            best = self.lexicon.bm25().best(list(dict.fromkeys(query_terms(text, self.ledger))), count)
            passages = self.ledger.passages.by_number(number for number, _ in best)
            return ranked(self.ledger, {passages[number].id: score for number, score in best}, count)

    def vector(self, text: str, count: int) -> list[Passage]:
        return self.ledger.passages.get(self.projections.nearest(self.embedder.embed_query(text), count))

    def hybrid(self, text: str, count: int) -> list[Passage]:
        """Reciprocal rank fusion of the other two."""
        scores: dict[str, float] = defaultdict(float)
        for search in (self.bm25, self.vector):
            for rank, passage in enumerate(search(text, max(SEEDS, count)), start=1):
                scores[passage.id] += 1 / (RANK_FUSION_OFFSET + rank)
        return ranked(self.ledger, scores, count)
