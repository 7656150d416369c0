"""The types that bound extraction."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["entity", "relation", "attribute"]
# proper: a name. term: a common noun, which may have synonyms. per_document: means nothing elsewhere.
Naming: TypeAlias = Literal["proper", "term", "per_document"]
NewTypes: TypeAlias = Literal["auto", "ask", "frozen"]
Standing: TypeAlias = Literal["accepted", "folded", "awaiting", "rejected", "proposed"]


def type_name(kind: Kind, written: str) -> str:
    """`LegalCase` for an entity type, and `filed_in` for the others, however it was written."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", written).lower())
    return "".join(map(str.capitalize, words)) if kind == "entity" else "_".join(words)


@dataclass(frozen=True, slots=True)
class SchemaType:
    kind: Kind
    name: str
    description: str = ""
    synonyms: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()  # the entity types at a relation's ends; empty allows any
    objects: tuple[str, ...] = ()
    one_at_a_time: bool = False  # a later value ends the earlier one
    modal: bool = False  # stated with "may" or "must not" by its nature, as a right or a ban is
    identifying: bool = False  # namesakes that differ in this attribute are different entities
    naming: Naming = "proper"
    learned: bool = False  # not in the seed
    is_held: bool = False  # not in the schema either, so its facts are marked


@dataclass(frozen=True, slots=True)
class Example:
    sentence: str
    reply: str  # the JSON that extraction should give for it


@dataclass(frozen=True)
class Schema:
    name: str
    types: tuple[SchemaType, ...]
    examples: tuple[Example, ...] = ()
    version: int = 1

    def of_kind(self, kind: Kind) -> list[SchemaType]:
        return [type for type in self.types if type.kind == kind]

    def find(self, kind: Kind, written: str) -> SchemaType | None:
        """The type with this name or synonym."""
        return self._by_name.get((kind, written)) or self._by_name.get((kind, type_name(kind, written)))

    def allows(self, relation: SchemaType, subject_type: str, object_type: str) -> bool:
        """A relation's ends are listed in seed types, so they say nothing against any other."""
        return all(
            not allowed
            or (found := self.find("entity", end)) is None
            or found.learned
            or found.name in allowed
            for end, allowed in ((subject_type, relation.subjects), (object_type, relation.objects))
        )

    @cached_property
    def _by_name(self) -> dict[tuple[Kind, str], SchemaType]:
        return {(type.kind, name): type for type in self.types for name in (*type.synonyms, type.name)}


@dataclass(frozen=True, slots=True)
class Proposal:
    """A type that extraction used and the seed lacks."""

    kind: Kind
    name: str
    description: str = ""
    confidence: float = 0.0
    support: int = 0  # documents that use it; copies of one text count once
    standing: Standing = "proposed"
    folded_into: str | None = None
    by_user: bool = False
    one_at_a_time: bool = False
    is_reversed: bool = False  # it is folded into a relation that runs the other way


@dataclass(frozen=True, slots=True)
class Growth:
    """When a proposed type joins the schema."""

    new_types: NewTypes = "auto"
    type_confidence: float = 0.85
    type_support: int = 2


@dataclass(frozen=True, slots=True)
class SchemaVersion:
    version: int
    change: str


@dataclass(frozen=True, slots=True)
class TypeCount:
    kind: Kind
    name: str
    count: int
    origin: Literal["seed", "learned", "imported"]
    description: str = ""


@dataclass(frozen=True, slots=True)
class ColumnCount:
    name: str
    question: str
    type: str  # with its unit or its choices
    cells: dict[str, int]  # by status


@dataclass(frozen=True, slots=True)
class SchemaReport:
    name: str
    version: int
    new_types: NewTypes
    types: list[TypeCount]
    waiting: list[Proposal]  # types not in the schema
    history: list[SchemaVersion]
    columns: list[ColumnCount] = field(default_factory=list)  # of reviews
