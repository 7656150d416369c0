"""Which documents a user's filter lets in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from hoptrace.domain.answers import as_text
from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter, value_text
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.documents import Listing

OWN_KEYS = ("title", "date", "source")  # that every document has


def matching(ledger: Ledger, filter: Filter | None) -> list[Listing]:
    """A filter that matches nothing is an error, so that it cannot pass for "not found"."""
    listings = ledger.documents.listings()
    if not filter:
        return listings
    if not (ids := set(let_in(with_cells(ledger, listings, filter), filter))):
        raise UsageError(f"No document matches the filter: {filter}.")
    return [item for item in listings if item.id in ids]


def with_cells(ledger: Ledger, listings: Sequence[Listing], filter: Filter) -> Sequence[Listing]:
    """With the cells that `filter` names as metadata.

    A key that any document has as metadata never means a column, or a model's reading could let others in.
    """
    columns = {key: column for key, _ in filter.where if (column := ledger.columns.named(key))}
    for key in columns.keys() - {*OWN_KEYS, *(ledger.documents.metadata_keys() if columns else ())}:
        cells = ledger.cells.of(columns[key], (item.id for item in listings))
        values = {id: cell.plain(columns[key]) for id, cell in cells.items()}
        spelt = {id: [own, as_text(own)] if isinstance(own, bool) else own for id, own in values.items()}
        listings = [replace(item, metadata={**item.metadata, key: spelt.get(item.id)}) for item in listings]
    return listings


def let_in(listings: Sequence[Listing], filter: Filter) -> list[str]:
    kept = [item for item in listings if all(_has(item, key, values) for key, values in filter.where)]
    if filter.documents is not None:
        ids = {item.id for item in listings}
        exact = ids.intersection(filter.documents)
        patterns = [form for given in filter.documents if given not in ids for form in _forms(given)]
        kept = [item for item in kept if item.id in exact or _is_named(item, patterns)]
    return [item.id for item in kept]


def _has(item: Listing, key: str, values: Iterable[str]) -> bool:
    held = item.metadata.get(key, getattr(item, key) if key in OWN_KEYS else None)
    own = held if isinstance(held, list) else [] if held is None else [held]
    return not {value_text(value).casefold() for value in own}.isdisjoint(map(str.casefold, values))


def _forms(given: str) -> list[str]:
    """As a path from the current folder, or the end of a path; and all that lies under either."""
    if not given.strip() or "\0" in given:
        return []
    path = Path(given).expanduser() if given.startswith("~/") else Path(given)
    places = [
        path.resolve().as_posix(),
        *([] if path.is_absolute() else [path.as_posix(), f"*/{path.as_posix()}"]),
    ]
    # A bracket may be part of a name, as in "[draft] lease.pdf".
    places += [place.replace("[", "[[]") for place in places if "[" in place]
    return [form for place in places for form in (place, f"{place.rstrip('/')}/*")]


def _is_named(item: Listing, patterns: Sequence[str]) -> bool:
    names = {name.replace("\\", "/") for name in (item.id, item.source, item.name) if name}
    return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)
