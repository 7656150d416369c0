"""A workspace that may only be read is used through a temporary copy.

Chroma, SQLite's write-ahead log, the locks and a migration all write, even to answer a question.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from hoptrace.domain.errors import WorkspaceError
from hoptrace.stores.ledger import LEDGER_FILE
from hoptrace.stores.tenants import TENANTS_FOLDER

TRIES = 3


def is_read_only(folder: Path) -> bool:
    ledger = folder / LEDGER_FILE
    return os.access(ledger, os.F_OK) and not (os.access(folder, os.W_OK) and os.access(ledger, os.W_OK))


def private_copy(folder: Path) -> TemporaryDirectory[str]:
    """Only this user can read it. It is deleted on `cleanup`, or when the process ends."""
    for _ in range(TRIES):
        copy = TemporaryDirectory(prefix="hoptrace-")
        try:
            files = _files(folder)
            for file in files:
                target = Path(copy.name, file.relative_to(folder))
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
            if _files(folder) == files:
                return copy
        except FileNotFoundError:
            pass
        except OSError as error:
            copy.cleanup()
            raise WorkspaceError(f"{folder} is read-only, and cannot be copied for use: {error}.") from error
        copy.cleanup()
    raise WorkspaceError(f"{folder} is read-only here, and is being written elsewhere. Try again later.")


def _files(folder: Path) -> dict[Path, tuple[int, int]]:
    """With their sizes and times, which tell whether the owner wrote meanwhile."""
    tops = [top for top in folder.iterdir() if top.name != TENANTS_FOLDER]
    found = [file for top in tops for file in (top.rglob("*") if top.is_dir() else [top]) if file.is_file()]
    kept = (file for file in found if not file.name.endswith((".lock", "-shm")))
    return {file: ((stat := file.stat()).st_size, stat.st_mtime_ns) for file in kept}
