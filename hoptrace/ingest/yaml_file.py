"""Reads a file of settings in YAML or JSON, and names the line of a mistake."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from hoptrace.domain.errors import InputError
from hoptrace.ingest.text_file import clean, read_text, unfenced

Place = Sequence[str | int]
_Read = TypeVar("_Read")
_Model = TypeVar("_Model", bound=BaseModel)


class Mistake(Exception):
    def __init__(self, place: Place, reason: str) -> None:
        self.place, self.reason = place, reason


def load_yaml(path: Path, needs: str, read: Callable[[dict[str, Any]], _Read]) -> _Read:
    """`read` gets its keys with their values, all as text, and may raise Mistake."""
    text = unfenced(read_text(path)).replace("\xa0", " ")  # both come with text pasted from a web page
    if text.lstrip().startswith(("{", "//")):
        # JSON may be indented with tabs and have lines of comment, which YAML refuses.
        text = re.sub(r"(?m)^ *//.*", "", text.replace("\t", " "))
    try:
        # The base loader reads every scalar as text, so "no" and 2019 stay as they were written.
        root = yaml.compose(text, yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise InputError(f"{path}, line 1: {needs}.")
        content = _plain(root, path)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it is not YAML"
        raise InputError(f"{path}, line {mark.line + 1 if mark else 1}: {problem}.") from error
    except RecursionError as error:
        raise InputError(f"{path}, line 1: it is nested too deeply, or refers to itself.") from error
    try:
        return read(content)
    except Mistake as mistake:
        raise InputError(f"{path}, line {_line(root, mistake.place)}: {mistake.reason}.") from None


def _plain(node: yaml.Node, path: Path, depth: int = 0) -> Any:
    if depth > 6:  # deeper than any such file, and a bound on aliases that multiply
        raise RecursionError
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, depth + 1) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return _text(node)
    entries: dict[str, object] = {}
    for name, value in node.value:
        if (written := _text(name)) in entries:
            raise InputError(f"{path}, line {name.start_mark.line + 1}: {written} is given twice.")
        entries[written] = None if _is_null(value) else _plain(value, path, depth + 1)
    # At the top, and in a section, a key may stand alone.
    return {name: value for name, value in entries.items() if value is not None or depth <= 1}


def _text(node: yaml.Node) -> str:
    """The text on one line. Joins JSON's escaped surrogate pairs, which the YAML reader leaves split."""
    joined = str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(clean(joined).split())


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in ("", "~", "null")


def validated(model: type[_Model], content: object, within: Place = ()) -> _Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        place = (*within, *first["loc"])
        name = place[-1]
        reasons = {
            "extra_forbidden": f"`{name}` is not a key here",
            "missing": f"`{name}` is missing",
            "model_type": f"`{name}` must be a description, or keys with values",
            "dict_type": f"`{name}` must hold lines of the form `name: description`",
        }
        raise Mistake(place, reasons.get(first["type"], f"`{name}`: {first['msg']}")) from None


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
