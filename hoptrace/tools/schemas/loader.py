"""Reads a seed schema from YAML or JSON, and names the line of a mistake."""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from hoptrace.domain.errors import UsageError
from hoptrace.domain.schema import Example, Kind, Naming, Schema, SchemaType, type_name
from hoptrace.ingest.yaml_file import Mistake, Place, load_yaml, validated

SEEDS = Path(__file__).parent
DEFAULT_SEED = "general"


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Type(_Entry):
    description: str = ""
    synonyms: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_description(cls, value: object) -> object:
        return {"description": value} if isinstance(value, str) else value


class _EntityType(_Type):
    naming: Naming = "proper"


class _Relation(_Type):
    subjects: tuple[str, ...] = Field((), alias="from")
    objects: tuple[str, ...] = Field((), alias="to")
    one_at_a_time: bool = False
    modal: bool = False


class _Attribute(_Type):
    one_at_a_time: bool = False
    modal: bool = False
    identifying: bool = False


class _ExampleFact(_Entry):
    subject: str
    relation: str
    object: str
    subject_role: str | None = None
    object_role: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None


class _Example(_Entry):
    sentence: str
    entities: dict[str, str]
    facts: list[_ExampleFact] = []


class _File(_Entry):
    name: str = ""
    entities: dict[str, _EntityType] = Field(min_length=1)
    relations: dict[str, _Relation] = Field(min_length=1)
    attributes: dict[str, _Attribute] = {}
    examples: list[_Example] = []


def seed_names() -> list[str]:
    return sorted(path.stem for path in SEEDS.glob("*.yaml"))


def load_schema(name_or_path: str | Path) -> Schema:
    path = SEEDS / f"{name_or_path}.yaml" if name_or_path in seed_names() else Path(name_or_path).expanduser()
    if not path.exists():
        raise UsageError(
            f"There is no schema {name_or_path}.",
            f"Give a file, or one of {', '.join(seed_names())}.",
            public="The schema was not found.",
        )
    return load_yaml(
        path,
        "a schema needs the sections `entities` and `relations`",
        lambda content: _schema(validated(_File, _with_blanks(content)), path.stem),
    )


def _with_blanks(content: dict[str, Any]) -> dict[str, Any]:
    """A type needs only its name, and a list of one needs no brackets."""

    def entry(given: Any) -> Any:
        if not isinstance(given, dict):
            return given or ""
        lists = ("from", "to", "synonyms")
        return {key: [own] if key in lists and isinstance(own, str) else own for key, own in given.items()}

    return {
        name: {key: entry(own) for key, own in section.items()} if isinstance(section, dict) else section
        for name, section in content.items()
        if section is not None
    }


def _check_known(name: str, known: Sequence[str], what: str, place: Place) -> None:
    if name not in known:
        guess = get_close_matches(name, known, 1)
        raise Mistake(place, f"{name} is not {what}" + (f"; perhaps {guess[0]} is meant" if guess else ""))


def _schema(file: _File, default_name: str) -> Schema:
    types = []
    taken: set[tuple[bool, str]] = set()
    sections: dict[str, Kind] = {"entities": "entity", "relations": "relation", "attributes": "attribute"}
    for section, kind in sections.items():
        for name, entry in getattr(file, section).items():
            fields = entry.model_dump()
            # Under both names, so that it is found however a model writes it.
            spellings = dict.fromkeys(type_name(kind, written) for written in (name, *entry.synonyms))
            for spelling in spellings:
                if not spelling or (kind == "entity", spelling) in taken:
                    raise Mistake(
                        (section, name), f"{spelling or name} is no name, or names another type too"
                    )
                taken.add((kind == "entity", spelling))
            for key, ends in (("from", "subjects"), ("to", "objects")):
                for end in fields.get(ends, ()):
                    _check_known(end, list(file.entities), "an entity type", (section, name, key))
            fields["synonyms"] = tuple(spelling for spelling in spellings if spelling != name)
            types.append(SchemaType(kind, name, **fields))
    examples = [_example(file, number) for number in range(len(file.examples))]
    return Schema(file.name or default_name, tuple(types), tuple(examples))


def _example(file: _File, number: int) -> Example:
    example = file.examples[number]
    for name, type in example.entities.items():
        _check_known(type, list(file.entities), "an entity type", ("examples", number, "entities", name))
    for index, fact in enumerate(example.facts):
        place = "examples", number, "facts", index
        _check_known(fact.relation, [*file.relations, *file.attributes], "a relation or attribute", place)
        for end in (fact.subject, fact.object) if fact.relation in file.relations else (fact.subject,):
            _check_known(end, list(example.entities), "one of the example's entities", place)
    reply = {
        "passage": 1,
        "entities": [{"name": name, "type": type} for name, type in example.entities.items()],
        "facts": [
            {**fact.model_dump(exclude_none=True), "sentence": 1, "confidence": 0.95}
            for fact in example.facts
        ],
    }
    return Example(
        example.sentence, json.dumps({"passages": [reply]}, ensure_ascii=False, separators=(",", ":"))
    )
