"""A workspace as a LangChain retriever and as a tool."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, StructuredTool

from hoptrace.domain.answer_text import with_sources
from hoptrace.domain.answers import Answer
from hoptrace.domain.documents import Passage
from hoptrace.domain.errors import UsageError


class ChainRetriever(BaseRetriever):
    search: Callable[..., list[Passage]]
    k: int

    def _get_relevant_documents(
        self,
        query: str,
        *,
        k: int | None = None,
        filter: Mapping[str, Any] | None = None,
        documents: Sequence[str] | None = None,
        where: Mapping[str, Any] | None = None,
        **_: Any,
    ) -> list[Document]:
        """`filter` is LangChain's name for `where`."""
        if filter is not None and where is not None:
            raise UsageError("Give `filter` or `where`, and not both.")
        count = self.k if k is None else k
        found = self.search(query, count, documents=documents, where=where if filter is None else filter)
        return [_as_document(passage) for passage in found]

    async def _aget_relevant_documents(self, query: str, **options: Any) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, **options)


def _as_document(passage: Passage) -> Document:
    """Where a key of its metadata is also a field of the passage, the field wins if it is set."""
    fields = {key: value for key, value in asdict(passage).items() if key not in ("text", "metadata")}
    own = {key: value for key, value in fields.items() if value is not None}
    return Document(passage.text, id=passage.id, metadata={**fields, **passage.metadata, **own})


def make_retriever(search: Callable[..., list[Passage]], k: int) -> BaseRetriever:
    return ChainRetriever(search=search, k=k)


def make_tool(ask: Callable[[str], Answer], name: str, description: str | None) -> BaseTool:
    def hoptrace(question: str) -> tuple[str, Answer]:
        """Answers a question from the knowledge base, with quotes from its sources.

        Pass the whole question, even one that takes several steps. It says so when it cannot answer.
        """
        answer = ask(question)
        return with_sources(answer), answer

    return StructuredTool.from_function(
        hoptrace, name=name, description=description, response_format="content_and_artifact"
    )
