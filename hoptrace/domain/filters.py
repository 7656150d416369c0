"""The documents that a question may use, by name or metadata."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from types import UnionType

from hoptrace.domain.errors import UsageError

_SCALAR = str | int | float | bool


@dataclass(frozen=True, slots=True)
class Filter:
    """A document must match one of `documents`, and have one of the values of each key in `where`."""

    documents: Sequence[str] | None = None
    where: Sequence[tuple[str, Sequence[str]]] = ()

    def __str__(self) -> str:
        named = [] if self.documents is None else [f"documents {list(self.documents)}"]
        return " and ".join(
            [*named, *(f"{key} = {' or '.join(values) or '[]'}" for key, values in self.where)]
        )


def make_filter(documents: object, where: object, also_where: object = None) -> Filter | None:
    """From what a caller gave. An empty list matches nothing: it must never widen a search."""
    if isinstance(documents, str | PathLike):
        documents = [documents]
    if documents is not None and not _is_list_of(documents, str | PathLike):
        raise UsageError(
            'documents must be a list of ids, paths, folders or globs, such as ["leases/*.pdf"].'
        )
    wheres = [given for given in (where, also_where) if given is not None]
    if not all(isinstance(given, Mapping) for given in wheres):
        raise UsageError('where must be a mapping, such as {"team": "legal"}.')
    conditions = []
    for key, given in (pair for own in wheres if isinstance(own, Mapping) for pair in own.items()):
        values = [given] if isinstance(given, _SCALAR) else given
        if not _is_list_of(values, _SCALAR):
            raise UsageError(f"where takes a value or a list of values for {key!r}, and no operators.")
        conditions.append((str(key), tuple(map(value_text, values))))
    names = tuple(map(fspath, documents)) if isinstance(documents, list | tuple | set) else None
    return Filter(names, tuple(conditions)) if names is not None or conditions else None


def filter_options(documents: object, where: object) -> dict[str, object]:
    """As the ask graph takes them: plain values, which a thread can store."""
    is_many = isinstance(documents, Iterable) and not isinstance(documents, str | bytes | Mapping)
    filter = make_filter(list(documents) if is_many else documents, where) or Filter()  # type: ignore[call-overload]
    return {
        "documents": None if filter.documents is None else list(filter.documents),
        "where": {key: list(values) for key, values in filter.where},
    }


def value_text(value: object) -> str:
    """A command line gives only text, so 2023 and "2023" are one value."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_list_of(given: object, kind: type | UnionType) -> bool:
    return isinstance(given, list | tuple | set) and all(isinstance(item, kind) for item in given)
