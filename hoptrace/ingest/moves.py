"""Follows files that moved together with their workspace, as when a project's folder is renamed."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from hoptrace.stores.ledger import Ledger


def remember_place(ledger: Ledger, folder: Path) -> None:
    if str(folder) not in (places := _places(ledger)):
        ledger.remember("places", json.dumps([*places, str(folder)]))


def present_sources(ledger: Ledger, folder: Path) -> Mapping[str, str]:
    """Each document's file, by id. One that vanished with the workspace is given where it would now be."""
    moves = [_roots(Path(place), folder) for place in reversed(_places(ledger)) if place != str(folder)]

    @cache
    def present(source: str) -> str:
        path = Path(source)
        moved = [new / path.relative_to(old) for old, new in moves if path.is_relative_to(old)]
        if not moved or path.exists():
            return source
        return str(next(filter(Path.exists, moved), moved[0]))

    return {id: present(source) for id, source in ledger.documents.sources().items()}


def _places(ledger: Ledger) -> list[str]:
    return list(json.loads(ledger.recall("places") or "[]"))


def _roots(old: Path, new: Path) -> tuple[Path, Path]:
    """The folder that was moved or renamed, before and after."""
    while old.name and old.name == new.name:
        if old.parent.exists():
            break
        old, new = old.parent, new.parent
    return old, new
