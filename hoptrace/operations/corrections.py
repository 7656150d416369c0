"""A user's corrections to the typed graph: decisions on proposed types, and merges undone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hoptrace.domain.errors import UsageError
from hoptrace.domain.schema import NewTypes
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.review import column_named
from hoptrace.operations.settle import settled_after


def change_schema(
    parts: WorkspaceParts, rulings: Mapping[str, bool], new_types: NewTypes | None, dropped: Sequence[str]
) -> None:
    schemas = parts.ledger.schemas
    with settled_after(parts):
        for column in {column_named(parts.ledger, name) for name in dropped}:
            parts.ledger.columns.drop(column)
        schemas.record_user_decisions(rulings)
        if new_types:
            schemas.set_growth(replace(schemas.growth(), new_types=new_types))


def undo_merge(parts: WorkspaceParts, merge_id: str) -> None:
    with settled_after(parts):
        if not parts.ledger.entities.keep_apart(merge_id):
            raise UsageError(f"There is no merge {merge_id}.", "See `hoptrace merges`.")
