"""The ingestion pipeline, from files to ledger passages. Each step commits, so a killed run resumes."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from hoptrace.domain.documents import Document, Failure, Metadata
from hoptrace.domain.names import SplitPassage, content_of
from hoptrace.domain.reports import IndexReport, OnProgress, Progress
from hoptrace.ingest.discovery import find_files
from hoptrace.ingest.file_states import outcome_of, state_of, unchanged_files
from hoptrace.ingest.files import READER_VERSION, read_file
from hoptrace.ingest.id_claims import IdClaims
from hoptrace.ingest.left_out import remarks_on
from hoptrace.ingest.missing_files import dropped_from_files, from_deleted_files, is_partial_read
from hoptrace.ingest.moves import present_sources, remember_place
from hoptrace.ingest.originals import read_with_original
from hoptrace.ingest.processes import on_all_cores
from hoptrace.ingest.text_file import forced_encoding, is_utf8
from hoptrace.ingest.workers import LocalWorkers, Workers
from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.files import FileState
from hoptrace.text.condensed import condensed
from hoptrace.text.passages import split_document

CHARACTERS_PER_BATCH = 100_000
CHARACTERS_FOR_ALL_CORES, BYTES_FOR_ALL_CORES = 3_000_000, 3_000_000
PASSAGES_PER_EMBEDDING = 100  # one request to a hosted embedder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pipeline:
    ledger: Ledger
    embedder_name: str
    embed: Callable[[Sequence[str]], Vectors]
    folder: Path
    workers: Workers = field(default_factory=LocalWorkers)
    schema_file: str | Path | None = None

    def read(
        self,
        paths: Sequence[str],
        sync: bool,
        metadata: Metadata,
        encoding: str | None,
        on_progress: OnProgress,
    ) -> tuple[IndexReport, list[str]]:
        """Queues new and changed documents under `paths` in the inbox. Also returns deleted ones' ids."""
        if not paths:
            return IndexReport(), []
        remarks: list[Failure] = []
        files, documents = find_files(paths, self.folder, self.schema_file, remarks), self.ledger.documents
        known = present_sources(self.ledger, self.folder)
        remember_place(self.ledger, self.folder)
        former = {
            known[id] + id.removeprefix(was): id
            for id, was in documents.sources().items()
            if known[id] != was
        }
        claims, damaged, counts = IdClaims(known), set(), Counter[str]()
        before = self.ledger.files.get(map(str, files))
        unchanged = unchanged_files(self.ledger, before, encoding, metadata)
        for path, places in unchanged.items():
            claims.seen |= places
            counts["unchanged"] += len(places)
            remarks += before[path].remarks
        to_read = [file for file in files if str(file) not in unchanged]
        with on_all_cores(self.workers, len(to_read), _size_of(to_read), BYTES_FOR_ALL_CORES) as workers:
            contents = workers.map(
                _read_with_state, ((file, encoding, before.get(str(file))) for file in to_read)
            )
            for done, file in enumerate(to_read, len(unchanged)):
                on_progress(Progress("read", done, len(files), file.name))
                state, items = next(contents)
                if any(isinstance(item, Failure) and is_partial_read(item) for item in items):
                    damaged.add(file)
                told = len(claims.failures)
                accepted = list(claims.accepted(items))
                remarks += (own_remarks := remarks_on(accepted))
                for id in former.keys() & {document.id for document in accepted}:
                    documents.inherit_metadata(id, former[id])
                    self.ledger.cells.inherit(id, former[id])
                with self.ledger.write():
                    kept, is_whole = self._still_replaced(file, before.get(str(file)), state)
                    claims.seen |= dict.fromkeys(kept, str(file))
                    counts += documents.receive(
                        (d for d in accepted if not is_whole and d.id not in kept), metadata
                    )
                    counts["unchanged"] += len(kept)
                    if state and (accepted or kept):
                        is_clean = not (kept or claims.failures[told:])
                        outcome = outcome_of(documents.fingerprints(accepted), metadata) if is_clean else ""
                        state = replace(state, is_replaced=is_whole, reader=READER_VERSION)
                        self.ledger.files.put(replace(state, outcome=outcome, remarks=own_remarks))
        on_progress(Progress("read", len(files), len(files)))
        dropped, kept_records = dropped_from_files(known, claims.seen, files, damaged)
        vanished, kept_folders = from_deleted_files(known, claims.seen, paths if sync else (), files)
        report = _reported(counts, (*claims.failures, *kept_records, *kept_folders))
        return replace(report, remarks=tuple(remarks)), sorted({*dropped, *vanished})

    def _still_replaced(
        self, file: Path, before: FileState | None, now: FileState | None
    ) -> tuple[set[str], bool]:
        """What an upload replaced stands until the file itself changes. Also says if that was all of it."""
        ids = self.ledger.files.replaced_in(str(file))
        if ids and before and now and before.digest not in ("", now.digest):
            log.warning(f"{file} has changed, so it takes the place of the upload that had replaced it.")
            self.ledger.files.unmark(ids)
            return set(), False
        return ids, bool(ids and before and before.is_replaced)

    def split(self, report: IndexReport, on_progress: OnProgress) -> tuple[IndexReport, bool]:
        """Splits the inbox, with what other runs left there. Also says if a document was replaced."""
        documents, counts = self.ledger.documents, Counter[str]()
        batches = list(_batches(documents.waiting(), CHARACTERS_PER_BATCH))
        done, total = 0, sum(size for _, size in batches)
        with on_all_cores(self.workers, len(batches), total, CHARACTERS_FOR_ALL_CORES) as workers:
            split = workers.map(_split, (documents.from_inbox(ids) for ids, _ in batches))
            for (ids, size), pieces in zip(batches, split, strict=True):
                with self.ledger.write():
                    for document, own in zip(documents.from_inbox(ids), pieces, strict=True):
                        counts["replaced"] += documents.admit(document)
                        added = self.ledger.passages.replace(document.id, own)
                        self.ledger.names.add_subjects(added)
                        counts["passages"] += len(added)
                on_progress(Progress("split", done := done + size, total))
        return replace(report, passages=counts["passages"]), bool(counts["replaced"])

    def embed_waiting(self, on_progress: OnProgress) -> int:
        """Returns how many texts it embedded. Each batch is stored, so a run that was cut short resumes."""
        passages, size = self.ledger.passages, PASSAGES_PER_EMBEDDING
        numbers = passages.to_embed()
        batches = [numbers[at : at + size] for at in range(0, len(numbers), size)]
        texts = (
            [condensed(own) for _, own in sorted(passages.by_number(batch).items())] for batch in batches
        )
        if numbers:
            on_progress(Progress("embed", 0, len(numbers)))
        for at, (batch, vectors) in enumerate(zip(batches, self.workers.map(self.embed, texts), strict=True)):
            contents = (content_of(own) for _, own in sorted(passages.by_number(batch).items()))
            with self.ledger.write():
                self.ledger.remember("embedder", self.embedder_name)
                passages.store_vectors(dict(zip(contents, vectors, strict=True)))
            on_progress(Progress("embed", at * size + len(batch), len(numbers)))
        passages.end_embedding()
        return len(numbers)


def _size_of(files: Sequence[Path]) -> int:
    return sum(state.st_size for state in map(_status, files) if state)


def _status(file: Path) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        return file.stat()
    return None


def _split(documents: Sequence[Document]) -> list[list[SplitPassage]]:
    return list(map(split_document, documents))


def _read_with_state(
    task: tuple[Path, str | None, FileState | None],
) -> tuple[FileState | None, list[Document | Failure]]:
    """An encoding that was named for a file holds in later runs, unless the file has since become UTF-8."""
    file, encoding, before = task
    state = state_of(file)  # before the reading, so that a write meanwhile shows as a change
    if encoding is None and before and before.encoding and state:
        encoding = before.encoding if state.digest == before.digest or not is_utf8(file) else None
    return state and replace(state, encoding=encoding), read_whole(encoding, file)


def read_whole(encoding: str | None, file: Path) -> list[Document | Failure]:
    with forced_encoding(encoding):
        return read_with_original(file, read_file)


def read_paths(
    paths: Sequence[str], workspace: Path, encoding: str | None = None, schema_file: str | Path | None = None
) -> Iterator[Document | Failure]:
    """A dry run of `Pipeline.read`: yields the documents and failures, and stores nothing."""
    claims = IdClaims({})
    for file in find_files(paths, workspace, schema_file) if paths else []:
        yield from claims.accepted(read_whole(encoding, file))
    yield from claims.failures


def receive_given(ledger: Ledger, documents: Sequence[Document], metadata: Metadata) -> IndexReport:
    """Queues documents that a caller has already read."""
    claims = IdClaims(ledger.documents.sources() if any(d.is_record for d in documents) else {})
    counts = ledger.documents.receive(list(claims.accepted(documents)), metadata)
    return replace(_reported(counts, tuple(claims.failures)), remarks=remarks_on(documents))


def with_received(report: IndexReport, received: IndexReport) -> IndexReport:
    return replace(
        report,
        added=report.added + received.added,
        changed=report.changed + received.changed,
        unchanged=report.unchanged + received.unchanged,
        failures=(*received.failures, *report.failures),
        remarks=(*received.remarks, *report.remarks),
    )


def _reported(counts: Counter[str], failures: tuple[Failure, ...]) -> IndexReport:
    """Documents are counted as they are read, so a run reports its own, whichever run splits them."""
    return IndexReport(counts["added"], counts["changed"], counts["unchanged"], failures=failures)


def _batches(waiting: Sequence[tuple[str, int]], characters: int) -> Iterator[tuple[list[str], int]]:
    ids: list[str] = []
    filled = 0
    for id, size in waiting:
        ids.append(id)
        filled += size
        if filled >= characters:
            yield ids, filled
            ids, filled = [], 0
    if ids:
        yield ids, filled
