"""What a tool needs to have the graph gain a relation that a question asks for."""

from collections.abc import Sequence
from typing import Protocol

from hoptrace.domain.schema import SchemaType


class Growing(Protocol):
    def define(self, wanted: Sequence[str]) -> list[SchemaType]:
        """Adds relations, given in words, to the schema."""

    def read_on(self, relations: Sequence[str], document_ids: Sequence[str] | None) -> list[str]:
        """Reads what was not yet read for them. Returns a sentence on each gap that is left."""
