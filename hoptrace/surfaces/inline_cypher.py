"""A hop's query with its values written in, to be pasted into Neo4j Browser or `hoptrace cypher`."""

import re
from collections.abc import Mapping

from hoptrace.domain.graph import Json
from hoptrace.stores.cypher_guard.check import quote_name

# Comments, quoted names and strings are matched only to be passed over.
_PIECE = re.compile(r"""//[^\n]*|/\*.*?\*/|`[^`]*`|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\$(\w+)""", re.DOTALL)


def with_values(cypher: str, parameters: Mapping[str, Json]) -> str:
    return _PIECE.sub(
        lambda piece: _literal(parameters[piece[1]]) if piece[1] in parameters else piece[0], cypher
    )


def _literal(value: Json) -> str:
    match value:
        case str():
            return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
        case list() | tuple():
            return f"[{', '.join(map(_literal, value))}]"
        case dict():
            return f"{{{', '.join(f'{quote_name(key)}: {_literal(item)}' for key, item in value.items())}}}"
    return "null" if value is None else str(value).lower().replace("e+", "e")
