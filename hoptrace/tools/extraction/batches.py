"""Finds the passages pending extraction, and batches them into calls."""

from collections.abc import Iterable, Iterator, Sequence

from hoptrace.domain.documents import Document
from hoptrace.domain.extraction import Excerpt
from hoptrace.models.tokens import estimate_tokens
from hoptrace.prompts.extractor import shown
from hoptrace.stores.ledger.extractions import START, Extractions, Place
from hoptrace.text.passages import split_document

PAGE = 200


def pending_excerpts(extractions: Extractions, signature: str, after: Place = START) -> Iterator[Excerpt]:
    while page := extractions.excerpts(extractions.pending(signature, after, PAGE)):
        yield from page
        after = page[-1].passage.document_id, page[-1].passage.start


def would_be_pending(
    extractions: Extractions, signature: str, documents: Sequence[Document]
) -> list[Excerpt]:
    """The passages that would be pending if `documents` were indexed. Writes nothing."""
    replaced = {document.id for document in documents}
    others = [e for e in pending_excerpts(extractions, signature) if e.passage.document_id not in replaced]
    new = [
        Excerpt(piece.passage, piece.sentences)
        for document in documents
        for piece in split_document(document)
    ]
    done = extractions.done(signature, [excerpt.passage.id for excerpt in new])
    waiting = others + [excerpt for excerpt in new if excerpt.passage.id not in done]
    return sorted(waiting, key=lambda excerpt: (excerpt.passage.document_id, excerpt.passage.start))


def in_batches(excerpts: Iterable[Excerpt], tokens: int) -> Iterator[list[Excerpt]]:
    batch: list[Excerpt] = []
    filled = 0
    for excerpt in excerpts:
        size = estimate_tokens(shown(excerpt, len(batch) + 1))
        if batch and filled + size > tokens:
            yield batch
            batch, filled = [], 0
        batch.append(excerpt)
        filled += size
    if batch:
        yield batch
