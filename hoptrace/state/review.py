"""The state of the subgraph that fills a review's cells. It is never checkpointed: the ledger is."""

import operator
from typing import Annotated, Any

from typing_extensions import TypedDict

from hoptrace.domain.columns import Column, Portion
from hoptrace.domain.usage import Usage


class ReviewInput(TypedDict):
    columns: list[Column]
    documents: list[str]  # ids
    whole: bool
    tokens: int | None  # the most that it should spend; None leaves that to the run's own limits


class ReviewState(ReviewInput):
    missing: dict[str, tuple[Column, ...]]  # by document
    budget: int  # tokens, for reading in part
    rest: dict[tuple[str, str], Any]  # the likely sentences that the first look left, by document and column
    batches: list[tuple[Portion, ...]]
    wave: tuple[int, int]  # the batches that are running
    usage: Annotated[Usage, operator.add]
    failures: Annotated[list[tuple[str, str]], operator.add]  # a document's id, and why it was not read
    notes: Annotated[list[str], operator.add]
    out_of_budget: Annotated[bool, operator.or_]
