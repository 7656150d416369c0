"""Asks within a conversation, and keeps the answer."""

import time
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import MessageLikeRepresentation

from hoptrace.api import Workspace, views
from hoptrace.domain.conversations import Choice, Exchange
from hoptrace.domain.errors import UsageError, WorkspaceError
from hoptrace.domain.filters import Filter
from hoptrace.domain.reports import DRAFT, OnProgress, Progress
from hoptrace.graphs.turns import TURNS_REMEMBERED, reply_message
from hoptrace.operations.browse.choices import filter_for, names_in
from hoptrace.surfaces.web.answers import PageAnswer, ask_after, page_answer
from hoptrace.tools.search.filters import let_in

MOST_TURNS = 200
LONGEST_TITLE = 120


@dataclass(frozen=True, slots=True)
class Turn:
    number: int
    question: str  # as it was typed
    answer: PageAnswer
    steps: list[Progress]
    choice: Choice
    names: dict[str, str]  # of the choice's documents and folders
    as_of: str | None


def as_turn(number: int, kept: Exchange) -> Turn:
    answer = page_answer(kept.answer, kept.seconds)
    return Turn(number, kept.question, answer, kept.steps, kept.choice, kept.names, kept.as_of)


def ask_within(
    workspace: Workspace,
    id: str,
    question: str,
    choice: Choice,
    follows: bool,
    on_progress: OnProgress,
    **options: Any,
) -> Turn:
    """Unless it `follows`, the question sees no earlier turn."""
    own, started = views(workspace), time.monotonic()
    if (length := own.conversations.length(id)) >= MOST_TURNS:
        raise UsageError(f"A conversation holds up to {MOST_TURNS} questions. Start a new one.")
    earlier: list[MessageLikeRepresentation] = []
    for old in own.conversations.exchanges(id, length - TURNS_REMEMBERED + 1) if follows else ():
        earlier += [("user", old.question), reply_message(old.answer, old.removals, old.filter)]
    removals, (filter, names) = own.removals(), _chosen(workspace, choice)
    steps: list[Progress] = []

    def on_step(step: Progress) -> None:
        steps.append(step)
        on_progress(step)

    chosen = {"documents": filter.documents, "where": dict(filter.where)} if filter else {}
    answer = ask_after(workspace, earlier, question, on_step, **chosen, **options)
    # Saved after a purge, it would bring the text back.
    if not all(own.has_document(cited.document_id) for cited in [*answer.citations, *answer.related]):
        raise WorkspaceError("A document that the answer quotes was removed meanwhile. Ask again.")
    seconds, taken = time.monotonic() - started, [step for step in steps if step.step != DRAFT]
    as_of = options.get("as_of")
    exchange = Exchange(question, answer, seconds, taken, choice, names, as_of, removals, str(filter or ""))
    return as_turn(own.conversations.add(id, " ".join(question.split())[:LONGEST_TITLE], exchange), exchange)


def _chosen(workspace: Workspace, choice: Choice) -> tuple[Filter | None, dict[str, str]]:
    listings = [] if choice == Choice() else workspace.documents()
    if (filter := filter_for(listings, choice)) and not let_in(listings, filter):
        raise UsageError("No document matches your choice. Choose others, or all.")
    return filter, names_in(listings, choice)
