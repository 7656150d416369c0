"""What a name given to `remove` stands for, and taking that out of the ledger."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoptrace.domain.errors import InputError
from hoptrace.domain.reports import ignore_progress
from hoptrace.ingest.discovery import resolved
from hoptrace.ingest.link import link_passages
from hoptrace.ingest.text_file import clean
from hoptrace.stores.ledger import Ledger


@dataclass(frozen=True)
class Removal:
    documents: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()


def find_removal(ledger: Ledger, names: Sequence[str]) -> Removal:
    """Each name is an id, or else the path of a file or folder, which need not exist any more."""
    sources, imported = ledger.documents.sources(), {*ledger.triples.sources(), *ledger.imports.sources()}
    documents: set[str] = set()
    imports: set[str] = set()
    for name in names:
        if name in sources:
            documents.add(name)
            continue
        # An empty name would stand for the current folder.
        path = resolved(name) if name.strip() and clean(name) == name else None
        found = {id for id, source in sources.items() if path and lies_in(source, path)}
        files = {source for source in imported if path and lies_in(source, path)}
        if not found and not files:
            raise InputError(
                f"There is no document or imported file {name!r}, so nothing was removed. "
                "`hoptrace status --documents` lists them."
            )
        documents |= found
        imports |= files
    return Removal(tuple(sorted(documents)), tuple(sorted(imports)))


def take_out(ledger: Ledger, leaving: Removal) -> None:
    """Call it inside a write, and settle the typed graph in the same one."""
    ledger.documents.remove(leaving.documents)
    for source in leaving.imports:
        ledger.triples.remove(source)
        ledger.imports.remove(source)
    link_passages(ledger, ignore_progress)
    ledger.passages.drop_unused_vectors()
    ledger.remember("removals", str(ledger.removals() + 1))


def lies_in(source: str, path: Path) -> bool:
    """Whether `source` is that file, or is under that folder."""
    return source == str(path) or source.startswith(str(path).rstrip(os.sep) + os.sep)
