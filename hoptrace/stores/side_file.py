"""A SQLite file beside the ledger, which cannot be made again and so is set aside when it is damaged.

This imports no LangGraph, so that `status` can look at the threads' file quickly.
"""

from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from hoptrace.stores.sqlite_damage import damage_in


@dataclass(frozen=True)
class SideFile:
    folder: Path
    name: str
    probe: str  # a query that a sound file answers

    @property
    def path(self) -> Path:
        return self.folder / f"{self.name}.sqlite"

    def damage(self, thorough: bool) -> str | None:
        return damage_in(self.path, [self.probe], thorough)

    def place_aside(self) -> Path:
        return self.folder / f"{self.name}.damaged-{uuid4().hex[:8]}.sqlite"

    def set_aside(self) -> Path:
        """The log goes first, since a new file must not be given the old one's."""
        aside = self.place_aside()
        for ending in ("-wal", "-shm", "-journal", ""):
            if (file := Path(f"{self.path}{ending}")).exists():
                file.rename(f"{aside}{ending}")
        return aside

    def delete_set_aside(self) -> None:
        for file in self.folder.glob(f"{self.name}.damaged-*"):
            file.unlink(missing_ok=True)


def thread_file(folder: Path) -> SideFile:
    return SideFile(folder, "threads", "SELECT thread_id, checkpoint_id FROM checkpoints LIMIT 1")
