"""The revision stamp interface, which tells a projection which ledger revision a store has."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from hoptrace.domain.errors import WorkspaceError


class NotDeleted(WorkspaceError):
    """Windows deletes no file that a process has open."""


class Stamped(Protocol):
    def stamp(self) -> str | None:
        """The last stamp set. It is kept inside the store, so emptying the store clears it."""

    def set_stamp(self, stamp: str) -> None: ...

    def drop(self) -> None:
        """Removes all that hoptrace wrote."""

    def close(self) -> None:
        """Closes files and connections. The next call reopens them."""


@dataclass(frozen=True)
class StoreFolder:
    """The files of an embedded store."""

    path: Path

    def stamp(self) -> str | None:
        try:
            return (self.path / "stamp").read_text(errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def set_stamp(self, stamp: str) -> None:
        self.path.mkdir(exist_ok=True)
        (self.path / "stamp").write_text(stamp)

    def drop(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        if self.path.exists():
            raise NotDeleted(
                f"Cannot delete {self.path}.", "Close the programs that have its files open, then try again."
            )
