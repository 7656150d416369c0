"""Reads a seed schema from YAML or JSON, and names the line of a mistake."""

import json
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from hoptrace.domain.errors import InputError, UsageError
from hoptrace.domain.schema import Example, Kind, Naming, Schema, SchemaType, type_name
from hoptrace.ingest.text_file import clean, read_text, unfenced

SEEDS = Path(__file__).parent
DEFAULT_SEED = "general"

Place = Sequence[str | int]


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


class _Mistake(Exception):
    def __init__(self, place: Place, reason: str) -> None:
        self.place, self.reason = place, reason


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
    text = unfenced(read_text(path)).replace("\xa0", " ")  # both come with text pasted from a web page
    if text.lstrip().startswith(("{", "//")):
        # JSON may be indented with tabs and have lines of comment, which YAML refuses.
        text = re.sub(r"(?m)^ *//.*", "", text.replace("\t", " "))
    try:
        # The base loader reads every scalar as text, so "no" and 2019 stay as they were written.
        root = yaml.compose(text, yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise InputError(f"{path}, line 1: a schema needs the sections `entities` and `relations`.")
        content = _plain(root, path)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it is not YAML"
        raise InputError(f"{path}, line {mark.line + 1 if mark else 1}: {problem}.") from error
    except RecursionError as error:
        raise InputError(f"{path}, line 1: it is nested too deeply, or refers to itself.") from error
    try:
        return _schema(_validated(content), path.stem)
    except _Mistake as mistake:
        raise InputError(f"{path}, line {_line(root, mistake.place)}: {mistake.reason}.") from None


def _plain(node: yaml.Node, path: Path, key: str = "", depth: int = 0) -> object:
    if depth > 6:  # deeper than any schema, and a bound on aliases that multiply
        raise RecursionError
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, depth=depth + 1) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return [_text(node)] if key in ("from", "to", "synonyms") and depth == 3 else _text(node)
    entries: dict[str, object] = {}
    for name, value in node.value:
        if (written := _text(name)) in entries:
            raise InputError(f"{path}, line {name.start_mark.line + 1}: {written} is given twice.")
        entries[written] = None if _is_null(value) else _plain(value, path, written, depth + 1)
    if depth == 1:  # a type needs only its name
        return {name: value or "" for name, value in entries.items()}
    return {name: value for name, value in entries.items() if value is not None}


def _text(node: yaml.Node) -> str:
    """The text on one line. Joins JSON's escaped surrogate pairs, which the YAML reader leaves split."""
    joined = str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(clean(joined).split())


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")


def _validated(content: object) -> _File:
    try:
        return _File.model_validate(content)
    except ValidationError as error:
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        name = first["loc"][-1]
        reasons = {
            "extra_forbidden": f"`{name}` is not a key here",
            "missing": f"`{name}` is missing",
            "model_type": f"`{name}` must be a description, or keys with values",
            "dict_type": f"`{name}` must hold lines of the form `name: description`",
        }
        raise _Mistake(first["loc"], reasons.get(first["type"], f"`{name}`: {first['msg']}")) from None


def _line(node: yaml.Node, place: Place) -> int:
    mark = node.start_mark
    for step in place:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            mark = node.start_mark
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, mark = value, key.start_mark
    return int(mark.line) + 1


def _check_known(name: str, known: Sequence[str], what: str, place: Place) -> None:
    if name not in known:
        guess = get_close_matches(name, known, 1)
        raise _Mistake(place, f"{name} is not {what}" + (f"; perhaps {guess[0]} is meant" if guess else ""))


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
                    raise _Mistake(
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
