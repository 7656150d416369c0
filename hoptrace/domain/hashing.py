"""Ids made from content, so that they do not depend on the order of indexing."""

import hashlib
from dataclasses import is_dataclass


def content_id(*parts: object) -> str:
    refuse_dataclasses(parts)
    joined = "\x1f".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(joined, digest_size=10).hexdigest()


def refuse_dataclasses(value: object) -> None:
    """A new field would change a dataclass's text, and with it every stored id."""
    if isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            refuse_dataclasses(item)
    elif is_dataclass(value):
        raise TypeError(f"An id cannot hash a {type(value).__name__}. See domain/key_text.py.")
