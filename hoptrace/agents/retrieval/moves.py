"""Offers the tools to an agent, in its prompt and in its reply's schema, and reads the moves in the reply."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any

from langchain_core.utils.json_schema import dereference_refs
from pydantic import WithJsonSchema, create_model

from hoptrace.domain.graph import Json
from hoptrace.domain.moves import Move
from hoptrace.models.replies import R, form_of, json_schema
from hoptrace.tools.tool import Tool

REFERENCE = re.compile(r"#(\d)\b")


def describe_tools(tools: Sequence[Tool]) -> str:
    lines = [f"- {tool.name}({_signature(tool)}): {tool.description}" for tool in tools]
    return "\n".join(['A move is {"move": a tool\'s name, and any of its arguments}:', *lines])


def _signature(tool: Tool) -> str:
    """An argument is text unless it says otherwise."""
    return re.sub(r'"(\w+)"\??(?:: string(?!\|)|(?=: ))', r"\1", form_of(tool.Arguments)[1:-1]).replace(
        ": [string]", "[]"
    )


def with_moves(reply_model: type[R], tools: Sequence[Tool]) -> type[R]:
    """With the field `moves`. Each is checked only when it is made, so that a wrong one can be reported."""
    return _with_moves(reply_model, tuple((t.name, t.Arguments) for t in tools)) if tools else reply_model


@cache
def _with_moves(reply_model: type[R], tools: tuple[tuple[str, Any], ...]) -> type[R]:
    """One object with the arguments of all the tools: an object for each takes three times the tokens."""
    kinds: dict[str, list[Json]] = {"move": [{"enum": [name for name, _ in tools]}]}
    for _, arguments in tools:
        for name, kind in dereference_refs(json_schema(arguments))["properties"].items():
            own = kinds.setdefault(name, [])
            own += [option for option in kind.get("anyOf", [kind]) if option not in own]
    properties = {name: {"anyOf": own} if own[1:] else own[0] for name, own in kinds.items()}
    schema = {"type": "object", "properties": properties, "required": ["move"], "outline": "move"}
    move = Annotated[Any, WithJsonSchema(schema)]
    return create_model(reply_model.__name__, __base__=reply_model, moves=(list[move], []))


def moves_in(reply: object, tools: Sequence[Tool], may_refer: bool = False) -> tuple[Move, ...]:
    """Only the moves that are made before there is any evidence can refer to each other."""
    by_name, moves = {tool.name: tool for tool in tools}, []
    for number, asked in enumerate(getattr(reply, "moves", ()), start=1):
        given = dict(asked) if isinstance(asked, Mapping) else {"move": asked}
        name = str(given.pop("move", ""))
        arguments = _meant(given, by_name[name]) if name in by_name else given
        needs = needs_of(number, json.dumps(arguments)) if may_refer else ()
        moves.append(Move(name, arguments, needs))
    return tuple(moves)


def needs_of(number: int, text: str) -> tuple[int, ...]:
    """A move can need only earlier ones, so there is never a cycle."""
    return tuple(sorted({int(n) for n in REFERENCE.findall(text) if 0 < int(n) < number}))


def _meant(given: Mapping[str, Json], tool: Tool) -> dict[str, Json]:
    """Less nulls and defaults, so that a repeat is known as one however it is written."""
    fields = tool.Arguments.model_fields
    return {
        name: value
        for name, value in given.items()
        if value is not None and (name not in fields or value != fields[name].default)
    }
