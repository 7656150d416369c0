"""The tool `sweep`: puts one question to every chosen document. The model reads, and code counts."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass

from pydantic import BaseModel

from hoptrace.domain.answers import Coverage
from hoptrace.domain.documents import Span
from hoptrace.domain.moves import LeftOut, Observation, Result
from hoptrace.models.budget import Budget, BudgetSpent
from hoptrace.models.chat import BadReply, Chat
from hoptrace.models.replies import PromptTooLong
from hoptrace.models.tokens import cautious_tokens
from hoptrace.prompts import sweeper as prompts
from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.cypher.source import GraphSource
from hoptrace.tools.evidence.evidence import Evidence, Source
from hoptrace.tools.evidence.numbered import numbered
from hoptrace.tools.evidence.witness import documents_hop
from hoptrace.tools.library import Library
from hoptrace.tools.tool import Tool

# In tokens.
READ_WHOLE = 4700
ONE_CALL = 8000
DOCUMENTS_PER_CALL = 25
PASSAGES_OF_A_LONG_ONE = 8


@dataclass(frozen=True)
class _Excerpt:
    listing: Listing
    text: str
    sentences: list[Span]
    is_whole: bool


@dataclass(frozen=True)
class _Verdict:
    excerpt: _Excerpt
    verdict: str
    note: str
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class SweepTool(Tool):
    chat: Chat | None
    graph: GraphSource
    budget: Budget
    concurrency: int

    name = "sweep"
    description = (
        'asks text of each document and counts, for "which" or "how many" where find cannot tell. Dear.'
    )
    most_uses = 4

    class Arguments(BaseModel):
        text: str = ""
        documents: list[str] = []

    def is_open(self, library: Library) -> bool:
        return self.chat is not None and library.ledger.documents.any()

    def run(self, arguments: Arguments, library: Library, room: int) -> Observation:
        question, chosen = arguments.text or library.question, library.named(arguments.documents)
        read = {item.excerpt.listing.id: item for item in self._sweep(question, chosen, library)}
        found, unsure, lacking = (
            [item for item in read.values() if item.verdict == verdict]
            for verdict in ("found", "unsure", "not found")
        )
        in_part = sum(not item.excerpt.is_whole for item in read.values())
        unread = [listing.name for listing in chosen if listing.id not in read]
        coverage = Coverage(len(chosen), len(read), len(found), len(unsure), in_part, unread)
        swept = f"{self.move(text=question, documents=arguments.documents)}: {coverage}"
        hop = documents_hop(self.graph, [item.excerpt.listing.id for item in found], swept, self.name)
        groups = {
            f"{swept} Found": found,
            f"“{question}”: unsure": unsure,
            f"“{question}”: not found": lacking,
        }
        results = [
            Result(
                (hop,),
                "list",
                heading=heading,
                table=tuple(
                    {"document": item.excerpt.listing.name, "note": item.note or None} for item in items
                ),
                row_spans=tuple(item.spans for item in items),
                coverage=coverage,
            )
            for heading, items in groups.items()
            if items or items is found
        ]
        left_out = LeftOut(
            f"{len(unread)} documents were not read.", f"Sweep them: {'; '.join(unread)}", False
        )
        return Observation(results=tuple(results), left_out=(left_out,) if unread else ())

    def _sweep(self, question: str, chosen: Sequence[Listing], library: Library) -> list[_Verdict]:
        """The likeliest documents go first. What the budget covers is settled before any call."""
        assert self.chat is not None
        room = self.chat.room(prompts.prompt(question, [""] * DOCUMENTS_PER_CALL), prompts.SweepReply)
        order = library.search.rank_documents(question, [listing.id for listing in chosen])
        likeliest = sorted(chosen, key=lambda listing: order[listing.id])
        excerpts = (_excerpt(question, listing, library, min(room, READ_WHOLE)) for listing in likeliest)
        batches, left = [], self.budget
        for batch in _batches(filter(None, excerpts), min(room, ONE_CALL)):
            prompt = prompts.prompt(question, [excerpt.text for excerpt in batch])
            if not left.covers(likely := self.chat.estimate(prompt, prompts.SweepReply, prompt.reply_tokens)):
                break
            batches.append(batch)
            left = left.less(likely)
        with ThreadPoolExecutor(self.concurrency) as pool:
            calls = [pool.submit(copy_context().run, _read, self.chat, question, batch) for batch in batches]
            return [item for call in calls for item in call.result()]


def _read(chat: Chat, question: str, batch: Sequence[_Excerpt]) -> list[_Verdict]:
    """A document that the reply leaves out, or that the run's limit cuts off, counts as unread."""
    try:
        reply = chat.ask(prompts.prompt(question, [excerpt.text for excerpt in batch]), prompts.SweepReply)
    except PromptTooLong:
        halves = (batch[: len(batch) // 2], batch[len(batch) // 2 :]) if batch[1:] else ()
        return [item for half in halves for item in _read(chat, question, half)]
    except (BudgetSpent, BadReply):
        return []
    read = []
    for looked in (item for item in reply.documents if item and 0 < item.document <= len(batch)):
        excerpt = batch[looked.document - 1]
        spans = [excerpt.sentences[n - 1] for n in looked.sentences[:3] if 0 < n <= len(excerpt.sentences)]
        verdict = "unsure" if looked.verdict == "found" and not spans else looked.verdict
        read.append(
            _Verdict(excerpt, verdict, looked.note or "", tuple(spans) if verdict != "not found" else ())
        )
    return read


def _excerpt(question: str, listing: Listing, library: Library, room: int) -> _Excerpt | None:
    """All of it, or as many of its likeliest passages as fit. None where not even one does."""
    evidence, passages = Evidence(library.ledger), library.passages(listing.id)
    if sum(len(passage.text) for passage in passages) <= 5 * room:  # else it cannot fit
        whole = _numbered(listing, evidence.load(passage.id for passage in passages), True)
        if cautious_tokens(whole.text) <= room:
            return whole
    best = library.search.best_among(
        question, library.ledger.passages.numbers_in([listing.id]), PASSAGES_OF_A_LONG_ONE
    )
    excerpts = (_numbered(listing, evidence.load(best[:count]), False) for count in range(len(best), 0, -1))
    return next((excerpt for excerpt in excerpts if cautious_tokens(excerpt.text) <= room), None)


def _numbered(listing: Listing, sources: Sequence[Source], is_whole: bool) -> _Excerpt:
    dated = f", dated {listing.date}" if listing.date else ""
    head = f"{' '.join(listing.name.split())}{dated}; {'whole' if is_whole else 'its likeliest passages'}"
    text, spans = numbered(sources)
    return _Excerpt(listing, f"{head}\n{text}", spans, is_whole)


def _batches(excerpts: Iterator[_Excerpt], room: int) -> Iterator[list[_Excerpt]]:
    batch: list[_Excerpt] = []
    left = room
    for excerpt in excerpts:
        needed = cautious_tokens(excerpt.text)
        if batch and (len(batch) == DOCUMENTS_PER_CALL or needed > left):
            yield batch
            batch, left = [], room
        batch.append(excerpt)
        left -= needed
    if batch:
        yield batch
