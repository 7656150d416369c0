"""The JSON form of a stored type."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter


@cache
def json_form(kind: Any) -> TypeAdapter[Any]:
    """Made on first use: each takes milliseconds, and most commands need none."""
    return TypeAdapter(kind)
