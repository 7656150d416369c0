"""Readers need a file with a name, so an upload lies in the workspace's folder while it is read."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

_PREFIX = ".reading-"


@contextmanager
def scratch_folder(workspace: Path) -> Iterator[Path]:
    clear_scratch(workspace)
    with TemporaryDirectory(prefix=f"{_PREFIX}{_mark(os.getpid())}-", dir=workspace) as folder:
        yield Path(folder).resolve()


def clear_scratch(workspace: Path) -> None:
    """Deletes what a killed process left."""
    for folder in workspace.glob(f"{_PREFIX}*"):
        pid = folder.name.removeprefix(_PREFIX).partition("-")[0]
        if not (pid.isdecimal() and folder.name.startswith(f"{_PREFIX}{_mark(int(pid))}-")):
            shutil.rmtree(folder, ignore_errors=True)  # another process may be at it too


def _mark(pid: int) -> str | None:
    """With its start, since a server in a container has the same id each time."""
    try:
        return f"{pid}-{psutil.Process(pid).create_time():.0f}"
    except psutil.Error:
        return None
