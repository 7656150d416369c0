"""The fields at the top of a Markdown file, as JSON values."""

import json
import re
import tomllib
from typing import Any

import yaml

from hoptrace.ingest.text_file import clean

FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w#\"'{])((?:.*\n){1,1000}?)(?:\1|\.\.\.)[ \t]*(?:\n|$)")
# YAML's own rules would make 01067 octal, 1.10 a float and the country NO false.
JSON_SCALAR = re.compile(r"true|false|null|-?(?:0|[1-9]\d{0,14})(?:\.\d*[1-9])?")
MOST_VALUES = 10_000  # aliases can multiply a few lines without end


def front_matter(text: str) -> tuple[dict[str, Any], int]:
    """The fields, and the offset at which they end."""
    if not (match := FRONT_MATTER.match(text)):
        return {}, 0
    try:
        if match[1] == "+++":
            fields = json.loads(json.dumps(tomllib.loads(match[2]), default=str), parse_constant=str)
        else:
            fields = _value(yaml.compose(match[2], yaml.BaseLoader), [])
    except (yaml.YAMLError, ValueError, RecursionError):
        # "title: Dune: Part Two" is not YAML, but people write it.
        fields = dict(re.findall(r"^([\w-]+): +(.+)$", match[2], re.MULTILINE))
    return (fields, match.end()) if isinstance(fields, dict) else ({}, 0)


def _value(node: yaml.Node | None, seen: list[object]) -> Any:
    seen.append(node)
    if len(seen) > MOST_VALUES:
        raise ValueError("too many values")
    if isinstance(node, yaml.MappingNode):
        return {str(_value(key, seen)): _value(item, seen) for key, item in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, seen) for item in node.value]
    if not isinstance(node, yaml.ScalarNode):
        return None
    return (
        json.loads(node.value) if not node.style and JSON_SCALAR.fullmatch(node.value) else clean(node.value)
    )
