"""The documents that one question may use."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz import fuzz, process, utils

from hoptrace.domain.answers import Scope
from hoptrace.domain.documents import Passage
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter
from hoptrace.domain.graph import Json
from hoptrace.domain.moves import Ids, LeftOut
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.tools.search.filters import let_in
from hoptrace.tools.search.search import Bounds, Search

MOST_NAMED = 16  # documents, of which all are named
MOST_DESCRIBED = 4
SHORT_DOCUMENT = 8  # passages; it needs no description, and its passages are shown whole


class WrongMove(Exception):
    """A tool raises it for arguments that it cannot use. The model is told, and the question goes on."""

    def __init__(self, what: str, how: str = "") -> None:
        super().__init__(what)
        self.left_out = LeftOut(what, how, is_limit=False)

    @classmethod
    @contextmanager
    def for_mistakes(cls, prefix: str = "") -> Iterator[None]:
        """What would be a caller's mistake is the model's here."""
        try:
            yield
        except UsageError as error:
            raise cls(prefix + error.cause) from None


@dataclass(frozen=True)
class Library:
    ledger: Ledger
    search: Search
    filter: Filter | None = None
    as_of: str | None = None
    scope: Scope = "auto"
    question: str = ""
    earlier: Sequence[str] = ()  # the turns that the question follows up
    ids: Ids = field(default_factory=Ids)
    is_first_look: bool = False  # no agent chose this move, so it should cost little
    is_repeat: bool = False  # it was asked for again, or can never be, so it should hold nothing back

    @cached_property
    def listings(self) -> list[Listing]:
        documents, filter = self.ledger.documents, self.filter
        listings = (
            documents.listings(self.search.documents_within(filter))
            if filter
            else documents.shared_listings()
        )
        return [item for item in listings if not self.as_of or (item.date or "") <= self.as_of]

    @property
    def wants_communities(self) -> bool:
        return self.scope in ("global", "hybrid")

    def named(self, names: Sequence[str]) -> list[Listing]:
        """By the names that a prompt shows, or globs over them. None at all means every document."""
        if not names:
            return self.listings
        by_name = {" ".join(item.name.split()): item for item in self.listings}
        chosen: dict[str, Listing] = {}
        for name in map(str.strip, names):
            ids = {by_name[name].id} if name in by_name else set(let_in(self.listings, Filter([name])))
            if not ids:
                near = process.extract(
                    name, list(by_name), scorer=fuzz.WRatio, processor=utils.default_process, limit=3
                )
                nearest = "; ".join(other for other, *_ in near)
                raise WrongMove(f"No document is named {name}.", f"The nearest names: {nearest}")
            chosen |= {item.id: item for item in self.listings if item.id in ids}
        return list(chosen.values())

    def for_replay(self, names: Sequence[str]) -> list[str] | None:
        """Their ids, or None for all documents, so that a replay notices a new one."""
        return [item.id for item in self.named(names)] if names or self.filter or self.as_of else None

    def bounds(self, names: Sequence[str] = ()) -> Bounds:
        return Bounds(
            self.as_of, self.filter, tuple(item.id for item in self.named(names)) if names else None
        )

    def passages(self, document_id: str) -> list[Passage]:
        found = self.ledger.passages.by_number(self.ledger.passages.numbers_in([document_id]))
        return sorted(found.values(), key=lambda passage: passage.start)

    def describe(self, briefly: bool = False) -> str:
        """The likeliest long documents with what they are, and the names of a few others."""
        if not (listings := self.listings):
            return "There are no documents."
        likeliest = self.search.likeliest_documents(self.question, self.bounds(), MOST_DESCRIBED)
        sizes, by_id = self.ledger.passages.counts_in(likeliest), {item.id: item for item in listings}
        long = [by_id[id] for id in likeliest if id in by_id and sizes.get(id, 0) > SHORT_DOCUMENT]
        lines = [f"There are {len(listings):,} documents."]
        if long:
            lines += ["The likeliest:", *(f"- {_entry(i) if briefly else self._described(i)}" for i in long)]
        if len(listings) <= MOST_NAMED and (others := [item for item in listings if item not in long]):
            lines.append(("The others: " if long else "") + " | ".join(map(_entry, others)))
        return "\n".join(lines)

    def _described(self, item: Listing) -> str:
        pages = len(self.ledger.outlines.page_starts(item.id))
        facts = [item.kind or item.title, item.owner, item.period, f"{pages} pages" if pages else ""]
        said = "; ".join(" ".join(fact[:80].split()) for fact in facts if fact and fact != item.name)
        return f"{_entry(item)}: {said}" if said else _entry(item)


def listings_again(ledger: Ledger, ids: Json) -> list[Listing]:
    """Those that `Library.for_replay` named."""
    listings = ledger.documents.listings(None if ids is None else map(str, ids))
    if gone := sorted(set(map(str, ids or ())) - {item.id for item in listings}):
        raise UsageError(f"The document {gone[0]} is gone.")
    return listings


def _entry(listing: Listing) -> str:
    return " ".join(listing.name[:200].split()) + (f" ({listing.date})" if listing.date else "")
