"""Reads threads that formats 1 and 2 saved. Messages and answers are kept; a run's inner steps are not."""

from typing import Any

import ormsgpack
from langgraph.checkpoint.serde.jsonplus import EXT_CONSTRUCTOR_KW_ARGS, JsonPlusSerializer

# A thread names a type by its module and its class.
FORMER_TYPES = {
    *(("hoptrace.domain.answers", name) for name in ("Draft", "Finding", "Result", "Sweep", "Verdict")),
    *(("hoptrace.domain.plans", name) for name in ("Intent", "Move", "SubQuestion")),
}
_MARKERS = [ormsgpack.packb(module) + ormsgpack.packb(name) for module, name in FORMER_TYPES]
_OPTIONS = ormsgpack.OPT_NON_STR_KEYS


class MigratingSerializer(JsonPlusSerializer):
    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, packed = data
        if kind == "msgpack" and any(marker in packed for marker in _MARKERS):
            packed = ormsgpack.packb(_unpack(packed), option=_OPTIONS)
        return super().loads_typed((kind, packed))


def _unpack(packed: bytes) -> Any:
    return ormsgpack.unpackb(packed, ext_hook=_migrated, option=_OPTIONS)


def _migrated(code: int, packed: bytes) -> ormsgpack.Ext | None:
    parts = _unpack(packed)
    if code == EXT_CONSTRUCTOR_KW_ARGS and tuple(parts[:2]) in FORMER_TYPES:
        return None
    return ormsgpack.Ext(code, ormsgpack.packb(parts, option=_OPTIONS))
