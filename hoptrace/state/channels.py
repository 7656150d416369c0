"""Channels that give back their declared type, though they may be handed its JSON.

Studio writes edited state as JSON, and a server under LANGGRAPH_STRICT_MSGPACK restores checkpoints so.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast, get_type_hints

from langgraph.channels import BinaryOperatorAggregate, LastValue
from pydantic import TypeAdapter, ValidationError

from hoptrace.domain.errors import UsageError

_State = TypeVar("_State")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Last(LastValue[Any]):
    def get(self) -> Any:
        self.value = typed(self.typ, super().get())
        return self.value


class Sum(BinaryOperatorAggregate[Any]):
    def __init__(self, typ: Any, operator: object = None) -> None:
        super().__init__(typ, lambda old, new: typed(typ, old) + typed(typ, new))

    def get(self) -> Any:
        self.value = typed(self.typ, super().get())
        return self.value


def typed(kind: Any, value: Any) -> Any:
    if not any(isinstance(item, dict) for item in (value if isinstance(value, list) else [value])):
        return value
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise UsageError(f"The state is wrong at {place}: {problem['msg']}.") from None


def restored(schema: Any, sent: _State) -> _State:
    """What a Send carries passes through no channel, so its node calls this."""
    kinds = _kinds(schema)
    return cast(_State, {key: value and typed(kinds[key], value) for key, value in cast(Any, sent).items()})


_kinds: Callable[[Any], dict[str, Any]] = cache(get_type_hints)
