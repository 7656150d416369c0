"""The shape of a property graph, and what a query of it returns."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Json: TypeAlias = Any
Row: TypeAlias = dict[str, Json]
ValueType: TypeAlias = Literal[
    "STRING", "INT64", "DOUBLE", "BOOLEAN", "STRING[]", "INT64[]", "DOUBLE[]", "BOOLEAN[]"
]


@dataclass(frozen=True, slots=True)
class Rows:
    rows: list[Row]
    capped: bool = False  # there were more rows than the caps on rows and bytes allow


@dataclass(frozen=True, slots=True)
class Dialect:
    """Where engines differ."""

    notes: str  # for a model that writes Cypher
    key: str  # identifies the node `{}`
    head: str  # the first `{1}` items of the list `{0}`
    ignores_wrong_arrows: bool = False  # a reversed relationship gives no rows, and no error
    joined: str = "reduce(all = '', own IN {} | all + ' ' + own)"  # a list of texts, as one text
    step_ids: str = "[step IN {} | step.id]"  # of a relationship of any length
    filters_steps: bool = False  # a path of any length takes `(r, n | WHERE ...)`, and is no list
    number: str = "toFloat({})"  # the number in the text `{}`
    part: str = "toInteger(split({0}, '{1}')[{2} - 1])"  # the whole number that is part `{2}` of it, from 1


@dataclass(frozen=True, slots=True)
class Property:
    name: str
    type: str
    samples: tuple[Json, ...] = ()
    filled: int = 0  # how many hold it, of all or of a sample; counted for text only
    distinct: int = 0  # among those
    is_listed: bool = False  # `samples` are all its values
    form: str | None = None  # of a number, date or time that is held as text, such as "day/month/year"


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    properties: tuple[Property, ...]
    count: int = 0
    title: str | None = None  # the property that a person would call a node by
    filed_under: tuple[str, ...] = ()  # a node that also has one of these labels is looked up by that one
    title_end: str | None = None  # the property that completes the title, as a surname does


@dataclass(frozen=True, slots=True)
class Signature:
    """A type of relationship between two labels."""

    type: str
    source: str
    target: str
    properties: tuple[Property, ...] = ()
    count: int = 0
    # In an open vocabulary the relation is a property: of the relationship, or of its target.
    named_by: tuple[Literal["edge", "target"], str] | None = None
    relations: tuple[str, ...] = ()  # the commonest values of that property
    has_provenance: bool = False  # its facts carry `passages`, `valid_from` and `valid_to`


@dataclass(frozen=True, slots=True)
class Shape:
    """What introspection finds."""

    labels: tuple[Label, ...] = ()
    signatures: tuple[Signature, ...] = ()

    def label(self, name: str) -> Label:
        return next(label for label in self.labels if label.name == name)
