"""The plain searches and plain RAG that hoptrace is measured against, over the same passages."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from hoptrace.domain.answers import Answer, Mode
from hoptrace.domain.documents import Passage
from hoptrace.evaluation.datasets import History
from hoptrace.models.chat import Chat
from hoptrace.models.embedder import Embedder
from hoptrace.prompts import plain_rag
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.stores.projection import Projections
from hoptrace.tools.search.lexicon import Lexicon
from hoptrace.tools.search.query_terms import query_terms
from hoptrace.tools.search.search import SEEDS, ranked

RANK_FUSION_OFFSET = 60

RAG_PASSAGES = 10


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


@dataclass(frozen=True)
class PlainRag:
    """The baseline for answers: one hybrid search, and one call."""

    searches: Baselines
    documents: Mapping[str, Listing]
    chat: Chat
    mode: Mode

    def ask(self, question: str, history: History) -> Answer:
        passages = [(self._source(p), p.text) for p in self.searches.hybrid(question, RAG_PASSAGES)]
        reply = self.chat.ask(plain_rag.prompt(question, passages, history, self.mode), plain_rag.PlainAnswer)
        short = None if reply.declined or reply.short is None else str(reply.short).strip() or None
        return Answer(reply.text, short, abstained=reply.declined)

    def _source(self, passage: Passage) -> str:
        document = self.documents[passage.document_id]
        title = "" if document.title in passage.heading else document.title
        parts = document.name, title, passage.heading, document.date
        return " | ".join(dict.fromkeys(filter(None, parts)))
