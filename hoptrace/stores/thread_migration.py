"""Reads threads that an earlier format saved. They name the types of `domain` by class and field."""

from itertools import chain
from typing import Any

import ormsgpack
from langgraph.checkpoint.serde.jsonplus import EXT_CONSTRUCTOR_KW_ARGS, JsonPlusSerializer

# For each class, its former fields and what they are now called. None drops one.
FORMER_FIELDS: dict[str, dict[str, str | None]] = {
    "Branch": {"likeness": "similarity"},
    "Finding": {"part": "move", "compared": None, "topic": None},
    "Draft": {"follow_up": None, "doubted": None},
    "Verdict": {"follow_up": None},
}
FORMER_CLASSES = {"SubQuestion": "Move"}
_MARKERS = [name.encode() for name in chain(FORMER_CLASSES, *FORMER_FIELDS.values())]
_OPTIONS = ormsgpack.OPT_NON_STR_KEYS


class MigratingSerializer(JsonPlusSerializer):
    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, packed = data
        is_old = kind == "msgpack" and any(marker in packed for marker in _MARKERS)
        return super().loads_typed(
            (kind, ormsgpack.packb(_unpack(packed), option=_OPTIONS)) if is_old else data
        )


def _unpack(packed: bytes) -> Any:
    return ormsgpack.unpackb(packed, ext_hook=_migrated, option=_OPTIONS)


def _migrated(code: int, packed: bytes) -> ormsgpack.Ext:
    if code != EXT_CONSTRUCTOR_KW_ARGS:
        return ormsgpack.Ext(code, packed)
    module, name, fields = _unpack(packed)
    if not module.startswith("hoptrace."):
        return ormsgpack.Ext(code, packed)
    former, name = FORMER_FIELDS.get(name, {}), FORMER_CLASSES.get(name, name)
    kept = {now: value for field, value in fields.items() if (now := former.get(field, field))}
    return ormsgpack.Ext(code, ormsgpack.packb((module, name, kept), option=_OPTIONS))
