"""What the page reads and writes of a workspace's documents beyond the public API."""

from dataclasses import dataclass

from hoptrace.operations.parts import WorkspaceParts


@dataclass(frozen=True)
class Library:
    _parts: WorkspaceParts
