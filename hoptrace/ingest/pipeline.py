"""The ingestion pipeline, from files to ledger passages. Each step commits, so a killed run resumes."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from hoptrace.domain.documents import Document, Failure, Metadata
from hoptrace.domain.names import SplitPassage, content_of, embedded_text
from hoptrace.domain.reports import IndexReport, OnProgress, Progress
from hoptrace.ingest.background import BackgroundQueue
from hoptrace.ingest.discovery import find_files
from hoptrace.ingest.file_states import state_of
from hoptrace.ingest.files import READER_VERSION, read_file
from hoptrace.ingest.id_claims import IdClaims
from hoptrace.ingest.left_out import remarks_on
from hoptrace.ingest.missing_files import dropped_from_files, from_deleted_files, is_partial_read
from hoptrace.ingest.moves import present_sources, remember_place
from hoptrace.ingest.originals import read_with_original
from hoptrace.ingest.text_file import forced_encoding, is_utf8
from hoptrace.ingest.workers import LocalWorkers, Workers
from hoptrace.models.embedder import Vectors
from hoptrace.stores.ledger import Ledger
from hoptrace.stores.ledger.files import FileState
from hoptrace.text.passages import split_document

CHARACTERS_PER_BATCH = 100_000
PASSAGES_PER_EMBEDDING = 100  # one request to a hosted embedder

log = logging.getLogger(__name__)
_Batch = list[tuple[Document, list[SplitPassage]]]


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
        contents = self.workers.map(
            _read_with_state, ((file, encoding, before.get(str(file))) for file in files)
        )
        for done, file in enumerate(files):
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
                    state = replace(state, failures=tuple(claims.failures[told:]), remarks=own_remarks)
                    self.ledger.files.put(replace(state, is_replaced=is_whole, reader=READER_VERSION))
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
        """Splits and embeds the inbox, with what other runs left there. Also says if a document was replaced.

        Each batch is committed atomically with its passages and vectors.
        """
        waiting = self.ledger.documents.waiting()
        counts: Counter[str] = Counter()
        done, total = 0, sum(size for _, size in waiting)
        # Several embedding batches per extra worker, so that workers rarely idle at the end of a batch.
        batches = list(_batches(waiting, CHARACTERS_PER_BATCH * (4 * self.workers.width() - 3)))
        # The embedder never waits: another thread splits the next batch, and writes the last one.
        with BackgroundQueue() as background:
            upcoming = [background.submit(self._split, ids) for ids, _ in batches[:1]]
            unwritten: Set[str] = set()
            for at, (_, size) in enumerate(batches, start=1):
                batch = upcoming.pop().result()
                upcoming += [background.submit(self._split, ids) for ids, _ in batches[at : at + 1]]
                texts = {content_of(p.passage): embedded_text(p.passage) for _, own in batch for p in own}
                wanted = self.ledger.passages.without_vectors(texts.keys() - unwritten)
                for vectors, share in self._embed({content: texts[content] for content in sorted(wanted)}):
                    background.submit(self._store, vectors)
                    on_progress(Progress("split and embed", done + round(size * share), total))
                background.submit(self._admit, batch, counts)
                report = replace(report, embedded=report.embedded + len(wanted))
                unwritten, done = wanted, done + size
                on_progress(Progress("split and embed", done, total))
        return replace(report, passages=counts["passages"]), bool(counts["replaced"])

    def _split(self, ids: Sequence[str]) -> _Batch:
        return [(document, split_document(document)) for document in self.ledger.documents.from_inbox(ids)]

    def _embed(self, texts: Mapping[str, str]) -> Iterator[tuple[dict[str, Vectors], float]]:
        """Yields each batch's vectors by content id, and the fraction done so far."""
        contents, size = list(texts), PASSAGES_PER_EMBEDDING
        batches = {at: contents[at : at + size] for at in range(0, len(contents), size)}
        embedded = self.workers.map(self.embed, ([texts[c] for c in batch] for batch in batches.values()))
        for (at, batch), vectors in zip(batches.items(), embedded, strict=True):
            yield dict(zip(batch, vectors, strict=True)), (at + len(batch)) / len(contents)

    def _store(self, vectors: Mapping[str, Vectors]) -> None:
        with self.ledger.write():
            self.ledger.remember("embedder", self.embedder_name)
            self.ledger.passages.store_vectors(vectors)

    def _admit(self, batch: _Batch, counts: Counter[str]) -> None:
        with self.ledger.write():
            for document, pieces in batch:
                counts["replaced"] += self.ledger.documents.admit(document)
                added = self.ledger.passages.replace(document.id, pieces)
                self.ledger.names.add_subjects(added)
                counts["passages"] += len(added)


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
