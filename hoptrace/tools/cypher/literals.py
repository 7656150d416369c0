"""Moves the strings of a model's query into parameters, since models keep writing them inline."""

import re

from hoptrace.domain.graph import Json
from hoptrace.tools.cypher.compiler import used

# Comments and quoted names are matched only to be passed over. So are strings that must stay literal.
_PIECE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|`[^`]*`|(?i:cast|date_part|interval|call\s+\w+)\s*\([^()]*\)"""
    r"""|\$(?P<parameter>\w+)|(?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""",
    re.DOTALL,
)
# The embedded engine cannot parse these as the names of parameters.
_RESERVED = re.compile(
    "acyclic|all|and|any|asc|ascending|case|cast|column|create|dbtype|default|desc|descending|distinct|else|"
    "end|ends|exists|false|for|glob|group|headers|hint|in|index|install|join|macro|multi_join|none|not|null|"
    "on|only|optional|options|or|order|primary|profile|shortest|single|starts|table|then|trail|true|union|"
    "unwind|when|where|with|wshortest|xor",
    re.IGNORECASE,
)


def with_parameters(cypher: str, given: dict[str, Json]) -> tuple[str, dict[str, Json]]:
    parameters = dict(given)

    def lift(piece: re.Match[str]) -> str:
        if (name := piece["parameter"]) in given and _RESERVED.fullmatch(name):
            parameters[f"{name}_given"] = given[name]
            return f"${name}_given"
        if piece["string"] is None or re.search(r"""\\[^'"\\]""", piece["string"]):
            return piece[0]
        name = next(f"value{n}" for n in range(1, len(parameters) + 2) if f"value{n}" not in parameters)
        parameters[name] = re.sub(r"\\(.)", r"\1", piece["string"][1:-1])
        return f"${name}"

    lifted = _PIECE.sub(lift, cypher)
    return lifted, used(lifted, parameters)
