"""Neo4j's values as JSON, in the form that the embedded store gives them."""

import math
from typing import Any

from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point, WGS84Point
from neo4j.time import Date, DateTime, Duration, Time

from hoptrace.domain.graph import Json

# Every node that hoptrace writes carries this label, and it deletes no node without it.
OURS = "__Hoptrace__"
# The label of the single node that records the owning workspace and its ledger revision.
STAMP = "__HoptraceStamp__"

_TYPES: list[tuple[type, str]] = [
    (bool, "BOOLEAN"),
    (int, "INTEGER"),
    (float, "FLOAT"),
    (str, "STRING"),
    (Date, "DATE"),
    (Duration, "DURATION"),
    (Point, "POINT"),
]


def plain(value: Any) -> Json:
    match value:
        case float() if not math.isfinite(value):
            return None
        case str() | int() | float() | None:
            return value
        case Node():
            return {"_label": ":".join(sorted(value.labels - {OURS})), **plain(dict(value))}
        case Relationship():
            return {"_label": value.type, **plain(dict(value))}
        case Path():
            return {"_NODES": plain(value.nodes), "_RELS": plain(value.relationships)}
        case Date() | DateTime() | Time() | Duration():
            return value.iso_format().replace(".000000000", "")
        case Point():
            axes = ("longitude", "latitude", "height") if isinstance(value, WGS84Point) else ("x", "y", "z")
            return dict(zip(axes, map(plain, value), strict=False))
        case dict():
            return {key: plain(item) for key, item in value.items()}
        case list() | tuple() | bytes() | bytearray():
            return [plain(item) for item in value]
    return plain(value.to_native()) if hasattr(value, "to_native") else str(value)


def type_of(value: Any) -> str:
    """The name of a property's type, as a model is shown it."""
    if isinstance(value, list):
        return f"{type_of(value[0])}[]"
    if isinstance(value, DateTime | Time):
        return f"{'LOCAL' if value.tzinfo is None else 'ZONED'} {type(value).__name__.upper()}"
    return next((name for kind, name in _TYPES if isinstance(value, kind)), type(value).__name__.upper())
