"""What a source holds and its text lacks, in the words of the report."""

from collections.abc import Iterable

from hoptrace.domain.documents import Document, Failure

MAX_PLACES = 10


class LeftOut:
    def __init__(self) -> None:
        self._places: dict[str, dict[str, None]] = {}

    def add(self, what: str, place: str = "") -> None:
        self._places.setdefault(what, {}).update({place: None} if place else {})

    def phrases(self) -> tuple[str, ...]:
        return tuple(what + _listed(list(places)) for what, places in self._places.items())


def _listed(places: list[str]) -> str:
    more = f" and {len(places) - MAX_PLACES:,} more" if places[MAX_PLACES:] else ""
    return f" ({', '.join(places[:MAX_PLACES])}{more})" if places else ""


def but_for(document: Document) -> str:
    return f", but for {'; '.join(document.left_out)}" if document.left_out else ""


def remarks_on(items: Iterable[Document | Failure]) -> tuple[Failure, ...]:
    return tuple(
        Failure(item.id, f"read{but_for(item)}.")
        for item in items
        if isinstance(item, Document) and item.left_out
    )
