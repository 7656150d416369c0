"""Expands a list of paths into the files to index."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from hoptrace.domain.documents import Failure
from hoptrace.domain.errors import InputError
from hoptrace.stores.ledger import LEDGER_FILE

OFFICE_LOCK_PREFIX = "~$"
SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
# Written by package managers and build tools. "vendor" and "build" may as well hold a firm's own papers.
INSTALLED_NAMES = {"node_modules", "bower_components", "site-packages", "package-lock.json", "pnpm-lock.yaml"}
MINIFIED = (".min.js", ".min.css")
INSTALLED_MARKS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
VENDOR_MARKS = {"modules.txt", "autoload.php"}
INSTALLED = "passed over, as installed or generated code. Give its own path to index it."
_AFTER_SEPARATOR = chr(ord(os.sep) + 1)


def find_files(
    paths: Sequence[str | Path],
    skip: Path,
    schema_file: str | Path | None = None,
    remarks: list[Failure] | None = None,
) -> list[Path]:
    """Every file at or under `paths`, supported or not, resolved and sorted. `skip` is the workspace.

    What a folder holds and is passed over, though it is not hidden, is added to `remarks`.
    """
    visited, schema = {resolved(skip)}, resolved(schema_file) if schema_file else None
    remarks = [] if remarks is None else remarks
    found: set[Path] = set()
    for given in paths:
        path = resolved(given)
        if not str(given) or not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
            raise InputError(f"No such file or folder: {given}")
        if path.is_dir():
            for file in _walk(path, visited, remarks):
                if file == schema:
                    remarks.append(Failure(str(file), "passed over, as it is the schema."))
                else:
                    found.add(file)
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


def is_hidden(name: str) -> bool:
    return name.startswith((".", OFFICE_LOCK_PREFIX)) or name.lower() in SYSTEM_NAMES


def is_installed(name: str) -> bool:
    return name in INSTALLED_NAMES or name.endswith(MINIFIED)


def _walk(root: Path, visited: set[Path], remarks: list[Failure]) -> Iterator[Path]:
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        if folder in visited:
            continue
        try:
            names = [child.name for child in folder.iterdir()]
        except OSError:
            visited.add(folder)
            yield folder  # it is reported as a read failure, and the rest continue
            continue
        if LEDGER_FILE in names:
            continue
        marks = INSTALLED_MARKS | VENDOR_MARKS if folder.name == "vendor" else INSTALLED_MARKS
        if folder != root and not marks.isdisjoint(names):
            remarks.append(Failure(str(folder), INSTALLED))
            continue
        visited.add(folder)
        for name in names:
            if is_hidden(name):
                continue
            if is_installed(name):
                remarks.append(Failure(str(folder / name), INSTALLED))
                continue
            path = resolved(folder / name)
            if os.path.isdir(path):  # noqa: PTH112
                if path not in folder.parents:  # a link to a parent is a loop
                    waiting.append(path)
            elif os.path.isfile(path):  # noqa: PTH113
                yield path
