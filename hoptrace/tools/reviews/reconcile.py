"""Gives one spelling to those of a column's values that mean the same."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from hoptrace.domain.columns import CellValue, Column, StoredCell
from hoptrace.domain.hashing import content_id
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.resolution.keys import name_words, numerals
from hoptrace.tools.reviews.checks import entity_key

VALUES_PER_CALL = 200
LONGEST_VALUE = 80  # characters; a longer one is prose, which nobody groups by

SameValues = Callable[[Column, Sequence[str]], list[list[str]]]


def reconcile(ledger: Ledger, column: Column, document_ids: Sequence[str], same_values: SameValues) -> None:
    """It asks only about values that were not yet compared, and sees only these documents'."""
    if column.type not in ("text", "entity", "list"):
        return
    cells = {id: cell for id, cell in ledger.cells.of(column, document_ids).items() if cell.status == "found"}
    marks = Counter(cell.reconciled for cell in cells.values() if cell.reading != "corrected")
    if not marks or (len(marks) == 1 and "" not in marks):
        return
    mark = next((own for own, _ in marks.most_common() if own), content_id(*sorted(cells)))
    settled = [cell for cell in cells.values() if cell.reconciled == mark]
    spelling = _spellings(column, list(cells.values()), settled, same_values)

    def respelt(value: CellValue) -> CellValue:
        if isinstance(value, list):
            return list(dict.fromkeys(spelling.get(_key(item), item) for item in value))
        return spelling.get(_key(str(value)), value)

    changed = {id: respelt(cell.value) for id, cell in cells.items()}
    ledger.cells.reconcile(
        column,
        mark,
        {
            id: (cells[id].value, value, entity_key(column, value, id))
            for id, value in changed.items()
            if (value, mark) != (cells[id].value, cells[id].reconciled)
        },
    )


def _spellings(
    column: Column, cells: Sequence[StoredCell], settled: Sequence[StoredCell], same_values: SameValues
) -> Mapping[str, str]:
    """By each value's key."""
    old = {_key(item): item for cell in settled for item in _items(cell.value)}
    known = {
        _key(c.stated): c.value for c in settled if isinstance(c.stated, str) and isinstance(c.value, str)
    } | old
    counts = Counter(item for cell in cells for item in _items(cell.value))
    new: dict[str, str] = {}
    for item in sorted(counts, key=lambda item: (-counts[item], item)):
        if _key(item) not in known:
            new.setdefault(_key(item), item)
    values = [item for _, item in sorted((old | new).items())]
    moved: dict[str, str] = {}
    for batch in (values[at : at + VALUES_PER_CALL] for at in range(0, len(values), VALUES_PER_CALL)):
        if batch[1:] and any(_key(item) in new for item in batch):
            for group in filter(None, same_values(column, batch)):
                # A spelling that is in use stays. Merges do not chain, and other numbers are other values.
                best = next((item for item in group if _key(item) in old), group[0])
                if best not in moved:
                    same = (item for item in group if _key(item) in new and _numbers(item) == _numbers(best))
                    moved |= {item: best for item in same if item != best and item not in moved.values()}
    return {key: moved.get(item, item) for key, item in (known | new).items()}


def _items(value: CellValue) -> Iterator[str]:
    return (
        item for item in (value if isinstance(value, list) else [str(value)]) if len(item) <= LONGEST_VALUE
    )


def _key(value: str) -> str:
    """Signs count: -5% is not 5."""
    return " ".join(value.casefold().split()).rstrip(".")


def _numbers(value: str) -> frozenset[str]:
    return frozenset(numerals(" ".join(name_words(value))))
