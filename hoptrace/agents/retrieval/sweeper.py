"""The sweeper: puts one question to every chosen document. The model reads, and code counts."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Protocol

from langgraph.config import get_stream_writer

from hoptrace.agents.node import Update
from hoptrace.domain.answers import Coverage, Result, Sweep, SweptDocument
from hoptrace.domain.documents import Span
from hoptrace.domain.reports import Progress
from hoptrace.models.budget import Budget, BudgetSpent
from hoptrace.models.chat import BadReply, Chat
from hoptrace.prompts import sweeper as prompts
from hoptrace.state.ask import RetrievalState
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.words import size
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.witness import documents_hop
from hoptrace.tools.read import Library, UnknownDocument
from hoptrace.tools.search.search import Search

# In characters.
READ_WHOLE = 14_000
ONE_CALL = 24_000
DOCUMENTS_PER_CALL = 25
PASSAGES_OF_A_LONG_ONE = 8


class Sweeper(Protocol):
    def sweep(self, question: str, chosen: Sequence[Listing], library: Library) -> Sweep: ...


@dataclass(frozen=True)
class _Excerpt:
    listing: Listing
    text: str
    sentences: list[Span]
    is_whole: bool


@dataclass(frozen=True)
class ChatSweeper:
    chat: Chat
    budget: Budget
    concurrency: int

    def sweep(self, question: str, chosen: Sequence[Listing], library: Library) -> Sweep:
        """The likeliest documents go first. What the budget covers is settled before any call."""
        order = library.search.rank_documents(question, [listing.id for listing in chosen])
        excerpts = (
            _excerpt(question, listing, library) for listing in sorted(chosen, key=lambda d: order[d.id])
        )
        batches, left = [], self.budget
        for batch in _batches(excerpts):
            prompt = prompts.prompt(question, [excerpt.text for excerpt in batch])
            if not left.covers(likely := self.chat.estimate(prompt, prompts.Swept, prompt.reply_tokens)):
                break
            batches.append(batch)
            left = left.less(likely)
        with ThreadPoolExecutor(self.concurrency) as pool:
            calls = [pool.submit(copy_context().run, self._read, question, batch) for batch in batches]
            read = {item.document_id: item for call in calls for item in call.result()}
        verdicts = [item.verdict for item in read.values()]
        coverage = Coverage(
            len(chosen),
            len(read),
            verdicts.count("found"),
            verdicts.count("unsure"),
            sum(not e.is_whole and e.listing.id in read for batch in batches for e in batch),
            [listing.name for listing in chosen if listing.id not in read],
        )
        return Sweep(coverage, tuple(read.values()))

    def _read(self, question: str, batch: Sequence[_Excerpt]) -> list[SweptDocument]:
        """A document that the reply leaves out, or that the run's limit cuts off, counts as unread."""
        try:
            reply = self.chat.ask(prompts.prompt(question, [e.text for e in batch]), prompts.Swept)
        except (BudgetSpent, BadReply):
            return []
        read = []
        for looked in (item for item in reply.documents if item and 0 < item.document <= len(batch)):
            excerpt = batch[looked.document - 1]
            spans = [
                excerpt.sentences[n - 1] for n in looked.sentences[:3] if 0 < n <= len(excerpt.sentences)
            ]
            verdict = "unsure" if looked.verdict == "found" and not spans else looked.verdict
            shown = tuple(spans) if verdict != "not found" else ()
            read.append(
                SweptDocument(
                    excerpt.listing.id, excerpt.listing.name, verdict, (looked.note or "")[:300], shown
                )
            )
        return read


def _excerpt(question: str, listing: Listing, library: Library) -> _Excerpt:
    ledger, passages = library.ledger, library.passages(listing.id)
    if not (is_whole := sum(size(passage.text) for passage in passages) <= READ_WHOLE):
        best = library.search.best_among(
            question, ledger.passages.numbers_in([listing.id]), PASSAGES_OF_A_LONG_ONE
        )
        passages = [passage for passage in passages if passage.id in best]
    dated = f", dated {listing.date}" if listing.date else ""
    lines = [f"{' '.join(listing.name.split())}{dated}; {'whole' if is_whole else 'its likeliest passages'}"]
    spans: list[Span] = []
    for at, passage in enumerate(passages):
        if passage.heading and (not at or passage.heading != passages[at - 1].heading):
            lines.append(f"Under: {' '.join(passage.heading.split())}")
        for start, end in ledger.passages.sentences(passage.id):
            spans.append(Span(listing.id, start, end))
            lines.append(
                f"{len(spans)}: {' '.join(passage.text[start - passage.start : end - passage.start].split())}"
            )
    return _Excerpt(listing, "\n".join(lines), spans, is_whole)


def _batches(excerpts: Iterator[_Excerpt]) -> Iterator[list[_Excerpt]]:
    batch: list[_Excerpt] = []
    for excerpt in excerpts:
        if batch and (
            len(batch) == DOCUMENTS_PER_CALL or sum(size(e.text) for e in (*batch, excerpt)) > ONE_CALL
        ):
            yield batch
            batch = []
        batch.append(excerpt)
    if batch:
        yield batch


def sweep(
    sweeper: Sweeper | None, ledger: Ledger, search: Search, graph: GraphSource, state: RetrievalState
) -> Update:
    move, library = state["move"], Library(ledger, search, state["filter"], state["as_of"])
    if sweeper is None or not ledger.documents.any():
        return {"note": "a sweep needs documents and a chat model"}
    try:
        chosen = library.named(move.documents)
    except UnknownDocument as problem:
        return {"note": str(problem)}
    get_stream_writer()(Progress("sweep", 0, len(chosen), move.text))
    swept = sweeper.sweep(move.text, chosen, library)
    matching = [item.document_id for item in swept.documents if item.verdict == "found"]
    hop = documents_hop(graph, matching, f"{move}: {swept.coverage}", "sweep")
    cited = (
        ledger.passages.id_at(span.document_id, span.start) for item in swept.documents for span in item.spans
    )
    return {
        "sweep": swept,
        "results": [Result((hop,))],
        "passage_ids": list(dict.fromkeys(filter(None, cited))),
    }
