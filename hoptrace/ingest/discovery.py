"""Expands a list of paths into the files to index."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hoptrace.domain.errors import InputError
from hoptrace.stores.ledger import LEDGER_FILE

OFFICE_LOCK_PREFIX = "~$"
SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
_AFTER_SEPARATOR = chr(ord(os.sep) + 1)


def find_files(paths: Sequence[str | Path], skip: Path) -> list[Path]:
    """Every file at or under `paths`, supported or not, resolved and sorted. `skip` is the workspace."""
    visited = {resolved(skip)}
    found: set[Path] = set()
    for given in paths:
        path = resolved(given)
        if not str(given) or not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
            raise InputError(f"No such file or folder: {given}")
        if path.is_dir():
            found.update(_walk(path, visited))
        elif not path.name.startswith(OFFICE_LOCK_PREFIX):
            found.add(path)
    if not found:
        named = ", ".join(map(str, paths)) or "an empty list of paths"
        raise InputError(f"No files found in {named}. Hidden files and workspaces are skipped.")
    return sorted(found)


def resolved(path: str | Path) -> Path:
    # Path.resolve raises on a link loop, and Path.expanduser on a name such as "~$report.docx".
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


class SourceIndex:
    """Finds ids by the path of their file, without a pass over all of them for each path."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sorted = sorted((source, id) for id, source in sources.items())

    def at(self, path: Path) -> list[str]:
        """The ids of that file, or of the files under that folder."""
        file, folder = str(path), str(path).rstrip(os.sep)
        return self._between(file, f"{file}\0") + self._between(folder + os.sep, folder + _AFTER_SEPARATOR)

    def _between(self, first: str, end: str) -> list[str]:
        found = self._sorted[bisect_left(self._sorted, (first,)) : bisect_left(self._sorted, (end,))]
        return [id for _, id in found]


def _walk(root: Path, visited: set[Path]) -> Iterator[Path]:
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        if folder in visited:
            continue
        visited.add(folder)
        try:
            names = [child.name for child in folder.iterdir()]
        except OSError:
            yield folder  # it is reported as a read failure, and the rest continue
            continue
        if LEDGER_FILE in names:
            continue
        for name in names:
            if name.startswith((".", OFFICE_LOCK_PREFIX)) or name.lower() in SYSTEM_NAMES:
                continue
            path = resolved(folder / name)
            if os.path.isdir(path):  # noqa: PTH112
                if path not in folder.parents:  # a link to a parent is a loop
                    waiting.append(path)
            elif os.path.isfile(path):  # noqa: PTH113
                yield path
