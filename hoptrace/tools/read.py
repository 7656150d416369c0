"""Finds the documents that an agent names, and the passages to read of one."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process, utils

from hoptrace.domain.documents import Passage
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter
from hoptrace.domain.plans import Move
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.words import padded, size
from hoptrace.tools.search.filters import matching
from hoptrace.tools.search.search import Search

READ_WHOLE = 40_000  # characters in one move, about 10,000 tokens
AROUND = 2  # passages on each side
HEADINGS_SHOWN = 80


class UnknownDocument(LookupError):
    """Its message is for the agent that named it."""


@dataclass(frozen=True)
class Library:
    """The documents that one question may use."""

    ledger: Ledger
    search: Search
    filter: Filter | None
    as_of: str | None

    def all(self) -> list[Listing]:
        ids = self.search.documents_within(self.filter) if self.filter else None
        listings = self.ledger.documents.listings(ids)
        return [item for item in listings if not self.as_of or (item.date or "") <= self.as_of]

    def named(self, names: Sequence[str]) -> list[Listing]:
        """By the names that a prompt shows, or globs over them. None at all means every document."""
        listings = self.all()
        by_name = {" ".join(item.name.split()): item for item in listings}
        chosen: dict[str, Listing] = {}
        for name in names:
            if exact := by_name.get(name):
                chosen[exact.id] = exact
                continue
            try:
                ids = set(matching(listings, Filter([name])))
            except UsageError:
                near = process.extract(
                    name, list(by_name), scorer=fuzz.WRatio, processor=utils.default_process, limit=3
                )
                raise UnknownDocument(
                    f"no document is named {name}. The nearest names: {'; '.join(n for n, *_ in near)}"
                ) from None
            chosen |= {item.id: item for item in listings if item.id in ids}
        return list(chosen.values()) if names else listings

    def passages(self, document_id: str) -> list[Passage]:
        found = self.ledger.passages.by_number(self.ledger.passages.numbers_in([document_id]))
        return sorted(found.values(), key=lambda passage: passage.start)


def read(library: Library, move: Move) -> tuple[list[Passage], list[Listing], str]:
    """The passages, the documents that they are the whole of, and a note for the agent."""
    if move.around:
        found = library.ledger.passages.get([move.around])
        own = library.passages(found[0].document_id) if found else []
        at = next((at for at, passage in enumerate(own) if passage.id == move.around), 0)
        return own[max(0, at - AROUND) : at + AROUND + 1], [], ""
    if not move.documents:
        raise UnknownDocument("it named no document")
    passages: list[Passage] = []
    whole, notes, room = [], [], READ_WHOLE
    for listing in library.named(move.documents):
        own = library.passages(listing.id)
        section = [p for p in own if move.text and padded(move.text) in padded(p.heading)]
        if (length := sum(size(passage.text) for passage in own)) <= room:
            passages, room = passages + own, room - length
            whole.append(listing)
        elif room < READ_WHOLE // 10:
            notes.append(f"There was no room for {listing.name} and those after it. Sweep them.")
            break
        elif section:
            fitting = [p for p in section if (room := room - size(p.text)) >= 0]
            passages += fitting
            notes.append(f"{len(fitting)} of that section's {len(section)} passages are shown.")
        else:
            headings = list(dict.fromkeys(p.heading.rpartition(" > ")[2][:70] for p in own if p.heading))
            passages += own[:1]
            notes.append(
                f"{listing.name} is too long to read whole ({len(own)} passages). Read a section, or search"
                f" within it. Its headings: {' | '.join(headings[:HEADINGS_SHOWN]) or 'none'}"
            )
    return passages, whole, " ".join(notes)
