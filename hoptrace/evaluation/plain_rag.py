"""The baseline for answers: one hybrid search, and one call."""

from collections.abc import Mapping
from dataclasses import dataclass

from hoptrace.domain.answers import Answer, Mode
from hoptrace.domain.documents import Passage
from hoptrace.evaluation.baselines import Baselines
from hoptrace.evaluation.datasets import History
from hoptrace.models.chat import Chat
from hoptrace.prompts import plain_rag
from hoptrace.stores.ledger.documents import Listing

PASSAGES = 10


@dataclass(frozen=True)
class PlainRag:
    searches: Baselines
    documents: Mapping[str, Listing]
    chat: Chat
    mode: Mode

    def ask(self, question: str, history: History) -> Answer:
        passages = [(self._source(p), p.text) for p in self.searches.hybrid(question, PASSAGES)]
        reply = self.chat.ask(plain_rag.prompt(question, passages, history, self.mode), plain_rag.PlainAnswer)
        short = None if reply.declined or reply.short is None else str(reply.short).strip() or None
        return Answer(reply.text, short, abstained=reply.declined)

    def _source(self, passage: Passage) -> str:
        document = self.documents[passage.document_id]
        title = "" if document.title in passage.heading else document.title
        parts = document.name, title, passage.heading, document.date
        return " | ".join(dict.fromkeys(filter(None, parts)))
