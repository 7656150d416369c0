"""A workspace as a LangChain retriever and as a tool."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, StructuredTool

from hoptrace.domain.answers import Answer
from hoptrace.domain.documents import Passage
from hoptrace.operations.answer_text import with_sources


class ChainRetriever(BaseRetriever):
    search: Callable[[str, int], list[Passage]]
    k: int

    def _get_relevant_documents(self, query: str, **_: Any) -> list[Document]:
        return [_as_document(passage) for passage in self.search(query, self.k)]


def _as_document(passage: Passage) -> Document:
    """Where a key of its metadata is also a field of the passage, the field wins if it is set."""
    fields = {key: value for key, value in asdict(passage).items() if key not in ("text", "metadata")}
    own = {key: value for key, value in fields.items() if value is not None}
    return Document(passage.text, id=passage.id, metadata={**fields, **passage.metadata, **own})


def make_retriever(search: Callable[[str, int], list[Passage]], k: int) -> BaseRetriever:
    return ChainRetriever(search=search, k=k)


def make_tool(ask: Callable[[str], Answer]) -> BaseTool:
    def hoptrace(question: str) -> tuple[str, Answer]:
        """Answers a question from the knowledge base, with quotes from its sources.

        Pass the whole question, even one that takes several steps. It says so when it cannot answer.
        """
        answer = ask(question)
        return with_sources(answer), answer

    return StructuredTool.from_function(hoptrace, response_format="content_and_artifact")
