"""Tells whether a file is still as it was written. The engine crashes on a damaged one."""

import zlib
from pathlib import Path

CHUNK_BYTES = 1 << 20


class Checksum:
    def __init__(self, path: Path) -> None:
        self._path, self._recorded = path, path.with_suffix(".crc")
        self._known: tuple[object, bytes] | None = None

    def record(self) -> None:
        self._known = None
        self._recorded.write_bytes(self._present())

    def is_recorded(self) -> bool:
        return self._recorded.exists()

    def holds(self) -> bool:
        try:
            recorded = self._recorded.read_bytes()
            if recorded == self._present():
                return True
            self._known = None  # a write can leave the size, and a coarse time, as they were
            return recorded == self._present()
        except FileNotFoundError:
            return False

    def _present(self) -> bytes:
        found = self._path.stat()
        version, known = (found.st_ino, found.st_size, found.st_mtime_ns), self._known
        if known is None or known[0] != version:
            checksum = 0
            with self._path.open("rb") as file:
                while chunk := file.read(CHUNK_BYTES):
                    checksum = zlib.crc32(chunk, checksum)
            self._known = known = version, b"%08x" % checksum
        return known[1]
