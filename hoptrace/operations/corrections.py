"""A user's corrections to the typed graph: decisions on proposed types, and merges undone."""

from collections.abc import Mapping
from dataclasses import replace

from hoptrace.domain.errors import UsageError
from hoptrace.domain.schema import NewTypes
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.settle import settled_after


def change_schema(parts: WorkspaceParts, rulings: Mapping[str, bool], new_types: NewTypes | None) -> None:
    schemas = parts.ledger.schemas
    with settled_after(parts):
        schemas.record_user_decisions(rulings)
        if new_types:
            schemas.set_growth(replace(schemas.growth(), new_types=new_types))


def undo_merge(parts: WorkspaceParts, merge_id: str) -> None:
    with settled_after(parts):
        if not parts.ledger.entities.keep_apart(merge_id):
            raise UsageError(f"There is no merge {merge_id}.", "See `hoptrace merges`.")
