"""Finds where a labelled phrase or page stands in its documents."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hoptrace.domain.documents import Document, Span

WORD_OR_FIGURE = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


@dataclass(frozen=True, slots=True)
class Evidence:
    """A phrase or a page that supports an answer. Any one of its places will do."""

    phrase: str
    spans: tuple[Span, ...]  # where it stands as written
    rows: tuple[Span, ...] = ()  # where a table's row holds its words and figures, with headers between
    pages: tuple[tuple[str, int], ...] = ()  # a document's id and a page, on which any passage will do


def locate(phrase: str, documents: Sequence[Document], *, in_rows: bool = False) -> Evidence:
    """Any white space matches any other."""
    pattern = re.compile(r"\s+".join(map(re.escape, phrase.split())))
    spans = (Span(d.id, *match.span()) for d in documents for match in pattern.finditer(d.text))
    has_figure = any(map(str.isdigit, phrase))
    rows = (row for d in documents for row in _rows(phrase, d)) if in_rows and has_figure else ()
    return Evidence(phrase, tuple(spans), tuple(rows))


def _rows(phrase: str, document: Document) -> Iterator[Span]:
    """From the start of each row that holds the phrase's words in order, to the last of them."""
    wanted = WORD_OR_FIGURE.findall(phrase.casefold())
    for row in (row for table in document.tables for row in table.rows):
        held = 0
        for word in WORD_OR_FIGURE.finditer(document.text, row.start, row.end):
            held += word[0].casefold() == wanted[held]
            if held == len(wanted):
                yield Span(document.id, row.start, word.end())
                break
