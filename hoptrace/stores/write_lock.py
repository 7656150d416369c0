"""One writer at a time, across processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hoptrace.domain.errors import WorkspaceError

PATIENCE_SECONDS = 30.0


class WriteLock:
    """Re-entrant across threads, since graph nodes run on several. Released if the process dies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder / "write.lock", thread_local=False)

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            self._lock.acquire(timeout=PATIENCE_SECONDS)
        except Timeout:
            raise WorkspaceError(
                f"Another process is writing to {self._folder}. Try again when it ends."
            ) from None
        try:
            yield
        finally:
            self._lock.release()
