"""The columns that a user asks for: a mapping, or a YAML or JSON file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict

from hoptrace.domain.columns import ROW_FIELDS, STATUS_SUFFIX, Column, ColumnType
from hoptrace.domain.errors import InputError, UsageError
from hoptrace.domain.questions import is_text
from hoptrace.ingest.yaml_file import Mistake, load_yaml, validated

MOST_COLUMNS, MOST_CHOICES = 100, 200
LONGEST_NAME, LONGEST_QUESTION = 64, 2000
NEEDS = "columns are lines of the form `name: question`"
# Other words that people write for a type.
_TYPES = {"yes or no": "boolean", "yes/no": "boolean", "bool": "boolean", "string": "text"}

Columns = Mapping[str, str | Mapping[str, Any]] | str | os.PathLike[str]


class _Given(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    question: str
    type: str | None = None
    unit: str | None = None
    choices: list[str] | None = None


def given_columns(given: Columns) -> list[Column]:
    if isinstance(given, str | os.PathLike):
        if not (path := Path(given).expanduser()).is_file():
            raise InputError(f"There is no file of columns {path}.", f"In one, {NEEDS}.")
        return load_yaml(path, NEEDS, _columns)
    if not isinstance(given, Mapping):
        raise UsageError(
            'Columns are a mapping, such as {"law": "Which law governs?"}, or the path of a file.'
        )
    try:
        return _columns(given)
    except Mistake as mistake:
        raise UsageError(
            f"{f'The column {mistake.place[0]!r}: ' if mistake.place else ''}{mistake.reason}."
        ) from None


def _columns(given: Mapping[str, Any]) -> list[Column]:
    if not 0 < len(given) <= MOST_COLUMNS:
        raise Mistake((), f"A review takes 1 to {MOST_COLUMNS} columns, and there are {len(given):,}")
    taken, columns = set(ROW_FIELDS), []
    for name, entry in given.items():
        columns.append(column := _column(name, entry))
        if (folded := column.name.casefold()) in taken or folded + STATUS_SUFFIX in taken:
            raise Mistake([name], f"the name {name} is taken, by another column or by the table itself")
        taken |= {folded, folded + STATUS_SUFFIX}
    return columns


def _column(name: str, entry: Any) -> Column:
    if not (isinstance(name, str) and is_text(name) and 0 < len(name.strip()) <= LONGEST_NAME):
        raise Mistake([name], f"a column's name is a text of 1 to {LONGEST_NAME} characters")
    fields = (
        {str(key).lower(): own for key, own in entry.items()}
        if isinstance(entry, Mapping)
        else {"question": entry}
    )
    fields = {key: own for key, own in fields.items() if own is not None}
    if isinstance(fields.get("choices"), str):
        fields["choices"] = fields["choices"].split(",")
    given = validated(_Given, fields, [name])
    question, unit, *choices = (
        " ".join(text.split()) for text in (given.question, given.unit or "", *(given.choices or ()))
    )
    if not (0 < len(question) <= LONGEST_QUESTION and all(map(is_text, (question, unit, *choices)))):
        raise Mistake([name], f"a question is a text of 1 to {LONGEST_QUESTION:,} characters")
    written = (given.type or "").strip().lower()
    kind: Any = _TYPES.get(written, written) or ("choice" if choices else "number" if unit else None)
    if kind not in (None, *get_args(ColumnType)):
        raise Mistake(
            [name, "type"], f"the type is one of {', '.join(get_args(ColumnType))}, and not {given.type}"
        )
    if unit and kind != "number":
        raise Mistake([name, "unit"], "only a number has a unit")
    choices = list(dict.fromkeys(filter(None, choices)))
    if (kind == "choice" or choices) and not (kind == "choice" and 1 < len(choices) <= MOST_CHOICES):
        raise Mistake(
            [name, "choices"], f"a choice has 2 to {MOST_CHOICES} `choices`, and no other type has any"
        )
    return Column(" ".join(name.split()), question, kind, unit, tuple(choices))
