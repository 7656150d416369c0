"""Converts a Python caller's input (paths or LangChain documents) to paths and `Document`s."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from hoptrace.domain.documents import Document
from hoptrace.domain.errors import UsageError
from hoptrace.domain.hashing import content_id
from hoptrace.ingest.dates import iso_date
from hoptrace.ingest.metadata import plain_metadata
from hoptrace.ingest.text_file import clean

if TYPE_CHECKING:
    from langchain_core.documents import Document as LangChainDocument


def paths_and_documents(sources: Any) -> tuple[list[str], list[Document]]:
    """From one path or LangChain document, or from any number of them."""
    is_many = isinstance(sources, Iterable) and not isinstance(sources, str | bytes)
    items = list(sources) if is_many and not hasattr(sources, "page_content") else [sources]
    paths = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
    return paths, _from_langchain([item for item in items if not isinstance(item, str | os.PathLike)])


def documents_of_graph_input(given: object) -> list[Document]:
    """A server's client can send only JSON."""
    from langchain_core.documents import Document as LangChainDocument

    try:
        documents = TypeAdapter(list[LangChainDocument]).validate_python(given)
    except (ValidationError, TypeError):
        raise UsageError(
            'documents must be a list of {"page_content": TEXT, "id": ID, "metadata": {}}.'
        ) from None
    return _from_langchain(documents)


def _from_langchain(given: "Sequence[LangChainDocument | Document]") -> list[Document]:
    """A document's id is its own, else its source and page.

    Splitters give many pieces one source, so where texts share an id, each also gets a mark of its text.
    """
    documents = list(
        dict.fromkeys(item if isinstance(item, Document) else _converted(item) for item in given)
    )
    uses = Counter(document.id for document in documents)
    return [replace(d, id=f"{d.id}#{content_id(d.text)[:8]}") if uses[d.id] > 1 else d for d in documents]


def _converted(given: "LangChainDocument") -> Document:
    if not hasattr(given, "page_content"):
        raise UsageError(f"index takes paths and LangChain documents, not a {type(given).__name__}.")
    from hoptrace.ingest.formats.markdown import with_tables

    metadata, text = given.metadata, clean(given.page_content)
    id = given.id or metadata.get("id")
    if id is None and "source" in metadata:
        places = (f"#{name}={metadata[name]}" for name in ("page", "row", "start_index") if name in metadata)
        id = f"{metadata['source']}{''.join(places)}"
    title, date = clean(str(metadata.get("title") or "")), iso_date(str(metadata.get("date") or ""))
    return with_tables(
        Document(
            clean(content_id(text) if id is None else str(id)),
            text,
            title,
            date=date,
            metadata=plain_metadata(metadata),
        )
    )
