"""Which documents a user's filter lets in."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from hoptrace.domain.errors import UsageError
from hoptrace.domain.filters import Filter, value_text
from hoptrace.stores.ledger.documents import Listing


def matching(listings: Sequence[Listing], filter: Filter) -> list[str]:
    """Their ids. A filter that matches nothing is an error, so that it cannot pass for "not found"."""
    if not (ids := let_in(listings, filter)):
        raise UsageError(f"No document matches the filter: {filter}.")
    return ids


def let_in(listings: Sequence[Listing], filter: Filter) -> list[str]:
    kept = [item for item in listings if all(_has(item, key, values) for key, values in filter.where)]
    if filter.documents is not None:
        ids = {item.id for item in listings}
        exact = ids.intersection(filter.documents)
        patterns = [form for given in filter.documents if given not in ids for form in _forms(given)]
        kept = [item for item in kept if item.id in exact or _is_named(item, patterns)]
    return [item.id for item in kept]


def _has(item: Listing, key: str, values: Iterable[str]) -> bool:
    held = item.metadata.get(key, {"title": item.title, "date": item.date, "source": item.source}.get(key))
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
