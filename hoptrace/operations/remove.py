"""Removes documents and imported files, with all that came from them."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from hoptrace.domain.errors import InputError
from hoptrace.domain.hashing import content_id
from hoptrace.domain.reports import RemoveReport, ignore_progress
from hoptrace.ingest.discovery import SourceIndex, resolved
from hoptrace.ingest.link import link_passages
from hoptrace.ingest.scratch import clear_scratch
from hoptrace.ingest.text_file import clean
from hoptrace.operations.corrections import drop_dormant
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.rebuild import remake_projections
from hoptrace.operations.settle import settle
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.vacuum import vacuum_database

UPLOADS = "uploads"  # the key under which the page remembers those that went wrong, with their files' names


@dataclass(frozen=True)
class Removal:
    documents: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()


def remove(parts: WorkspaceParts, names: Sequence[str], purge: bool) -> RemoveReport:
    ledger = parts.ledger
    with ledger.write():
        removal = _find_removal(ledger, names, ledger.upkeep.awaiting_purge() if purge else set())
        if removal != Removal():
            _delete(parts, removal)
        if purge:
            ledger.remember(
                "removals", str(ledger.removals() + 1)
            )  # so that a running question stores nothing
            ledger.upkeep.begin_purge({key for name in names for key in _keys(name)})
    clear_scratch(ledger.folder)
    if purge:
        _purge(parts)
    else:
        parts.projections.catch_up()
    return RemoveReport(removal.documents, removal.imports, purge)


def remove_documents(parts: WorkspaceParts, ids: Sequence[str]) -> None:
    """For the index graph, which updates the stores in a later step."""
    _delete(parts, Removal(tuple(ids)))


def take_back(parts: WorkspaceParts, ids: Sequence[str], to_keep: Set[str]) -> set[str]:
    """For a run that did not end. Takes these out again, but for those of `to_keep` that are already in."""
    ledger = parts.ledger
    with ledger.write():
        admitted = (
            set(ids).difference(ledger.documents.discard_waiting(ids)) & ledger.documents.names().keys()
        )
        if admitted - to_keep:
            _delete(parts, Removal(tuple(sorted(admitted - to_keep))))
        link_passages(ledger, ignore_progress)
    return admitted & to_keep


def _find_removal(ledger: Ledger, names: Sequence[str], awaiting_purge: Set[str]) -> Removal:
    """Each name is an id, or else the path of a file or folder, which need not exist any more."""
    sources, imported = ledger.documents.sources(), {*ledger.triples.sources(), *ledger.imports.sources()}
    by_path, imported_by_path = SourceIndex(sources), SourceIndex({source: source for source in imported})
    documents: set[str] = set()
    imports: set[str] = set()
    for name in names:
        if name in sources:
            documents.add(name)
            continue
        path = _path(name)
        found, files = (by_path.at(path), imported_by_path.at(path)) if path else ([], [])
        if not found and not files and awaiting_purge.isdisjoint(_keys(name)):
            raise InputError(
                f"There is no document or imported file {name!r}, so nothing was removed.",
                "`hoptrace status --documents` lists them.",
            )
        documents.update(found)
        imports.update(files)
    return Removal(tuple(sorted(documents)), tuple(sorted(imports)))


def _path(name: str) -> Path | None:
    # An empty name would stand for the current folder.
    return resolved(name) if name.strip() and clean(name) == name else None


def _keys(name: str) -> list[str]:
    """What an unfinished purge knows a name by. They are hashes, since the name is to leave the disk too."""
    return [content_id(ascii(str(spelling))) for spelling in (name, _path(name) or name)]


def _delete(parts: WorkspaceParts, removal: Removal) -> None:
    """In one transaction, so that a kill leaves all of it or none."""
    ledger = parts.ledger
    with ledger.write():
        ledger.documents.remove(removal.documents)
        for source in removal.imports:
            ledger.triples.remove(source)
            ledger.imports.remove(source)
        link_passages(ledger, ignore_progress)
        ledger.passages.drop_unused_vectors()
        ledger.remember("removals", str(ledger.removals() + 1))
        settle(parts)


def _purge(parts: WorkspaceParts) -> None:
    """Stores only mark what they delete, so each is written again. The ledger goes last."""
    ledger = parts.ledger
    with ledger.write():
        ledger.replies.forget_answers()
        ledger.replies.forget_edited()
        ledger.saved_reviews.forget_removed()
        ledger.remember(UPLOADS, "[]")
        if ledger.corrections.rulings():
            drop_dormant(ledger)
            settle(parts)
        ledger.upkeep.drop_unused_summaries()
        ledger.passages.drop_unused_vectors()
        ledger.schemas.redact_withdrawn_types()
    remake_projections(parts)
    parts.stores.purge()
    vacuum_database(ledger.database.path)
    ledger.upkeep.end_purge()
