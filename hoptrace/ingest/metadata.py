"""A document's metadata, as plain JSON."""

import math
from collections.abc import Mapping
from datetime import date
from typing import Any

from hoptrace.domain.documents import Metadata
from hoptrace.domain.errors import UsageError
from hoptrace.ingest.text_file import clean

LONGEST_LIST = 64  # of numbers; a longer one is an embedding
DEEPEST = 8


def plain_metadata(fields: Mapping[Any, object]) -> dict[str, Any]:
    return {clean(str(key)): _plain(value, 0) for key, value in fields.items() if not _is_embedding(value)}


def checked_metadata(given: object) -> Metadata:
    if given is not None and not isinstance(given, Mapping):
        raise UsageError('metadata must be a mapping, such as {"team": "legal"}.')
    return plain_metadata(given or {})


def _is_embedding(value: object) -> bool:
    return isinstance(value, list) and len(value) > LONGEST_LIST and isinstance(value[0], float)


def _plain(value: object, depth: int) -> Any:
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, Mapping) and depth < DEEPEST:
        return {clean(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set) and depth < DEEPEST:
        return [
            _plain(item, depth + 1) for item in (sorted(value, key=str) if isinstance(value, set) else value)
        ]
    return value.isoformat() if isinstance(value, date) else clean(str(value))
