"""Every occurrence of a text or a pattern, each with a line that can be cited."""

from collections.abc import Iterator, Sequence

from hoptrace.domain.citations import Citation
from hoptrace.domain.documents import Span
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter
from hoptrace.domain.reports import Found
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.patterns import as_regex, check_pattern, compiled
from hoptrace.tools.evidence.quotes import citations_in
from hoptrace.tools.occurrences import scan
from hoptrace.tools.search.filters import matching

AROUND = 100  # characters of its line on each side of a match
LONGEST_MATCH = 1000  # characters that are quoted


def find(ledger: Ledger, text: str, regex: bool, filter: Filter | None, limit: int, seconds: float) -> Found:
    check_pattern(text)
    compiled(pattern := text if regex else as_regex(text))
    if limit < 0:
        raise UsageError(f"limit must be at least 0, not {limit}.")
    with ledger.read():
        listings = {item.id: item for item in matching(ledger, filter)}
        ids = list(listings)
        found = scan(ledger, ids, pattern, limit, seconds)
        matches: list[Citation] = []
        for id, own in found.items():
            if spans := own.spans[: limit - len(matches)]:
                matches += _cited(ledger, listings[id], spans)
        counts = {id: own.count for id, own in found.items()}
        total = sum(counts.values())
        return Found(
            total, len(ids), matches, counts, ledger.outlines.unread_pages(ids), len(matches) < total
        )


def _cited(ledger: Ledger, item: Listing, spans: Sequence[Span]) -> Iterator[Citation]:
    text = ledger.documents.text(item.id) or ""
    lines = (
        (*_line_at(text, own.start, min(own.end, own.start + LONGEST_MATCH)), own.start) for own in spans
    )
    return citations_in(ledger, item, text, lines)


def _line_at(text: str, start: int, end: int) -> tuple[int, int]:
    """The match with the rest of its line, or as many whole words of that as are near."""
    first, last = max(0, start - AROUND), end + AROUND
    before, after = text[first:start].rpartition("\n"), text[end:last].partition("\n")
    lead = before[2] if before[1] or not first else before[2].partition(" ")[2] or before[2]
    rest = after[0] if after[1] or last >= len(text) else after[0].rpartition(" ")[0] or after[0]
    return start - len(lead.lstrip()), end + len(rest.rstrip())
