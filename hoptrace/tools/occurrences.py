"""Where a pattern occurs in the documents' texts."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.domain.documents import Span
from hoptrace.domain.errors import UsageError
from hoptrace.models.budget import raise_if_cancelled
from hoptrace.stores.ledger import Ledger
from hoptrace.text.patterns import compiled


@dataclass(frozen=True)
class Occurrences:
    """In one document."""

    count: int
    spans: list[Span]  # of the first ones


def scan(ledger: Ledger, ids: Sequence[str], regex: str, most: int, seconds: float) -> dict[str, Occurrences]:
    """For the documents that have any. Each keeps at most `most` spans."""
    pattern, deadline, found = compiled(regex), time.monotonic() + seconds, {}

    def check_time() -> None:
        if time.monotonic() > deadline:
            raise UsageError(
                f"Finding it took over {seconds:g} seconds. Narrow the text or the documents.",
                "HOPTRACE_QUERY_SECONDS raises the limit.",
            )

    with ledger.read():
        for id in ids:
            count, spans = 0, []
            raise_if_cancelled()
            check_time()
            for match in pattern.finditer(ledger.documents.text(id) or ""):
                check_time()
                start, end = match.span()
                if start < end and (count := count + 1) <= most:
                    spans.append(Span(id, start, end))
            if count:
                found[id] = Occurrences(count, spans)
    return found
