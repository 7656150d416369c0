"""Asks on a thread, and keeps the whole answer beside its messages."""

import time
from typing import Any

from hoptrace.domain.answers import Answer
from hoptrace.domain.conversations import Choice, Exchange
from hoptrace.domain.reports import DRAFT, OnProgress, Progress
from hoptrace.graphs.run import run_graph
from hoptrace.operations.browse.choices import choice_of, names_in
from hoptrace.operations.parts import WorkspaceParts


def ask_on_thread(
    parts: WorkspaceParts, given: dict[str, Any], thread: str, choice: Choice | None, on_progress: OnProgress
) -> Answer:
    """`given` is the ask graph's input. `choice` is how its filter was chosen, if that was on the page."""
    history, started, steps = parts.stores.history, time.monotonic(), []
    listings = parts.ledger.documents.listings() if given["documents"] else []
    choice = choice or choice_of(listings, given["documents"], given["where"])

    def on_step(step: Progress) -> None:
        if step.step != DRAFT:
            steps.append(step)
        on_progress(step)

    with history.in_use(thread):
        state = run_graph(parts.ask_graph, given, thread, on_step)
        [(_, question)], seconds = given["messages"], time.monotonic() - started
        names = names_in(listings, choice)
        exchange = Exchange(question, state["answer"], seconds, steps, choice, names, given["as_of"])
        history.add(thread, exchange, len(state["messages"]))
    return exchange.answer
