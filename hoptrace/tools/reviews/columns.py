"""Which stored column a wanted one is, and which of its cells are still to be read."""

from collections.abc import Sequence
from dataclasses import replace

from hoptrace.domain.columns import Column
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.search.filters import OWN_KEYS


def as_stored(wanted: Column, stored: Sequence[Column]) -> Column:
    """With the key, the type and the words of the stored one that asks the same, if there is one.

    A model names a stored column in place of a question.
    """

    def is_same(column: Column) -> bool:
        texts = (column.question, *([] if wanted.name else [column.name]))
        is_asked = " ".join(wanted.question.casefold().split()) in (
            " ".join(text.casefold().split()) for text in texts
        )
        return is_asked and (wanted.type is None or wanted.kind == column.kind)

    if same := sorted(filter(is_same, stored), key=lambda column: column.name != wanted.name):
        return replace(same[0], name=wanted.name, question=wanted.question) if wanted.name else same[0]
    return replace(wanted, key=wanted.own_key())


def store_columns(
    ledger: Ledger, columns: Sequence[Column], are_named: Sequence[bool]
) -> tuple[list[Column], list[str]]:
    """A name that a user gave takes the place of an older column's. One that a model made gives way."""
    made, notes = [], []
    with ledger.write():
        for column, is_named in zip(columns, are_named, strict=True):
            stored = ledger.columns.all()
            if all(own.key != column.key for own in stored):
                column = replace(column, key=column.own_key())
            if not is_named:
                taken = {*OWN_KEYS, *ledger.documents.metadata_keys()}
                same = sorted(
                    (own for own in stored if own.key == column.key), key=lambda own: own.name != column.name
                )
                column = replace(
                    column, name=same[0].name if same else ledger.columns.free_name(column.name, taken)
                )
            if moved := ledger.columns.put(column):
                notes.append(
                    f"{column.name} stood for “{moved.question}”, whose cells are now under {moved.name}."
                )
            made.append(column)
    return list({column.name: column for column in made}.values()), notes


def missing_cells(
    ledger: Ledger, columns: Sequence[Column], document_ids: Sequence[str], whole: bool
) -> dict[str, tuple[Column, ...]]:
    """By document. To read `whole`, a cell read in part is missing too; those with a value come last."""
    stored = {
        c: ledger.cells.of(c, document_ids) for c in {column.key: column for column in columns}.values()
    }
    missing = {
        id: own
        for id in document_ids
        if (
            own := tuple(
                c
                for c, cells in stored.items()
                if id not in cells or (whole and cells[id].reading == "in part")
            )
        )
    }
    return dict(
        sorted(
            missing.items(),
            key=lambda row: all(row[0] in stored[c] and stored[c][row[0]].value for c in row[1]),
        )
    )
