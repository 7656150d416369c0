"""The file of a workspace's threads. It imports no LangGraph, so that `status` can look at it quickly."""

from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from hoptrace.stores.sqlite_damage import damage_in

THREADS_FILE = "threads.sqlite"
_SET_ASIDE = "threads.damaged-"


@dataclass(frozen=True)
class ThreadFile:
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / THREADS_FILE

    def damage(self, thorough: bool) -> str | None:
        return damage_in(self.path, ["SELECT thread_id, checkpoint_id FROM checkpoints LIMIT 1"], thorough)

    def place_aside(self) -> Path:
        return self.folder / f"{_SET_ASIDE}{uuid4().hex[:8]}.sqlite"

    def set_aside(self) -> Path:
        """The log goes first, since a new file must not be given the old one's."""
        aside = self.place_aside()
        for ending in ("-wal", "-shm", ""):
            if (file := Path(f"{self.path}{ending}")).exists():
                file.rename(f"{aside}{ending}")
        return aside

    def delete_set_aside(self) -> None:
        for file in self.folder.glob(f"{_SET_ASIDE}*"):
            file.unlink(missing_ok=True)
