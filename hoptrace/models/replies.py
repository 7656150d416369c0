"""Structured output: describes a reply's JSON schema, and parses it from the model's text."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from hoptrace.domain.errors import ModelError

R = TypeVar("R", bound=BaseModel)

_THINKING = re.compile(r"\A\s*(?:<(think|thinking|reasoning)>.*?</\1>|[^{]*?</think>)", re.DOTALL)
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\\n]|\\.)*"|[{}]')
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class BadReply(ModelError):
    """The service responded, but the reply is unusable."""


class CutOff(BadReply):
    """The reply was truncated."""


class CutWhileThinking(CutOff):
    """The next call has more room to think."""


class PromptTooLong(BadReply):
    """The prompt does not fit the model's context."""


@cache
def json_schema(reply_model: type[BaseModel]) -> dict[str, Any]:
    """The JSON schema without descriptions, which are already sent in `outline`."""

    def bare(node: Any, holds_names: bool = False) -> Any:
        if isinstance(node, list):
            return [bare(item) for item in node]
        if not isinstance(node, dict):
            return node
        return {
            key: bare(value, not holds_names and key in ("properties", "$defs"))
            for key, value in node.items()
            if holds_names or key not in ("title", "description", "default", "outline")
        }

    return dict(bare(reply_model.model_json_schema()))


@cache
def outline(reply_model: type[BaseModel]) -> str:
    """A compact schema for the prompt. Many servers enforce a schema without showing it to the model."""
    return f"Reply with one JSON object of this form (? marks what may be left out):\n{form_of(reply_model)}"


def form_of(model: type[BaseModel]) -> str:
    """A part of its schema that the prompt explains elsewhere gives its own short `outline`."""
    schema = model.model_json_schema()

    def form(node: dict[str, Any], inside: tuple[str, ...]) -> str:
        if "outline" in node:
            return str(node["outline"])
        if "$ref" in node:
            name = str(node["$ref"]).rsplit("/", 1)[1]
            return name if name in inside else form(schema["$defs"][name], (*inside, name))
        if "anyOf" in node:
            return "|".join(form(option, inside) for option in node["anyOf"])
        if "enum" in node or "const" in node:
            return "|".join(json.dumps(value) for value in node.get("enum") or [node["const"]])
        if "items" in node:
            return f"[{form(node['items'], inside)}]"
        if "properties" not in node:
            return str(node.get("type", "any"))
        fields = [
            f'"{name}"{"" if name in node.get("required", ()) else "?"}: {form(field, inside)}'
            + (f" ({field['description']})" if "description" in field else "")
            for name, field in node["properties"].items()
        ]
        return "{" + ", ".join(fields) + "}"

    return form(schema, ())


def parse_reply(text: str, reply_model: type[R]) -> R:
    """The last valid JSON object in `text`. Syntax errors are repaired; truncated JSON is rejected."""
    text = _THINKING.sub("", text).strip()
    if not text:
        raise BadReply("the reply was empty")
    if re.match(r"<(think|thinking|reasoning)>", text):
        raise CutOff("the reply ended while the model was still thinking")
    problem = "the reply held no JSON object"
    for candidate in reversed(list(_objects(text))):
        value = _decode(candidate)
        if not isinstance(value, dict):
            continue
        if "$defs" in value or isinstance(value.get("properties"), dict):
            problem = "the reply repeated the schema"
        elif value.keys().isdisjoint(reply_model.model_fields):
            problem = "the reply had none of the fields asked for"
        else:
            try:
                return reply_model.model_validate(value)
            except ValidationError as error:
                first = error.errors()[0]
                problem = f"the reply's field {'.'.join(map(str, first['loc']))} was wrong ({first['msg']})"
    raise BadReply(problem)


def _objects(text: str) -> Iterator[str]:
    """Each outermost pair of braces."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        depth = 0
        for match in _STRING_OR_BRACE.finditer(text, start):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if depth == 0:
                end = match.end()
                yield text[start:end]
                break
        else:
            if re.match(r"""\{\s*(["']|\Z)""", text[start:]):
                raise CutOff("the reply's JSON was cut off")
            end = start + 1  # a stray brace in prose


def _decode(candidate: str) -> object:
    try:
        value = json_repair.loads(candidate)
        # A lone surrogate is valid JSON, but cannot be stored.
        return json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return None
