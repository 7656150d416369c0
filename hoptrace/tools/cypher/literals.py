"""Moves the strings of a model's query into parameters, since models keep writing them inline."""

import re

from hoptrace.domain.graph import Json
from hoptrace.tools.cypher.compiler import used

# Comments and quoted names are matched only to be passed over. So are strings that must stay literal.
_PIECE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|`[^`]*`|(?i:cast|date_part|interval|call\s+\w+)\s*\([^()]*\)"""
    r"""|(?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""",
    re.DOTALL,
)


def with_parameters(cypher: str, given: dict[str, Json]) -> tuple[str, dict[str, Json]]:
    parameters = dict(given)

    def lift(piece: re.Match[str]) -> str:
        if piece["string"] is None or re.search(r"""\\[^'"\\]""", piece["string"]):
            return piece[0]
        name = next(f"value{n}" for n in range(1, len(parameters) + 2) if f"value{n}" not in parameters)
        parameters[name] = re.sub(r"\\(.)", r"\1", piece["string"][1:-1])
        return f"${name}"

    lifted = _PIECE.sub(lift, cypher)
    return lifted, used(lifted, parameters)
