"""Reducers that let state be edited. Studio writes it back as JSON, and the nodes need their types."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hoptrace.domain.errors import UsageError

Reducer = Callable[[Any, Any], Any]
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def replaced(kind: Any) -> Reducer:
    return lambda old, new: _typed(kind, new)


def added(kind: Any) -> Reducer:
    return lambda old, new: _typed(kind, old) + _typed(kind, new)


def _typed(kind: Any, value: Any) -> Any:
    if not any(isinstance(item, dict) for item in (value if isinstance(value, list) else [value])):
        return value
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise UsageError(f"The edited state is wrong at {place}: {problem['msg']}.") from None
