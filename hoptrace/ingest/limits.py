"""File size limits, and the error for an unreadable file."""

import stat
from pathlib import Path

from hoptrace.domain.errors import InputError

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 1024 * MEGABYTE
MAX_UNPACKED_BYTES = 1024 * MEGABYTE
# Word and PowerPoint XML is held as a tree, at many times its size.
MAX_TREE_BYTES = 200 * MEGABYTE
# Repeating headers on each row, or one shared string in each cell, can multiply a small file.
MAX_CONVERTED_CHARACTERS = 500_000_000
MAX_CELLS = 50_000_000
MAX_NESTING = 100
# Of the archives, mails and Word files inside one file.
MAX_INNER_DEPTH = 5
MAX_INNER_FILES = 10_000


class UnreadableFile(InputError):
    """Keeps the location and the reason separate, so that it can be reported as a `Failure`."""

    def __init__(self, source: str | Path, reason: str, way_out: str = "") -> None:
        super().__init__(f"{source}: {reason}", way_out)
        self.source = str(source)
        self.reason = f"{reason} {way_out}" if way_out else reason


def place(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def check_file(path: Path) -> None:
    """Refuse what cannot be opened, what would block (a pipe), and what is too large."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile(path, "not a regular file. Give the path of a saved file.")
        path.open("rb").close()
    except OSError as error:
        raise UnreadableFile(path, f"cannot be opened ({error.strerror}).") from error
    if status.st_size > MAX_FILE_BYTES:
        raise UnreadableFile(path, f"larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB. Split it.")
