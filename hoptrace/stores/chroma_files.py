"""Workarounds for three behaviours of embedded Chroma. It shares one engine between clients with the same
path string, which would serve stale data after a rebuild. It also pads index files with uninitialised
memory, which could leak removed text. And it never reuses the slot of a deleted vector."""

import os
import struct
import threading
from pathlib import Path

_HEADER = struct.Struct("<i4Q")  # version, an offset, capacity, elements, and bytes for each
_KNOWN_VERSION = 1
_LENGTH_BYTES = 4

_in_use: set[str] = set()
_lock = threading.Lock()


def claim_unique_path(folder: Path) -> str:
    """A unique path string for `folder`. Equal strings share an engine, which a rebuild makes stale."""
    with _lock:
        path = str(folder)
        while path in _in_use:
            path += f"{os.sep}."
        _in_use.add(path)
    return path


def release_unique_path(path: str) -> None:
    _in_use.discard(path)


def slots_used(folder: Path) -> int:
    """How many vectors the index files hold, deleted ones included. 0 if that cannot be told."""
    headers = (_HEADER.unpack_from(header.read_bytes()) for header in folder.glob("*/header.bin"))
    return sum(elements for version, _, _, elements, _ in headers if version == _KNOWN_VERSION)


def zero_padding(folder: Path) -> None:
    """Zeroes the padding of index files, which holds uninitialised memory such as removed text."""
    for header in folder.glob("*/header.bin"):
        version, _, _, elements, element_bytes = _HEADER.unpack_from(header.read_bytes())
        if version != _KNOWN_VERSION:
            continue
        for name, each in (("data_level0.bin", element_bytes), ("length.bin", _LENGTH_BYTES)):
            with header.with_name(name).open("r+b") as file:
                spare = file.seek(0, os.SEEK_END) - elements * each
                file.seek(elements * each)
                file.write(bytes(max(0, spare)))
