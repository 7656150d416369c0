"""The SQLite file of threads. It cannot be made again, so it is set aside when it is damaged.

This imports no LangGraph, so that `status` can look at it quickly.
"""

from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from hoptrace.stores.sqlite_damage import damage_in


@dataclass(frozen=True)
class ThreadFile:
    path: Path

    def damage(self, thorough: bool) -> str | None:
        return damage_in(self.path, ["SELECT thread_id, checkpoint_id FROM checkpoints LIMIT 1"], thorough)

    def place_aside(self) -> Path:
        return self.path.with_suffix(f".damaged-{uuid4().hex[:8]}.sqlite")

    def set_aside(self) -> Path:
        """The log goes first, since a new file must not be given the old one's."""
        aside = self.place_aside()
        for ending in ("-wal", "-shm", "-journal", ""):
            if (file := Path(f"{self.path}{ending}")).exists():
                file.rename(f"{aside}{ending}")
        return aside
