"""Removes documents and imported files, with all that came from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from hoptrace.domain.errors import InputError
from hoptrace.domain.reports import RemoveReport, ignore_progress
from hoptrace.ingest.discovery import lies_in, resolved
from hoptrace.ingest.link import link_passages
from hoptrace.ingest.text_file import clean
from hoptrace.operations.parts import WorkspaceParts
from hoptrace.operations.rebuild import remake_projections
from hoptrace.operations.settle import settle
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.vacuum import vacuum_database


@dataclass(frozen=True)
class Removal:
    documents: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()


def remove(parts: WorkspaceParts, names: Sequence[str], purge: bool) -> RemoveReport:
    removal = _find_removal(parts.ledger, names)
    if names:
        _delete(parts, removal)
    if purge:
        _purge(parts)
    else:
        parts.projections.catch_up()
    return RemoveReport(removal.documents, removal.imports, purge)


def remove_documents(parts: WorkspaceParts, ids: Sequence[str]) -> None:
    """For the index graph, which updates the stores in a later step."""
    _delete(parts, Removal(tuple(ids)))


def _find_removal(ledger: Ledger, names: Sequence[str]) -> Removal:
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
        ledger.upkeep.drop_unused_summaries()
        ledger.passages.drop_unused_vectors()
        ledger.schemas.redact_withdrawn_types()
    remake_projections(parts)
    parts.stores.purge()
    vacuum_database(ledger.database.path)
