"""What documents can be chosen by: their names, their folders and their metadata."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from hoptrace.domain.conversations import Choice
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter, filter_options, make_filter, value_text
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing
from hoptrace.text.words import matcher
from hoptrace.tools.search.filters import let_in

MOST_OPTIONS = 100  # of each list; a search finds the others
MOST_VALUES = 12  # of each key
LONGEST_VALUE = 80


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    name: str
    documents: int = 1


@dataclass(frozen=True, slots=True)
class Options:
    total: int
    chosen: int  # how many documents the choice lets in
    found: int  # how many have a name like the search
    documents: list[Option]
    folders: list[Option]
    metadata: dict[str, list[Option]] = field(default_factory=dict)


def options_for(listings: Sequence[Listing], choice: Choice, search: str) -> Options:
    is_found, folders = matcher(search), _folders(listings)
    documents = [Option(item.id, item.name) for item in listings if is_found(item.name, item.title)]
    metadata: dict[str, list[Option]] = {}
    for (key, value), count in Counter(pair for item in listings for pair in _values(item)).most_common():
        # A value that only one of many documents has would crowd the list, so a search must find it.
        is_offered = is_found(key, value) if search.strip() else count > 1 or len(listings) <= MOST_VALUES
        if is_offered and len(metadata.get(key, ())) < MOST_VALUES:
            metadata.setdefault(key, []).append(Option(value, value, count))
    return Options(
        len(listings),
        len(let_in(listings, filter_for(listings, choice) or Filter())),
        len(documents),
        documents[:MOST_OPTIONS],
        [folder for folder in folders if is_found(folder.name)][:MOST_OPTIONS],
        dict(list(metadata.items())[:MOST_OPTIONS]),
    )


def filter_for(listings: Sequence[Listing], choice: Choice) -> Filter | None:
    """By exact ids, since a pattern would also take a folder or a file of that name elsewhere."""
    ids, folders = set(choice.documents), set(choice.folders)
    named = [item.id for item in listings if item.id in ids or not folders.isdisjoint(_above(item))]
    return make_filter(named if ids or folders else None, choice.where)


def options_of(ledger: Ledger, choice: Choice) -> dict[str, object]:
    """As the ask graph takes them."""
    listings = [] if choice == Choice() else ledger.documents.listings()
    if (filter := filter_for(listings, choice)) and not let_in(listings, filter):
        raise UsageError("No document matches your choice. Choose others, or all.")
    return filter_options(filter and filter.documents, choice.where)


def choice_of(listings: Sequence[Listing], patterns: list[str] | None, where: dict[str, list[str]]) -> Choice:
    """A program's filter, as the page shows it and asks on with it."""
    return Choice(let_in(listings, Filter(patterns)) if patterns else [], where=where)


def names_in(listings: Sequence[Listing], choice: Choice) -> dict[str, str]:
    ids = {*choice.documents, *choice.folders}
    named: Iterable[Listing | Option] = [*listings, *(_folders(listings) if choice.folders else ())]
    return {item.id: item.name for item in named if item.id in ids}


def _above(item: Listing) -> list[str]:
    parts = item.source.replace("\\", "/").split("/")
    return ["/".join(parts[:end]) + "/" for end in range(1, len(parts))]


def _folders(listings: Sequence[Listing]) -> list[Option]:
    """Named from the deepest folder that holds all of the server's own files."""
    counts = Counter(folder for item in listings for folder in _above(item))
    rooted = {folder: count for folder, count in counts.items() if folder[0] == "/" or folder[1:3] == ":/"}
    most = max(rooted.values(), default=0)
    *_, hidden, _ = ["", "", *sorted((folder for folder in rooted if rooted[folder] == most), key=len)]
    return [
        Option(folder, folder.removeprefix(hidden), count)
        for folder, count in sorted(counts.items())
        if not hidden.startswith(folder) and count < len(listings)
    ]


def _values(item: Listing) -> Iterator[tuple[str, str]]:
    for key, held in item.metadata.items():
        values = held if isinstance(held, list) else [held]
        texts = dict.fromkeys(value_text(one) for one in values if isinstance(one, str | int | float))
        yield from ((key, text) for text in texts if 0 < len(text) <= LONGEST_VALUE)
