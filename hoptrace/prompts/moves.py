"""The moves that the decomposer, the answerer and the judge may ask for."""

from typing import Literal

from pydantic import BaseModel

FUNCTIONS = """\
numbers without units or separators, + - * / ** and comparisons, abs, min, max, sum, avg, round(x, places), \
and dates in quotes with add_days, add_months, add_years, days_between, year and weekday, \
such as add_days("2023-05-08", -7)"""
MOVES = """\
A move is one of these. Name documents exactly as they are shown, or by a glob such as "2023*".
- search: text is a question or key words, naming what is already known and never "it" or "the director". \
documents narrows it. by is "words" for an exact name, code or phrase, or "meaning" for a paraphrase.
- read: documents whole, which is how to learn that one does not say something. Of a long one, text names a \
section. Or around is a passage such as P3, for the text before and after it.
- sweep: puts the question in text to each of documents, or to all if none is named, and counts those that \
have it. Use it for "which", "how many" or "all" across documents, since a search finds only some.
- query: text is a question for the graph of facts, or for all the rows of a table (name its document): to \
count, sum, filter or rank more rows than are shown.
- calculate: text is an expression.
- survey: the themes of the topic in text, or with no text, of the whole collection."""


class AskedMove(BaseModel):
    move: Literal["search", "read", "sweep", "query", "calculate", "survey"]
    text: str | None = None
    documents: list[str] = []
    by: Literal["words", "meaning", "both"] | None = None
    around: str | None = None
